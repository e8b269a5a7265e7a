/* Which values get a field of their own in a run of stages: those that are written anyway, the
 * groups of a regex, and whatever is long or dear and would otherwise be computed twice. */
#include "translate/schedule/scheduler.h"

enum {
    NOW = 0, /* the owner of what is computed in this run, rather than by one later branch */
    NAME_WEIGHT = 8,
    WORTH_SHARING = 60, /* characters saved */
    SLOW = 3 * WORTH_SHARING,
    WORTH_A_STAGE = 500,
    LONGEST_PART = 1500,
    DEEPEST = 24,
};

typedef struct {
    D2sScheduler *s;
    const D2sPipeline *pipeline;
    const D2sRun *run;
    uint32_t number;
    D2sTasks tasks;
    D2S_LIST(D2sNote *) used; /* that no field holds yet; operands before their users */
    D2sIrList groups;
} Sharing;

static inline D2sNote *note_of(Sharing *sharing, D2sIr *node)
{
    D2sNote *note = d2s_note(sharing->s, node);
    if (note->run != sharing->number)
        *note = (D2sNote){node, note->spelling, .run = sharing->number};
    return note;
}

static bool is_held(const Sharing *sharing, const D2sIr *node)
{
    return d2s_holder(sharing->pipeline, node) != D2S_NO_FIELD;
}

/* The characters that it takes, and more if it is slow. */
static inline uint32_t own_weight(const D2sIr *node)
{
    static const uint16_t extra[D2S_IR_OP_COUNT] = {
        [D2S_IR_CAST... D2S_IR_TRY_CAST] = 16,
        [D2S_IR_REGEXP_LIKE... D2S_IR_REGEXP_REPLACE] = SLOW,
        [D2S_IR_MD5... D2S_IR_SHA512] = SLOW,
        [D2S_IR_JSON_PARSE] = SLOW,
        [D2S_IR_DATE_PARSE] = SLOW,
        [D2S_IR_SPLIT] = SLOW,
        [D2S_IR_FILTER... D2S_IR_REDUCE - 1] = SLOW,
        [D2S_IR_REDUCE] = 2 * SLOW,
        [D2S_IR_MAP_CONCAT... D2S_IR_TRANSFORM_VALUES] = SLOW,
    };
    return node->text.len + 2 * node->count + d2s_ir_ops[node->op].function.len + 2 +
           extra[node->op];
}

static void bring_forward(D2sNote *note)
{
    if (note->owner == NOW)
        return;
    note->owner = NOW;
    for (uint32_t i = 0; i < note->part_count; i++)
        bring_forward(note->parts[i]);
}

static void survey(Sharing *sharing, D2sIr *node, uint32_t owner);

/* A use is repeated inside a lambda, and for each product of a split. */
G_ALWAYS_INLINE static inline D2sNote *count_use(Sharing *sharing, D2sIr *node, uint32_t owner,
                                                 bool is_repeated)
{
    D2sNote *note = note_of(sharing, node);
    if (note->uses++ == 0) {
        bool is_open = node->parameters || node->op == D2S_IR_LAMBDA;
        note->owner = node->op == D2S_IR_PACKED ? NOW : owner;
        note->is_computable = !is_open & !(node->splits >> sharing->pipeline->splits);
        note->is_held = is_held(sharing, node);
        note->weight = NAME_WEIGHT;
        if (!note->is_held)
            survey(sharing, node, owner);
    }
    is_repeated = is_repeated && note->is_computable;
    note->uses += is_repeated;
    if (note->owner != NOW &&
        (note->owner != owner || (is_repeated && sharing->run->precedes_split)))
        bring_forward(note);
    return note;
}

/* Notes what the later walks ask of a value to be computed. Its weight is not yet its parts'. */
static void survey(Sharing *sharing, D2sIr *node, uint32_t owner)
{
    D2sArena *arena = sharing->s->arena;
    D2sNote *note = node->note;
    uint32_t count, weight = own_weight(node);
    D2sIr *const *operands = d2s_operands(sharing->s, node, &count);
    bool repeats = (node->parameters != 0) | (node->op == D2S_IR_LAMBDA) |
                   (!note->is_computable & sharing->run->precedes_split);
    D2sNote **part = note->parts;
    for (D2sIr *const *end = operands + count; operands < end; operands++) {
        if (d2s_ir_is_constant(*operands))
            weight += (*operands)->text.len + 2;
        else
            *part++ = count_use(sharing, *operands, owner, repeats);
    }
    note->part_count = part - note->parts;
    note->weight = weight;
    note->goes_on_flat = node->op == D2S_IR_IF && node->args[2]->op == D2S_IR_IF;
    D2S_PUSH(arena, &sharing->used, note);
    if (node->op == D2S_IR_REGEXP_GROUP && note->is_computable &&
        !d2s_ir_is_constant(node->args[0]))
        D2S_PUSH(arena, &sharing->groups, node);
}

static D2sTask *add_task(Sharing *sharing, D2sTaskKind kind, D2sIr *value, uint32_t field,
                         uint32_t step)
{
    D2sTask *task = d2s_arena_alloc(sharing->s->arena, sizeof *task);
    *task = (D2sTask){kind, value, field, step, .order = sharing->tasks.count};
    D2S_PUSH(sharing->s->arena, &sharing->tasks, task);
    return task;
}

static void give_scratch(Sharing *sharing, D2sIr *node)
{
    D2sTaskKind kind = node->op == D2S_IR_PACKED ? D2S_TASK_PACK : D2S_TASK_EXTEND;
    if (!note_of(sharing, node)->task && !is_held(sharing, node))
        node->note->task = add_task(sharing, kind, node, D2S_NO_FIELD, node->step);
}

static bool deserves_field(const Sharing *sharing, const D2sNote *note)
{
    const D2sIr *node = note->node;
    bool is_ordinary =
        (note->depth <= DEEPEST) & (note->weight <= LONGEST_PART) & (node->op != D2S_IR_PACKED);
    if ((is_ordinary & ((note->uses == 1) | (note->weight <= 3 * NAME_WEIGHT))) |
        (note->owner != NOW) | !note->is_computable)
        return false;
    if (node->op == D2S_IR_PACKED || note->depth > DEEPEST)
        return true;
    /* A long expression is easier to read in named parts. */
    if (sharing->s->style == D2S_STYLE_USUAL && note->weight > LONGEST_PART && node->hint.len &&
        !note->goes_on_flat)
        return true;
    uint64_t saved = (uint64_t)(note->uses - 1) * (note->weight - NAME_WEIGHT);
    saved /=
        node->type == D2S_TYPE_BOOLEAN ? 2 : 1; /* a condition is clearest where it is tested */
    /* Each branch would need a stage to remove it. */
    saved /= sharing->run->later.count && !sharing->run->precedes_split ? 3 : 1;
    return node->op != D2S_IR_TEMPLATE &&
           saved > (sharing->s->style == D2S_STYLE_FEW_FIELDS ? WORTH_A_STAGE : WORTH_SHARING);
}

static void weigh(Sharing *sharing, D2sNote *note)
{
    uint32_t weight = note->weight, depth = 0, count = note->part_count;
    bool must_wait = false;
    for (uint32_t i = 0; i < count; i++) {
        const D2sNote *part = note->parts[i];
        weight = MIN(weight + part->weight, D2S_BYTES_MOST);
        depth = MAX(depth, part->depth + !(note->goes_on_flat & (i + 1 == count)));
        must_wait |= part->must_wait;
    }
    note->weight = weight;
    note->depth = depth;
    if (deserves_field(sharing, note))
        give_scratch(sharing, note->node);
    bool has_field = note->task != NULL;
    note->weight = has_field ? NAME_WEIGHT : weight;
    note->depth = has_field ? 0 : depth;
    note->must_wait = must_wait | has_field;
}

/* Several groups of one match come from one parse-regexp, as soon as any is needed. */
static void share_matches(Sharing *sharing)
{
    uint32_t unwritten = 0;
    for (uint32_t i = 0; i < sharing->groups.count; i++)
        if (!sharing->groups.items[i]->note->task)
            sharing->groups.items[unwritten++] = sharing->groups.items[i];
    sharing->groups.count = unwritten;
    for (uint32_t i = 0; i < sharing->groups.count; i++) {
        D2sIr *first = sharing->groups.items[i];
        if (first->note->task || first->note->owner != NOW)
            continue;
        D2sIrList groups = {0};
        for (uint32_t j = 0; j < sharing->groups.count; j++) {
            D2sIr *other = sharing->groups.items[j];
            if (other->args[0] == first->args[0] && other->args[1] == first->args[1])
                D2S_PUSH(sharing->s->arena, &groups, other);
        }
        bool is_direct = false;
        for (uint32_t j = 0; j < groups.count; j++)
            is_direct |= groups.items[j]->note->direct != NULL;
        if (!is_direct && groups.count < (sharing->s->style == D2S_STYLE_FEW_FIELDS ? 4 : 2))
            continue;
        give_scratch(sharing, first->args[0]);
        D2sTask *task = add_task(sharing, D2S_TASK_PARSE, first, D2S_NO_FIELD, first->step);
        task->groups = groups;
        for (uint32_t j = 0; j < groups.count; j++) {
            D2sNote *note = groups.items[j]->note;
            note->task = task;
            if (note->direct)
                note->direct->value->note->task = task;
        }
    }
}

/* One walk for the values that a task, or the later branches, take from fields. */
typedef struct {
    D2sArena *arena;
    const D2sTask *task;
    uint32_t mark;
    D2sIrList reads;
} Reader;

static void read_parts(Reader *reader, const D2sNote *note);

static inline void find_reads(Reader *reader, D2sNote *note)
{
    if (note->mark == reader->mark)
        return;
    note->mark = reader->mark;
    if (note->is_held | ((note->task != NULL) & (note->task != reader->task)))
        D2S_PUSH(reader->arena, &reader->reads, note->node);
    else
        read_parts(reader, note);
}

static void read_parts(Reader *reader, const D2sNote *note)
{
    for (uint32_t i = 0; i < note->part_count; i++)
        find_reads(reader, note->parts[i]);
}

static void find_reads_of(Reader *reader, D2sIr *root)
{
    if (root && !d2s_ir_is_constant(root))
        find_reads(reader, root->note);
}

/* parse-regexp can write a field itself if that is to keep its value only where nothing matches,
 * and nothing else needs either value. */
static bool is_plain_extraction(const Sharing *sharing, const D2sWrite *write)
{
    const D2sIr *value = write->value;
    if (value->op != D2S_IR_COALESCE || value->count != 2 || is_held(sharing, value) ||
        !sharing->s->ir->rewrite)
        return false;
    const D2sIr *group = value->args[0], *old = value->args[1];
    return group->op == D2S_IR_REGEXP_GROUP && (group->traits & D2S_TRAIT_IN_EVERY_MATCH) &&
           !is_held(sharing, group) && !group->note->direct &&
           !d2s_ir_is_constant(group->args[0]) &&
           d2s_holder(sharing->pipeline, old) == write->field && group->note->uses == 1 &&
           old->note->uses == 1;
}

static bool is_extracted(const D2sIr *value)
{
    const D2sNote *group = value->op == D2S_IR_COALESCE ? value->args[0]->note : NULL;
    return group && group->run == value->note->run && group->direct;
}

static void add_writes(Sharing *sharing)
{
    for (uint32_t i = 0; i < sharing->run->writes.count; i++) {
        const D2sWrite *write = &sharing->run->writes.items[i];
        if (is_plain_extraction(sharing, write)) {
            write->value->args[0]->note->direct = write;
            continue;
        }
        D2sTask *task = add_task(sharing, D2S_TASK_EXTEND, write->value, write->field, write->step);
        D2sIr *value = write->value;
        if (!d2s_ir_is_constant(value) && value->op != D2S_IR_PACKED && !is_held(sharing, value) &&
            !value->note->task && !is_extracted(value) &&
            !d2s_is_time_field(sharing->s, write->field))
            value->note->task = task;
    }
}

/* A condition that needs no new field is tested first, and the others together. */
static void add_conditions(Sharing *sharing)
{
    D2sScheduler *s = sharing->s;
    D2sIrList parts[2] = {0};
    for (uint32_t i = 0; i < sharing->run->conditions.count; i++) {
        D2sIr *condition = sharing->run->conditions.items[i];
        bool must_wait = !d2s_ir_is_constant(condition) && condition->note->must_wait;
        D2S_PUSH(s->arena, &parts[must_wait], condition);
    }
    if (s->style != D2S_STYLE_USUAL && parts[1].count) {
        parts[0].count = 0;
        parts[1] = sharing->run->conditions;
    }
    for (int i = 0; i < 2; i++)
        if (parts[i].count)
            add_task(sharing, D2S_TASK_WHERE, NULL, D2S_NO_FIELD, 0)->groups = parts[i];
}

static void note_reads(Sharing *sharing)
{
    D2sScheduler *s = sharing->s;
    for (uint32_t i = 0; i < sharing->tasks.count; i++) {
        D2sTask *task = sharing->tasks.items[i];
        Reader reader = {s->arena, task, d2s_new_mark(s)};
        find_reads_of(&reader, task->value);
        for (uint32_t j = 0; task->kind == D2S_TASK_WHERE && j < task->groups.count; j++)
            find_reads_of(&reader, task->groups.items[j]);
        task->reads = reader.reads;
        for (uint32_t j = 0; j < task->reads.count; j++)
            task->reads.items[j]->note->readers++;
    }
    Reader later = {s->arena, NULL, d2s_new_mark(s)};
    for (uint32_t i = 0; i < sharing->run->later.count; i++)
        find_reads_of(&later, sharing->run->later.items[i].value);
    for (uint32_t i = 0; i < later.reads.count; i++)
        later.reads.items[i]->note->is_kept = true;
}

static void count_root(Sharing *sharing, D2sIr *root, uint32_t owner)
{
    if (!d2s_ir_is_constant(root))
        count_use(sharing, root, owner, sharing->run->precedes_split && owner != NOW);
}

D2sTasks d2s_share(D2sScheduler *s, const D2sPipeline *pipeline, const D2sRun *run)
{
    D2sNote *usual[256];
    Sharing sharing = {s, pipeline, run, d2s_new_mark(s), .used = D2S_LIST_ON(usual)};
    for (uint32_t i = 0; i < run->conditions.count; i++)
        count_root(&sharing, run->conditions.items[i], NOW);
    for (uint32_t i = 0; i < run->writes.count; i++) {
        note_of(&sharing, run->writes.items[i].value);
        note_of(&sharing, pipeline->contents.items[run->writes.items[i].field]);
        count_root(&sharing, run->writes.items[i].value, NOW);
    }
    for (uint32_t i = 0; i < run->later.count; i++)
        count_root(&sharing, run->later.items[i].value, run->later.items[i].branch);
    add_writes(&sharing);
    share_matches(&sharing);
    for (uint32_t i = 0; i < sharing.used.count; i++)
        weigh(&sharing, sharing.used.items[i]);
    add_conditions(&sharing);
    note_reads(&sharing);
    return sharing.tasks;
}
