/* The ways out of a script. An error discards all that came from the source event, earlier copies
 * and the other products of a split too, and an event that is set aside must not leave twice. So an
 * output's conditions are complete only at the end. */
#include "translate/lower/lower.h"

void d2s_exit_add(D2sLower *lw, D2sStr destination, bool is_copy)
{
    if (d2s_path_is_dead(lw))
        return;
    D2sAssigned *fields =
        d2s_arena_copy(lw->arena, lw->fields.items, lw->fields.count * sizeof *fields);
    D2sOutput output = {destination, .split_count = lw->plan.splits.count, .step = GRAPH->step,
                        .fields = fields, .rest = lw->others.rest};
    D2S_PUSH(lw->arena, &lw->exits,
             (D2sExit){output, lw->path, lw->fields.count, is_copy, lw->others.history});
}

D2sIr *d2s_exit_split(D2sLower *lw, D2sIr *count, uint32_t limit)
{
    uint32_t number = lw->plan.splits.count;
    if (d2s_ir_is_integer(count, 1) || d2s_path_is_dead(lw))
        return INT(0);
    if (number == D2S_IR_SPLITS)
        d2s_lower_refuse(lw, "Divide the script between two jobs.",
                         "a script may split its events at most %d times", D2S_IR_SPLITS);
    D2sIr *inside = d2s_path_inside_branches(lw);
    if (inside != YES) {
        D2sIr *args[] = {inside, count, INT(1)};
        count = d2s_ir_plain(GRAPH, &(D2sIrCall){D2S_IR_IF, D2S_TYPE_BIGINT, args, 3});
    }
    D2S_PUSH(lw->arena, &lw->plan.splits, (D2sSplit){HINT(count, "count"), limit, GRAPH->step});
    return d2s_ir_leaf(GRAPH, D2S_IR_SPLIT_INDEX, D2S_TYPE_BIGINT, number, (D2sStr){0});
}

typedef enum {
    UNDIVIDED = 1, /* conditions that are the same for all the products of a split */
    DIVIDED = 2,
    JOINED = 4, /* with these, whatever their kind */
} Parts;

/* Appends a path's conditions, earliest first. Those of a kind past `last_kind` are left out. */
static void add_conditions(D2sLower *lw, D2sIrList *conditions, const D2sTurn *path, Parts parts,
                           D2sTurnKind last_kind)
{
    uint32_t first = conditions->count;
    for (; path; path = path->earlier)
        if ((path->kind <= last_kind || (path->is_joined && (parts & JOINED))) &&
            (parts & (path->condition->splits ? DIVIDED : UNDIVIDED)))
            D2S_PUSH(lw->arena, conditions, path->condition);
    for (uint32_t low = first, high = conditions->count; low + 1 < high; low++, high--) {
        D2sIr *swapped = conditions->items[low];
        conditions->items[low] = conditions->items[high - 1];
        conditions->items[high - 1] = swapped;
    }
}

static bool is_divided(const D2sTurn *path)
{
    while (path && !path->condition->splits)
        path = path->earlier;
    return path != NULL;
}

static D2sIr *for_any_product(D2sLower *lw, D2sIr *condition)
{
    GRAPH->quantified_levels = 0;
    for (uint32_t split = lw->plan.splits.count; split-- > 0;) {
        D2sIr *last = IR(SUBTRACT, lw->plan.splits.items[split].count, INT(1));
        condition = d2s_ir_for_any_index(GRAPH, split, IR(SEQUENCE, INT(0), last), condition);
    }
    return condition;
}

/* The condition that an abort befalls the source event. Where the result is used, an earlier abort
 * of a kind past `last_kind` would do as well, so the path need not rule those out. */
static D2sIr *befalls(D2sLower *lw, const D2sAbort *abort, D2sTurnKind last_kind)
{
    D2sIrList outer = {0}, inner = {0};
    add_conditions(lw, &outer, abort->path, UNDIVIDED, last_kind);
    add_conditions(lw, &inner, abort->path, DIVIDED, last_kind);
    D2S_PUSH(lw->arena, &outer, for_any_product(lw, IR_LIST(AND, inner)));
    return IR_LIST(AND, outer);
}

/* Returns: whether it can hold, given the facts. */
static bool add_outcome(D2sLower *lw, D2sIrList *conditions, D2sIr *condition)
{
    D2sKnown known = d2s_facts_truth(condition);
    if (known == D2S_UNKNOWN)
        D2S_PUSH(lw->arena, conditions, condition);
    d2s_facts_assume(GRAPH, condition, true);
    return known != D2S_NO;
}

static bool complete_conditions(D2sLower *lw, uint32_t index, D2sIrList *conditions)
{
    const D2sExit *exit = &lw->exits.items[index];
    add_conditions(lw, conditions, exit->path, UNDIVIDED, D2S_TURN_GUARD);
    for (uint32_t i = 0; i < conditions->count; i++)
        d2s_facts_assume(GRAPH, conditions->items[i], true);
    bool is_possible = true;
    for (uint32_t i = 0; i < lw->aborts.count && (exit->is_copy || exit->output.split_count); i++) {
        const D2sAbort *abort = &lw->aborts.items[i];
        if (!is_divided(abort->path) && !(exit->is_copy && abort->output_count > index))
            continue;
        D2sIr *spared = UNLESS(befalls(lw, abort, D2S_TURN_FILTER));
        if (spared != YES && !abort->is_guard)
            D2S_REST_ON_GUESS(lw, DSL_ERROR_DISCARDS_ALL);
        is_possible &= add_outcome(lw, conditions, spared);
    }
    /* An abort that was ruled out for all the products need not be for this one. */
    add_conditions(lw, conditions, exit->path, DIVIDED | JOINED, D2S_TURN_FILTER);
    return is_possible;
}

static D2sAssigned *all_fields(D2sLower *lw, const D2sAssigned *first, uint32_t count)
{
    D2sAssigned *fields = D2S_NEW(lw->arena, D2sAssigned, lw->fields.count);
    for (uint32_t i = 0; i < count; i++)
        fields[i] = first[i];
    return fields;
}

static void add_unconverted(D2sLower *lw)
{
    D2sIrList guards = {0};
    for (uint32_t i = 0; i < lw->aborts.count; i++)
        if (lw->aborts.items[i].is_guard)
            D2S_PUSH(lw->arena, &guards, befalls(lw, &lw->aborts.items[i], D2S_TURN_RAISE));
    if (!guards.count)
        return;
    /* What all the guards demand is tested once, and may be shared with the other outputs. */
    D2sOutput output = {D2S_STR(D2S_SINK_UNCONVERTED), .fields = all_fields(lw, NULL, 0)};
    const D2sIr *first = guards.items[0];
    for (uint32_t i = 0; first->op == D2S_IR_AND && i < first->count; i++) {
        bool is_common = true;
        for (uint32_t j = 1; j < guards.count; j++)
            is_common &= guards.items[j]->op == D2S_IR_AND && i < guards.items[j]->count &&
                         guards.items[j]->args[i] == first->args[i];
        if (is_common)
            add_outcome(lw, &output.conditions, first->args[i]);
    }
    D2sIr *outside = IR_LIST(OR, guards);
    output.step = outside->step;
    if (add_outcome(lw, &output.conditions, outside))
        D2S_PUSH(lw->arena, &lw->plan.outputs, output);
}

/* The additions must not bring back, or overwrite, a field that the script has set since. */
static D2sIr *without_assigned(D2sLower *lw, D2sIr *additions, D2sHistory *history,
                               const D2sAssigned *fields)
{
    D2sIr *key = PARAMETER("k", D2S_TYPE_VARCHAR), *value = PARAMETER("v", D2S_TYPE_VARCHAR);
    D2sIrList args = {0};
    D2S_PUSH(lw->arena, &args, key);
    for (uint32_t i = 0; i < lw->fields.count; i++)
        if (fields[i].text && d2s_others_may_add(history, lw->plan.inputs.items[i]->text))
            D2S_PUSH(lw->arena, &args, STR(lw->plan.inputs.items[i]->text));
    D2sIr *is_free = args.count > 2    ? IR(NOT, IR_LIST(IN, args))
                     : args.count == 2 ? IR_LIST(NE, args)
                                       : YES;
    return d2s_map_filtered(lw, additions, LAMBDA(key, value, is_free));
}

static void gather(GHashTable *nodes, D2sIr *node)
{
    if (g_hash_table_add(nodes, node))
        for (uint32_t i = 0; i < node->count; i++)
            gather(nodes, node->args[i]);
}

/* A hole that leads only to dropped events must show in a draft all the same. */
static void add_hidden_holes(D2sLower *lw)
{
    g_autoptr(GHashTable) shown = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < lw->exits.count; i++)
        for (const D2sTurn *turn = lw->exits.items[i].path; turn; turn = turn->earlier)
            gather(shown, turn->condition);
    D2sOutput output = {D2S_STR("todo"), .fields = all_fields(lw, NULL, 0)};
    for (uint32_t i = 0; i < lw->holes.count; i++)
        if (!g_hash_table_contains(shown, lw->holes.items[i]))
            D2S_PUSH(lw->arena, &output.conditions, lw->holes.items[i]);
    if (output.conditions.count)
        D2S_PUSH(lw->arena, &lw->plan.outputs, output);
}

void d2s_exit_finish(D2sLower *lw)
{
    d2s_facts_undo(GRAPH, 0);
    add_unconverted(lw);
    if (lw->holes.count)
        add_hidden_holes(lw);
    for (uint32_t i = 0; i < lw->exits.count; i++) {
        const D2sExit *exit = &lw->exits.items[i];
        D2sOutput output = exit->output;
        d2s_facts_undo(GRAPH, 0);
        GRAPH->step = output.step;
        output.fields = all_fields(lw, output.fields, exit->field_count);
        if (output.rest.additions)
            output.rest.additions =
                without_assigned(lw, output.rest.additions, exit->history, output.fields);
        if (complete_conditions(lw, i, &output.conditions))
            D2S_PUSH(lw->arena, &lw->plan.outputs, output);
    }
    d2s_facts_undo(GRAPH, 0);
}
