/* Each thread cuts the next block, runs it into a slot of a ring, and marks the slot ready. Whoever
 * finds the oldest slot ready writes it out, so no thread waits for its turn. */
#include "batch/batch.h"

#include "codec/stream.h"

#include <pthread.h> /* ThreadSanitizer cannot see GLib's locks */

enum {
    MOST_THREADS = 16, /* reading and writing are serial, so more would only take memory */
    SLOTS_PER_THREAD = 2,
    SPIN_US = 50,
    SPILL_SIZE = 1024 * 1024, /* a block that makes more output writes it early */
};

typedef struct {
    D2sBuf output;
    D2sBuf faults;     /* each ends in a NUL */
    uint64_t position; /* of the input after its block */
    bool is_ready;
} Slot;

typedef struct {
    const D2sProgram *program;
    const D2sBatchOptions *options;
    pthread_mutex_t input_lock; /* over these two */
    D2sEventCutter *cutter;
    uint64_t next_cut;
    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t advanced;
    uint64_t next_out;
    bool is_writing;
    GError *error;
    int stopped;
    uint32_t slot_count;
    Slot slots[MOST_THREADS * SLOTS_PER_THREAD];
} Batch;

typedef struct {
    Batch *batch;
    GThread *thread;
    D2sWorker *worker;
    D2sEventParser *parser;
    D2sEventBlock block;
    uint64_t number; /* of the block */
    Slot slot;       /* filled here, away from the other threads' cache lines */
    D2sBatchTotals totals;
    D2sArena arena;
    GHashTable *raises; /* a span's start to its D2sRaise */
} Hand;

static void stop(Batch *batch, GError *error)
{
    pthread_mutex_lock(&batch->lock);
    if (batch->error)
        g_error_free(error);
    else
        batch->error = error;
    g_atomic_int_set(&batch->stopped, 1);
    pthread_cond_broadcast(&batch->advanced);
    pthread_mutex_unlock(&batch->lock);
}

static void write_slot(Batch *batch, Slot *slot)
{
    const D2sBatchOptions *options = batch->options;
    GError *error = NULL;
    D2sStr output = d2s_buf_str(&slot->output);
    if (!g_atomic_int_get(&batch->stopped)) {
        for (size_t at = 0; at < slot->faults.len; at += strlen(slot->faults.ptr + at) + 1)
            if (options->events.on_fault)
                options->events.on_fault(options->events.context, slot->faults.ptr + at);
        if (output.len && !(options->folder ? d2s_folder_write(options->folder, output, &error)
                                            : options->write(options->context, output, &error)))
            stop(batch, error);
        if (options->progress)
            options->progress(options->context, slot->position);
    }
    slot->output.len = slot->faults.len = 0;
}

/* Until fewer than `distance` earlier blocks are unwritten. The caller holds the lock. */
static void wait_for_writer(Hand *hand, uint32_t distance)
{
    Batch *batch = hand->batch;
    while (hand->number - batch->next_out >= distance && !g_atomic_int_get(&batch->stopped))
        pthread_cond_wait(&batch->advanced, &batch->lock);
}

static void spill(Hand *hand)
{
    pthread_mutex_lock(&hand->batch->lock);
    wait_for_writer(hand, 1);
    pthread_mutex_unlock(&hand->batch->lock);
    write_slot(hand->batch, &hand->slot);
}

static void swap(Slot *a, Slot *b)
{
    Slot first = *a;
    *a = *b;
    *b = first;
}

static void hand_in(Hand *hand)
{
    Batch *batch = hand->batch;
    pthread_mutex_lock(&batch->lock);
    wait_for_writer(hand, batch->slot_count);
    if (!g_atomic_int_get(&batch->stopped)) {
        Slot *slot = &batch->slots[hand->number % batch->slot_count];
        swap(slot, &hand->slot);
        slot->is_ready = true;
    }
    for (Slot *oldest; !batch->is_writing &&
                       (oldest = &batch->slots[batch->next_out % batch->slot_count])->is_ready;) {
        batch->is_writing = true;
        pthread_mutex_unlock(&batch->lock);
        write_slot(batch, oldest);
        pthread_mutex_lock(&batch->lock);
        batch->is_writing = oldest->is_ready = false;
        if (batch->next_out++ == hand->number)
            swap(oldest, &hand->slot); /* its own buffers are in its own cache */
        pthread_cond_broadcast(&batch->advanced);
    }
    pthread_mutex_unlock(&batch->lock);
}

static void add_fault(Hand *hand, const char *message)
{
    d2s_buf_add(&hand->slot.faults, (D2sStr){message, strlen(message) + 1});
    if (hand->slot.faults.len > SPILL_SIZE)
        spill(hand);
}

static void on_unreadable(void *context, const char *message)
{
    Hand *hand = context;
    hand->totals.unreadable++;
    add_fault(hand, message);
}

static void reject(Hand *hand, const char *why)
{
    g_autofree char *place = d2s_event_parser_place(hand->parser);
    g_autofree char *message =
        g_strdup_printf("%s: an event is kept in " D2S_REJECTS_FILE ": %s", place, why);
    hand->totals.rejected++;
    add_fault(hand, message);
}

static void emit(void *context, D2sStr sink, const D2sEvent *event)
{
    Hand *hand = context;
    const D2sFolder *folder = hand->batch->options->folder;
    const char *why;
    hand->totals.written++;
    if (!folder)
        d2s_event_write(&hand->slot.output, event, sink);
    else if ((why = d2s_folder_address(folder, sink, event, &hand->slot.output)))
        reject(hand, why);
    if (G_UNLIKELY(hand->slot.output.len > SPILL_SIZE))
        spill(hand);
}

static void count_raise(Hand *hand, const D2sOutcome *outcome)
{
    D2sRaise *raise = g_hash_table_lookup(hand->raises, GUINT_TO_POINTER(outcome->span.start));
    if (!raise) {
        g_autofree char *place = d2s_event_parser_place(hand->parser);
        raise = D2S_NEW(&hand->arena, D2sRaise, 1);
        *raise = (D2sRaise){outcome->span, 0, d2s_event_parser_offset(hand->parser),
                            d2s_str_copy(&hand->arena, d2s_str(place)).ptr,
                            d2s_str_copy(&hand->arena, d2s_str(outcome->message)).ptr};
        g_hash_table_insert(hand->raises, GUINT_TO_POINTER(outcome->span.start), raise);
    }
    raise->events++;
    hand->totals.raised++;
}

/* A block is read from the page cache in less time than a thread takes to fall asleep and wake. */
static void lock_soon(pthread_mutex_t *lock)
{
    for (int64_t deadline = 0; pthread_mutex_trylock(lock);) {
        int64_t now = g_get_monotonic_time();
        deadline = deadline ?: now + SPIN_US;
        if (now >= deadline) {
            pthread_mutex_lock(lock);
            return;
        }
    }
}

static bool cut(Hand *hand)
{
    Batch *batch = hand->batch;
    lock_soon(&batch->input_lock);
    bool has_block =
        !g_atomic_int_get(&batch->stopped) && d2s_event_cutter_next(batch->cutter, &hand->block);
    hand->number = batch->next_cut;
    hand->slot.position = d2s_event_cutter_position(batch->cutter);
    batch->next_cut += has_block;
    pthread_mutex_unlock(&batch->input_lock);
    return has_block;
}

static void run_block(Hand *hand)
{
    static const int never = 0;
    const int *cancelled = hand->batch->options->events.cancelled ?: &never;
    D2sWorker *worker = hand->worker;
    D2sEventParser *parser = hand->parser;
    d2s_event_parser_start(parser, &hand->block);
    for (D2sEvent event;
         !__atomic_load_n(cancelled, __ATOMIC_RELAXED) && d2s_event_parser_next(parser, &event);) {
        D2sOutcome outcome =
            worker->run(worker, &event, d2s_event_parser_offset(parser), emit, hand);
        hand->totals.read++;
        if (G_UNLIKELY(outcome.raised))
            count_raise(hand, &outcome);
    }
    hand_in(hand);
}

static Hand *new_hand(Batch *batch)
{
    Hand *hand = g_aligned_alloc0(1, sizeof *hand + 64, 64);
    hand->batch = batch;
    hand->raises = g_hash_table_new(NULL, NULL);
    return hand;
}

/* A thread makes its own worker, so that its memory lies apart from the others'. */
static void equip(Hand *hand)
{
    const D2sProgram *program = hand->batch->program;
    hand->worker = program->new_worker(program, NULL);
    hand->parser = d2s_event_parser_new(
        &(D2sEventOptions){.on_fault = on_unreadable, .context = hand, .slots = program->slots});
}

static void *work(void *context)
{
    Hand *hand = context;
    while (cut(hand)) {
        if (!hand->worker)
            equip(hand);
        run_block(hand);
    }
    return NULL;
}

static void clear_slot(Slot *slot)
{
    d2s_buf_clear(&slot->output);
    d2s_buf_clear(&slot->faults);
}

static void retire(Hand *hand, D2sArena *arena, D2sBatchTotals *totals)
{
    if (hand->thread)
        g_thread_join(hand->thread);
    totals->read += hand->totals.read;
    totals->written += hand->totals.written;
    totals->raised += hand->totals.raised;
    totals->unreadable += hand->totals.unreadable;
    totals->rejected += hand->totals.rejected;
    GHashTableIter each;
    g_hash_table_iter_init(&each, hand->raises);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);) {
        D2sRaise *raise = value;
        raise->place = d2s_str_copy(arena, d2s_str(raise->place)).ptr;
        raise->message = d2s_str_copy(arena, d2s_str(raise->message)).ptr;
        D2S_PUSH(arena, &totals->raises, *raise);
    }
    g_hash_table_unref(hand->raises);
    g_clear_pointer(&hand->worker, d2s_worker_free);
    g_clear_pointer(&hand->parser, d2s_event_parser_free);
    d2s_event_block_clear(&hand->block);
    clear_slot(&hand->slot);
    d2s_arena_clear(&hand->arena);
    g_aligned_free(hand);
}

static int compare_raises(const void *left, const void *right)
{
    const D2sRaise *a = left, *b = right;
    if (a->span.start != b->span.start)
        return a->span.start < b->span.start ? -1 : 1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

/* Several threads may each have counted one place. */
static void merge_raises(D2sBatchTotals *totals)
{
    D2sRaise *raises = totals->raises.items;
    uint32_t kept = 0;
    if (raises)
        qsort(raises, totals->raises.count, sizeof *raises, compare_raises);
    for (uint32_t i = 0; i < totals->raises.count; i++) {
        if (kept && raises[kept - 1].span.start == raises[i].span.start)
            raises[kept - 1].events += raises[i].events;
        else
            raises[kept++] = raises[i];
    }
    totals->raises.count = kept;
}

bool d2s_batch_run(D2sArena *arena, const D2sProgram *program, const D2sBatchOptions *options,
                   D2sBatchTotals *totals, GError **error)
{
    uint32_t threads = CLAMP(options->threads, 1, MOST_THREADS), count = 1;
    Batch batch = {program,
                   options,
                   .input_lock = PTHREAD_MUTEX_INITIALIZER,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .advanced = PTHREAD_COND_INITIALIZER,
                   .slot_count = threads > 1 ? threads * SLOTS_PER_THREAD : 1};
    D2sEventOptions events = options->events;
    events.stopped = &batch.stopped;
    batch.cutter = d2s_event_cutter_new(options->inputs, options->input_count, &events);

    /* An input of one block starts no thread. */
    Hand *hands[MOST_THREADS] = {new_hand(&batch)};
    if (cut(hands[0])) {
        for (bool has_more = !d2s_event_cutter_is_done(batch.cutter);
             has_more && count < threads;) {
            Hand *hand = hands[count++] = new_hand(&batch);
            hand->thread = g_thread_try_new("dsl2spl-run", work, hand, NULL);
        }
        equip(hands[0]);
        run_block(hands[0]);
        work(hands[0]);
    }

    *totals = (D2sBatchTotals){0};
    for (uint32_t i = 0; i < count; i++)
        retire(hands[i], arena, totals);
    merge_raises(totals);
    for (uint32_t i = 0; i < batch.slot_count; i++)
        clear_slot(&batch.slots[i]);
    d2s_event_cutter_free(batch.cutter);
    if (batch.error)
        g_propagate_error(error, batch.error);
    return !batch.error && d2s_may_continue(options->events.cancelled, error);
}
