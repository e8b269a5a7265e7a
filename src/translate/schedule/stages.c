/* Orders a run's tasks into as few stages as their reads allow. No item reads a field that an
 * earlier item of its stage writes, so it does not matter whether the service takes them in turn or
 * at once. A write waits until its field's old value has been read, or goes by a scratch field. */
#include <stdlib.h>

#include "translate/schedule/scheduler.h"

typedef struct {
    D2sScheduler *s;
    D2sPipeline *pipeline;
    D2sRun *run;
    D2sTasks tasks;
    D2sSplStage *extend; /* being filled */
    D2sTasks filled;     /* its items */
    D2sTasks ready;      /* those that could be its items, were no field in the way */
} Stager;

static bool is_ready(const Stager *stager, const D2sTask *task)
{
    for (uint32_t i = task->reads.count; i-- > 0 && !task->is_done;)
        if (d2s_holder(stager->pipeline, task->reads.items[i]) == D2S_NO_FIELD)
            return false;
    return !task->is_done;
}

static void finish(D2sTask *task)
{
    task->is_done = true;
    for (uint32_t i = 0; i < task->reads.count; i++)
        task->reads.items[i]->note->readers--;
}

static void add_where(Stager *stager, const D2sTask *task)
{
    D2sScheduler *s = stager->s;
    D2sSplStage *stage = d2s_add_stage(s, stager->pipeline, D2S_SPL_WHERE);
    const D2sIrList *parts = &task->groups;
    D2S_PUSH(s->arena, &stage->operands, d2s_emit_where(s, stager->pipeline, parts));
    for (uint32_t i = 0; i < parts->count; i++)
        d2s_add_anchor(s, stager->pipeline, parts->items[i]->step);
}

static void add_parse(Stager *stager, const D2sTask *task)
{
    D2sScheduler *s = stager->s;
    D2sPipeline *pipeline = stager->pipeline;
    D2sSplStage *stage = d2s_add_stage(s, pipeline, D2S_SPL_PARSE_REGEXP);
    for (int i = 0; i < 2; i++)
        D2S_PUSH(s->arena, &stage->operands, d2s_emit(s, pipeline, task->value->args[i]));
    for (uint32_t found = 0, number = 1; found < task->groups.count; number++) {
        D2sIr *group = NULL;
        for (uint32_t i = 0; i < task->groups.count; i++)
            if (task->groups.items[i]->args[2]->integer == number)
                group = task->groups.items[i];
        const D2sWrite *direct = group ? group->note->direct : NULL;
        uint32_t field =
            direct ? direct->field
                   : d2s_new_scratch(s, pipeline, group ? group->hint : D2S_STR("unused"));
        d2s_add_item(s, stage, s->names.items[field], NULL);
        if (group)
            d2s_hold(s, pipeline, field, direct ? direct->value : group);
        found += group != NULL;
    }
    d2s_add_anchor(s, pipeline, task->step);
}

static void add_pack(Stager *stager, const D2sTask *task)
{
    D2sScheduler *s = stager->s;
    D2sSplStage *stage = d2s_add_stage(s, stager->pipeline, D2S_SPL_PACK_FIELDS);
    uint32_t field = d2s_new_scratch(s, stager->pipeline, task->value->hint);
    d2s_add_flag(s, stage, "keep", NULL);
    s->result.least_stages += 2; /* the pack is read in an `extend` */
    d2s_add_item(s, stage, s->names.items[field], NULL);
    d2s_hold(s, stager->pipeline, field, task->value);
}

/* Returns: whether there was a task of this kind to do. */
static bool add_stages_of(Stager *stager, D2sTaskKind kind)
{
    bool found = false;
    for (uint32_t i = 0; i < stager->tasks.count; i++) {
        D2sTask *task = stager->tasks.items[i];
        if (task->kind != kind || !is_ready(stager, task))
            continue;
        (kind == D2S_TASK_WHERE   ? add_where
         : kind == D2S_TASK_PARSE ? add_parse
                                  : add_pack)(stager, task);
        finish(task);
        found = true;
    }
    return found;
}

/* Returns: the value that a write would destroy, if only its field holds that. */
static D2sIr *endangered(const Stager *stager, const D2sTask *task)
{
    if (task->field == D2S_NO_FIELD)
        return NULL;
    D2sIr *old = stager->pipeline->contents.items[task->field];
    return d2s_holder(stager->pipeline, old) == task->field ? old : NULL;
}

static bool must_wait(const Stager *stager, const D2sTask *task)
{
    const D2sIr *old = endangered(stager, task);
    uint32_t own_reads = 0;
    for (uint32_t i = 0; old && i < task->reads.count; i++)
        own_reads += task->reads.items[i] == old;
    return old && old->note->readers > own_reads;
}

/* What to call a value: after the field that it is for, or else after what it is made from. */
static D2sStr description(D2sScheduler *s, const D2sIr *value)
{
    const D2sIr *origin = value;
    while (!origin->hint.len && origin->op != D2S_IR_INPUT && origin->count)
        origin = origin->args[origin->op == D2S_IR_IF ||
                              (origin->count > 1 && d2s_ir_is_constant(origin->args[0]))];
    D2sStr stem = origin->hint.len             ? origin->hint
                  : origin->op == D2S_IR_INPUT ? origin->text
                                               : D2S_STR("value");
    bool is_test = value->type == D2S_TYPE_BOOLEAN && origin != value;
    if (value->type != D2S_TYPE_JSON && !is_test)
        return stem;
    return d2s_str_concat(s->arena, stem, is_test ? D2S_STR("_test") : D2S_STR("_json"));
}

static void add_assignment(Stager *stager, D2sTask *task)
{
    D2sScheduler *s = stager->s;
    if (!stager->extend)
        stager->extend = d2s_add_stage(s, stager->pipeline, D2S_SPL_EXTEND);
    if (task->field == D2S_NO_FIELD)
        task->field = d2s_new_scratch(s, stager->pipeline, description(s, task->value));
    else if (!(s->result.guesses >> D2S_GUESS_SPL_NULL_OMITTED & 1) &&
             !d2s_facts_present(task->value))
        D2S_SCHEDULE_GUESS(s, SPL_NULL_OMITTED);
    D2sIr *source = task->is_copy ? task->reads.items[0] : task->value;
    d2s_add_item(s, stager->extend, s->names.items[task->field],
                 d2s_emit(s, stager->pipeline, source));
    d2s_add_anchor(s, stager->pipeline, task->step);
    D2S_PUSH(s->arena, &stager->filled, task);
    finish(task);
}

static void add_free_assignments(Stager *stager)
{
    D2sTasks *ready = &stager->ready;
    for (uint32_t before = 0; before != ready->count;) {
        before = ready->count;
        ready->count = 0;
        for (uint32_t i = 0; i < before; i++) {
            D2sTask *task = ready->items[i];
            if (task->is_done)
                continue;
            if (must_wait(stager, task))
                ready->items[ready->count++] = task;
            else
                add_assignment(stager, task);
        }
    }
}

/* Computes the value into a scratch field, and leaves a copy or a rename to be done. */
static void go_by_scratch(Stager *stager, D2sTask *task)
{
    D2sScheduler *s = stager->s;
    D2sTask copy = {D2S_TASK_EXTEND, task->value, task->field, task->step, .is_copy = true};
    task->field = D2S_NO_FIELD;
    add_assignment(stager, task);
    if (stager->run->is_last && d2s_may_move(stager->pipeline, copy.field, copy.value)) {
        D2S_PUSH(s->arena, &stager->run->moves, (D2sMove){copy.field, task->field, task->step});
        return;
    }
    /* A value that another field holds stands here under a new name, as that field may change. */
    if (task->value->note->task != task) {
        D2sStr name = s->names.items[task->field];
        task->value = d2s_ir_leaf(GRAPH, D2S_IR_INPUT, task->value->type, d2s_new_mark(s), name);
    }
    d2s_note(s, task->value)->readers++;
    D2S_PUSH(s->arena, &copy.reads, task->value);
    D2S_PUSH(s->arena, &stager->tasks, d2s_arena_copy(s->arena, &copy, sizeof copy));
}

/* Returns: a write that waiting cannot help, because others need its value or it is in a cycle. */
static D2sTask *find_stuck(Stager *stager)
{
    uint32_t mark = d2s_new_mark(stager->s);
    for (uint32_t i = 0; i < stager->tasks.count && stager->ready.count; i++) {
        const D2sTask *task = stager->tasks.items[i];
        bool is_later = !task->is_done && !task->is_ready;
        for (uint32_t j = 0; is_later && j < task->reads.count; j++)
            task->reads.items[j]->note->mark = mark;
    }
    D2sTask *best = NULL;
    int best_rank = 0;
    for (uint32_t i = 0; i < stager->ready.count; i++) {
        D2sTask *task = stager->ready.items[i];
        if (d2s_ir_is_constant(task->value) || task->is_copy)
            continue;
        bool is_source = task->value->note->task == task;
        int rank = is_source && task->value->note->readers                                 ? 3
                   : endangered(stager, task)->note->mark == mark                          ? 0
                   : is_source && d2s_may_move(stager->pipeline, task->field, task->value) ? 2
                                                                                           : 1;
        if (rank > best_rank) {
            best = task;
            best_rank = rank;
        }
    }
    return best;
}

static void add_extend(Stager *stager)
{
    stager->ready.count = 0;
    for (uint32_t i = 0; i < stager->tasks.count; i++) {
        D2sTask *task = stager->tasks.items[i];
        task->is_ready = task->kind == D2S_TASK_EXTEND && is_ready(stager, task);
        if (task->is_ready)
            D2S_PUSH(stager->s->arena, &stager->ready, task);
    }
    add_free_assignments(stager);
    for (D2sTask *stuck; (stuck = find_stuck(stager));) {
        go_by_scratch(stager, stuck);
        add_free_assignments(stager);
    }
    for (uint32_t i = 0; i < stager->filled.count; i++) {
        const D2sTask *task = stager->filled.items[i];
        d2s_hold(stager->s, stager->pipeline, task->field, task->value);
    }
    stager->extend = NULL;
    stager->filled.count = 0;
}

/* A field whose old value a later branch reads is left for the branches to write. */
static void spare_kept_values(Stager *stager)
{
    for (uint32_t i = 0; i < stager->tasks.count; i++) {
        D2sTask *task = stager->tasks.items[i];
        const D2sIr *old = endangered(stager, task);
        if (old && old->note->is_kept && task->value->note->task == task)
            task->field = D2S_NO_FIELD;
        else if (old && old->note->is_kept)
            finish(task);
    }
}

static int compare_steps(const void *a, const void *b)
{
    const D2sTask *first = *(D2sTask *const *)a, *second = *(D2sTask *const *)b;
    if (first->step != second->step)
        return first->step < second->step ? -1 : 1;
    return first->order < second->order ? -1 : 1;
}

static void drop_finished(D2sTasks *tasks)
{
    uint32_t left = 0;
    for (uint32_t i = 0; i < tasks->count; i++) {
        tasks->items[left] = tasks->items[i];
        left += !tasks->items[i]->is_done;
    }
    tasks->count = left;
}

void d2s_run_stages(D2sScheduler *s, D2sPipeline *pipeline, D2sRun *run)
{
    Stager stager = {s, pipeline, run, d2s_share(s, pipeline, run)};
    if (stager.tasks.count)
        qsort(stager.tasks.items, stager.tasks.count, sizeof(D2sTask *), compare_steps);
    spare_kept_values(&stager);
    drop_finished(&stager.tasks);
    while (stager.tasks.count && !s->result.is_too_long) {
        uint32_t stages = s->result.stages;
        /* The event is packed as it arrived, so before anything is added to it. */
        while (add_stages_of(&stager, D2S_TASK_WHERE) || add_stages_of(&stager, D2S_TASK_PACK) ||
               add_stages_of(&stager, D2S_TASK_PARSE))
            continue;
        add_extend(&stager);
        drop_finished(&stager.tasks);
        g_assert(s->result.stages > stages);
    }
}
