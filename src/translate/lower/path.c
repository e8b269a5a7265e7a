#include "translate/lower/lower.h"

bool d2s_path_is_dead(const D2sLower *lw)
{
    return lw->path && lw->path->condition == NO;
}

static D2sTurn *new_turn(D2sLower *lw, D2sIr *condition, D2sTurnKind kind)
{
    g_assert(!condition->parameters);
    D2sTurn turn = {lw->path, condition, kind, lw->path ? lw->path->depth + 1 : 1};
    return d2s_arena_copy(lw->arena, &turn, sizeof turn);
}

static void take_turn(D2sLower *lw, D2sIr *condition, D2sTurnKind kind, bool is_joined)
{
    D2sKnown known = d2s_facts_truth(condition);
    if (known == D2S_YES || d2s_path_is_dead(lw))
        return;
    if (known == D2S_UNKNOWN && condition->op == D2S_IR_AND) {
        for (uint32_t i = 0; i < condition->count; i++)
            take_turn(lw, condition->args[i], kind, is_joined);
        return;
    }
    D2sTurn *turn = new_turn(lw, known == D2S_NO ? NO : condition, kind);
    turn->is_joined = is_joined;
    lw->path = turn;
    d2s_facts_assume(GRAPH, lw->path->condition, true);
}

void d2s_path_keep(D2sLower *lw, D2sIr *condition)
{
    take_turn(lw, condition, D2S_TURN_FILTER, false);
}

static void add_abort(D2sLower *lw, D2sIr *condition, bool is_guard)
{
    D2sAbort abort = {new_turn(lw, condition, D2S_TURN_FILTER), is_guard, lw->exits.count};
    D2S_PUSH(lw->arena, &lw->aborts, abort);
}

void d2s_path_require(D2sLower *lw, D2sIr *condition)
{
    /* Until something has left or been split, to raise is only to be dropped. */
    if ((lw->exits.count || lw->plan.splits.count) && !d2s_path_is_dead(lw) &&
        d2s_facts_truth(condition) != D2S_YES)
        add_abort(lw, UNLESS(condition), false);
    take_turn(lw, condition, D2S_TURN_RAISE, false);
}

/* Every log has a time; reading it has stated that as a condition. */
static bool hangs_on_time(D2sIr *value)
{
    const D2sIr *source = d2s_facts_null_source(value);
    return source->op == D2S_IR_INPUT && d2s_str_is(source->text, D2S_FIELD_TIME);
}

D2sIr *d2s_path_require_present(D2sLower *lw, D2sIr *value)
{
    if (!d2s_facts_present(value) && !hangs_on_time(value))
        d2s_path_require(lw, PRESENT(value));
    d2s_facts_assume_present(GRAPH, value);
    return d2s_facts_narrow(GRAPH, value);
}

void d2s_path_set_aside(D2sLower *lw, D2sCondition shape, D2sIr *outside)
{
    if (d2s_path_is_dead(lw) || d2s_facts_truth(outside) == D2S_NO)
        return;
    lw->conditions |= (D2sConditionSet)1 << shape;
    add_abort(lw, HINT(outside, "outside"), true);
    take_turn(lw, UNLESS(outside), D2S_TURN_GUARD, false);
}

/* The turns after `start` up to `end`, earliest first. */
static uint32_t turns_between(D2sLower *lw, const D2sTurn *start, const D2sTurn *end,
                              const D2sTurn ***turns)
{
    uint32_t count = (end ? end->depth : 0) - (start ? start->depth : 0);
    *turns = D2S_NEW(lw->arena, const D2sTurn *, count);
    for (uint32_t i = count; i > 0 && end; i--, end = end->earlier)
        (*turns)[i - 1] = end;
    return count;
}

D2sIr *d2s_path_inside_branches(D2sLower *lw)
{
    const D2sTurn **turns;
    uint32_t count = lw->open_branches ? turns_between(lw, lw->outer_path, lw->path, &turns) : 0;
    if (count < 2)
        return count ? turns[0]->condition : YES;
    D2sIr **conditions = D2S_NEW(lw->arena, D2sIr *, count);
    for (uint32_t i = 0; i < count; i++)
        conditions[i] = turns[i]->condition;
    /* Not rewritten, since here each is known to hold. */
    return d2s_ir_plain(GRAPH, &(D2sIrCall){D2S_IR_AND, D2S_TYPE_BOOLEAN, conditions, count});
}

D2sPlace d2s_path_place(const D2sLower *lw)
{
    return (D2sPlace){lw->path, d2s_facts_mark(GRAPH), lw->undo.count, lw->others};
}

void d2s_path_return(D2sLower *lw, const D2sPlace *place)
{
    while (lw->undo.count > place->undo) {
        const D2sChange *change = &lw->undo.items[--lw->undo.count];
        lw->fields.items[change->slot] = change->value;
    }
    d2s_facts_undo(GRAPH, place->facts);
    lw->path = place->path;
    lw->others = place->others;
}

static bool enter_side(D2sLower *lw, D2sSide *side, D2sIr *condition)
{
    d2s_path_keep(lw, condition);
    side->start = lw->path;
    return !d2s_path_is_dead(lw);
}

static void leave_side(D2sLower *lw, const D2sBranch *branch, D2sSide *side)
{
    side->end = lw->path;
    side->is_dead = d2s_path_is_dead(lw);
    side->others = lw->others;
    for (uint32_t i = branch->place.undo; i < lw->undo.count && !side->is_dead; i++) {
        uint32_t slot = lw->undo.items[i].slot;
        D2S_PUSH(lw->arena, &side->changes, (D2sChange){slot, lw->fields.items[slot]});
    }
    d2s_path_return(lw, &branch->place);
}

bool d2s_branch_then(D2sLower *lw, D2sBranch *branch, D2sIr *condition)
{
    *branch = (D2sBranch){condition, .place = d2s_path_place(lw)};
    if (lw->open_branches++ == 0)
        lw->outer_path = lw->path;
    return enter_side(lw, &branch->sides[0], condition);
}

bool d2s_branch_else(D2sLower *lw, D2sBranch *branch)
{
    leave_side(lw, branch, &branch->sides[0]);
    branch->opposite = UNLESS(branch->condition);
    bool is_taken = enter_side(lw, &branch->sides[1], branch->opposite);
    d2s_facts_assume(GRAPH, branch->condition, false);
    return is_taken;
}

/* What befalls the events that enter a side and do not come out of it. */
static D2sTurnKind kind_of_loss(const D2sSide *side)
{
    D2sTurnKind kind = D2S_TURN_GUARD;
    for (const D2sTurn *turn = side->end; turn != side->start; turn = turn->earlier)
        kind = MIN(kind, turn->kind);
    return kind;
}

/* Only one side has survivors, so all that it knew still holds. */
static void follow_side(D2sLower *lw, const D2sBranch *branch, int survivor)
{
    const D2sSide *side = &branch->sides[survivor];
    take_turn(lw, survivor ? branch->opposite : branch->condition,
              kind_of_loss(&branch->sides[!survivor]), true);
    d2s_facts_assume(GRAPH, branch->condition, !survivor);
    const D2sTurn **turns;
    for (uint32_t i = 0, count = turns_between(lw, side->start, side->end, &turns); i < count; i++)
        take_turn(lw, turns[i]->condition, turns[i]->kind, turns[i]->is_joined);
}

static D2sIr *survival_of(D2sLower *lw, const D2sSide *side)
{
    const D2sTurn **turns;
    D2sIrList conditions = {0};
    for (uint32_t i = 0, count = turns_between(lw, side->start, side->end, &turns); i < count; i++)
        D2S_PUSH(lw->arena, &conditions, turns[i]->condition);
    return conditions.count ? IR_LIST(AND, conditions) : YES;
}

/* Those that entered a side must have met all its conditions. The sides of a switch make one
 * `case`. */
static void demand_survival(D2sLower *lw, const D2sBranch *branch)
{
    const D2sSide *sides = branch->sides;
    D2sIr *then = survival_of(lw, &sides[0]), *otherwise = survival_of(lw, &sides[1]);
    if (then == YES && otherwise == YES)
        return;
    D2sIr *survives = otherwise == YES ? IR(OR, branch->opposite, then)
                      : then == YES && otherwise->op != D2S_IR_IF
                          ? IR(OR, branch->condition, otherwise)
                          : IR(IF, branch->condition, then, otherwise);
    take_turn(lw, survives, MIN(kind_of_loss(&sides[0]), kind_of_loss(&sides[1])), true);
}

void d2s_branch_end(D2sLower *lw, D2sBranch *branch)
{
    D2sSide *then = &branch->sides[0], *otherwise = &branch->sides[1];
    if (!branch->opposite)
        d2s_branch_else(lw, branch);
    leave_side(lw, branch, otherwise);
    lw->open_branches--;
    d2s_lower_check_size(lw);
    if (then->is_dead && otherwise->is_dead) {
        take_turn(lw, NO, MIN(kind_of_loss(then), kind_of_loss(otherwise)), true);
        return;
    }
    if (then->is_dead || otherwise->is_dead) {
        follow_side(lw, branch, then->is_dead);
    } else {
        demand_survival(lw, branch);
    }
    d2s_fields_join(lw, branch);
}
