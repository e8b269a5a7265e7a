#include "translate/schedule/ways.h"

enum {
    WORTH_A_DATA_SET = 80 /* characters saved */
};

/* Keeps in `list` what `other` has, or else what it lacks. */
static void filter_by(D2sScheduler *s, D2sIrList *list, const D2sIrList *other, bool keep_shared)
{
    uint32_t mark = d2s_new_mark(s), kept = 0;
    for (uint32_t i = 0; i < other->count; i++)
        d2s_note(s, other->items[i])->mark = mark;
    for (uint32_t i = 0; i < list->count; i++)
        if ((d2s_note(s, list->items[i])->mark == mark) == keep_shared)
            list->items[kept++] = list->items[i];
    list->count = kept;
}

/* What some ways have in common, and can be done before the next split. */
typedef struct {
    D2sIrList conditions;
    D2sWrites writes;
} Common;

static Common all_of(D2sScheduler *s, const D2sPipeline *pipeline, const D2sWay *way)
{
    const D2sWrites *wanted = &way->wants.writes;
    Common common = {
        .writes = {d2s_arena_alloc(s->arena, wanted->count * sizeof(D2sWrite)), 0, wanted->count}};
    for (uint32_t i = 0; i < way->conditions.count; i++)
        if (!(way->conditions.items[i]->splits >> pipeline->splits))
            D2S_PUSH(s->arena, &common.conditions, way->conditions.items[i]);
    for (uint32_t i = 0; i < wanted->count; i++) {
        const D2sWrite *write = &wanted->items[i];
        if (!d2s_is_written(pipeline, write) && !(write->value->splits >> pipeline->splits))
            common.writes.items[common.writes.count++] = *write;
    }
    return common;
}

/* About the characters that it takes once the marked values are written; a few levels tell enough.
 */
static size_t length_after(const D2sPipeline *pipeline, const D2sIr *node, uint32_t mark, int depth)
{
    enum {
        NAME_LENGTH = 8
    };
    if (d2s_holder(pipeline, node) != D2S_NO_FIELD || (node->note && node->note->written == mark))
        return NAME_LENGTH;
    size_t length = node->text.len + (node->count ? NAME_LENGTH : 2);
    for (uint32_t i = 0; i < node->count && length < 4 * WORTH_A_DATA_SET; i++)
        length += depth ? length_after(pipeline, node->args[i], mark, depth - 1) : NAME_LENGTH;
    return length;
}

static void narrow_to(D2sScheduler *s, Common *common, const D2sWay *way)
{
    filter_by(s, &common->conditions, &way->conditions, true);
    D2sWrite *writes = common->writes.items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < common->writes.count; i++)
        if (writes[i].value == way->wants.values[writes[i].field])
            writes[kept++] = writes[i];
    common->writes.count = kept;
}

static size_t common_length(const D2sPipeline *pipeline, const Common *common, uint32_t mark)
{
    enum {
        LEVELS = 6
    };
    size_t length = 0;
    for (uint32_t i = 0; i < common->conditions.count; i++)
        length += length_after(pipeline, common->conditions.items[i], mark, LEVELS);
    for (uint32_t i = 0; i < common->writes.count; i++)
        length += length_after(pipeline, common->writes.items[i].value, mark, LEVELS);
    return length;
}

/* (a or x is not null) follows from (a or x > 1), as each of the latter's cases shows. */
static bool follows_by_cases(D2sScheduler *s, const D2sIr *condition, const D2sIr *choice)
{
    bool follows = choice->op == D2S_IR_OR;
    for (uint32_t i = 0; follows && i < choice->count; i++) {
        uint32_t mark = d2s_facts_mark(GRAPH);
        d2s_facts_assume(GRAPH, choice->args[i], true);
        follows = d2s_facts_truth(condition) == D2S_YES;
        d2s_facts_undo(GRAPH, mark);
    }
    return follows;
}

static bool is_implied(D2sScheduler *s, const D2sIr *condition, const D2sIrList *later)
{
    enum {
        MOST_COMPARED = 8
    };
    bool implied = d2s_facts_truth(condition) == D2S_YES;
    for (uint32_t i = 0; !implied && i < MIN(later->count, MOST_COMPARED); i++)
        implied = condition->op == D2S_IR_OR && follows_by_cases(s, condition, later->items[i]);
    return implied;
}

/* Whether it needs an input whose field has been overwritten. */
static bool is_lost(D2sScheduler *s, const D2sPipeline *pipeline, D2sIr *node, uint32_t mark)
{
    if (d2s_ir_is_constant(node) || d2s_note(s, node)->mark == mark ||
        d2s_holder(pipeline, node) != D2S_NO_FIELD)
        return false;
    node->note->mark = mark;
    for (uint32_t i = 0; i < node->count; i++)
        if (is_lost(s, pipeline, node->args[i], mark))
            return true;
    return node->op == D2S_IR_INPUT;
}

D2sIrList d2s_ways_simplified(D2sScheduler *s, const D2sPipeline *pipeline, D2sIrList conditions)
{
    D2sIr **needed = D2S_NEW(s->arena, D2sIr *, conditions.count);
    uint32_t mark = d2s_facts_mark(GRAPH), first = conditions.count;
    for (uint32_t i = conditions.count; i-- > 0;) {
        D2sIr *condition = conditions.items[i];
        if (GRAPH->rewrite &&
            is_implied(s, condition, &(D2sIrList){needed + first, conditions.count - first}))
            continue;
        if (GRAPH->rewrite && condition->op == D2S_IR_OR)
            condition = d2s_ir_make(GRAPH, D2S_IR_OR, 0, condition->args, condition->count);
        needed[--first] = condition;
        d2s_facts_assume(GRAPH, condition, true);
    }
    d2s_facts_undo(GRAPH, mark);
    D2sIrList result = {0};
    D2sIr *all = d2s_ir_make(GRAPH, D2S_IR_AND, 0, needed + first, conditions.count - first);
    /* Rewriting may have opened a condition that a trunk computed before overwriting its parts. */
    if (s->result.stages && is_lost(s, pipeline, all, d2s_new_mark(s)))
        return conditions;
    for (uint32_t i = 0; all != YES && i < (all->op == D2S_IR_AND ? all->count : 1); i++)
        D2S_PUSH(s->arena, &result, all->op == D2S_IR_AND ? all->args[i] : all);
    return result;
}

static void add_later(D2sScheduler *s, D2sRun *run, D2sIr *value, uint32_t branch)
{
    if (value)
        D2S_PUSH(s->arena, &run->later, (D2sLater){value, branch});
}

void d2s_ways_add_later(D2sScheduler *s, const D2sPipeline *pipeline, D2sRun *run,
                        const D2sWay *way, uint32_t branch)
{
    for (uint32_t i = 0; i < way->conditions.count; i++)
        add_later(s, run, way->conditions.items[i], branch);
    for (uint32_t i = 0; i < way->wants.writes.count; i++)
        if (!d2s_is_written(pipeline, &way->wants.writes.items[i]))
            add_later(s, run, way->wants.writes.items[i].value, branch);
    add_later(s, run, way->wants.additions, branch);
    for (uint32_t i = pipeline->splits + run->precedes_split; i < way->output->split_count; i++)
        add_later(s, run, s->plan->splits.items[i].count, branch);
}

D2sRun d2s_ways_common_run(D2sScheduler *s, const D2sPipeline *pipeline, D2sWay *ways,
                           uint32_t count)
{
    Common common = all_of(s, pipeline, &ways[0]);
    for (uint32_t i = 1; i < count; i++)
        narrow_to(s, &common, &ways[i]);
    D2sRun run = {d2s_ways_simplified(s, pipeline, common.conditions), common.writes};
    for (uint32_t i = 0; i < count; i++)
        filter_by(s, &ways[i].conditions, &common.conditions, false);
    for (uint32_t i = 0; i < common.conditions.count; i++)
        d2s_facts_assume(GRAPH, common.conditions.items[i], true);
    return run;
}

/* Both are in the order of their fields, and `done` is a part of `writes`. */
static void drop_writes(D2sWrites *writes, const D2sWrites *done)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < writes->count; i++)
        if (i - kept == done->count || writes->items[i].field != done->items[i - kept].field)
            writes->items[kept++] = writes->items[i];
    writes->count = kept;
}

uint32_t d2s_ways_end_of_group(D2sScheduler *s, const D2sPipeline *pipeline, const D2sRun *run,
                               const D2sWay *ways, uint32_t first, uint32_t count)
{
    uint32_t undivided = count, end = first + 1;
    while (undivided > 0 && ways[undivided - 1].output->split_count > pipeline->splits)
        undivided--;
    if (first == undivided)
        return count;
    Common common = all_of(s, pipeline, &ways[first]);
    uint32_t mark = d2s_new_mark(s);
    for (uint32_t i = 0; i < run->writes.count; i++)
        d2s_note(s, run->writes.items[i].value)->written = mark;
    drop_writes(&common.writes, &run->writes);
    size_t most_saved =
        s->style >= D2S_STYLE_FEW_BRANCHES ? 4 * WORTH_A_DATA_SET : WORTH_A_DATA_SET;
    for (uint32_t last = end; last < count - (first == 0); last++) {
        narrow_to(s, &common, &ways[last]);
        size_t saved = common_length(pipeline, &common, mark) * (last - first);
        if (saved >= most_saved) {
            most_saved = saved;
            end = last + 1;
        }
    }
    return end == count ? end : MIN(end, undivided);
}

void d2s_ways_drop_implied(D2sScheduler *s, const D2sPipeline *pipeline, D2sWay *ways,
                           uint32_t count)
{
    Common common = all_of(s, pipeline, &ways[0]);
    for (uint32_t i = 1; i < count; i++)
        filter_by(s, &common.conditions, &ways[i].conditions, true);
    uint32_t shared = d2s_new_mark(s);
    for (uint32_t i = 0; i < common.conditions.count; i++)
        common.conditions.items[i]->note->mark = shared;
    for (D2sWay *way = ways; way < ways + count; way++) {
        D2sIrList *conditions = &way->conditions;
        uint32_t first = conditions->count;
        for (uint32_t i = first; i-- > 0;) {
            D2sIr *condition = conditions->items[i];
            if (d2s_note(s, condition)->mark == shared || d2s_facts_truth(condition) != D2S_YES)
                conditions->items[--first] = condition;
            d2s_facts_assume(GRAPH, condition, true);
        }
        d2s_facts_undo(GRAPH, 0);
        if (first)
            *conditions = (D2sIrList){conditions->items + first, conditions->count - first,
                                      conditions->count - first};
    }
}
