#include "codec/lanes.h"
#include "translate/lower/lower.h"
#include "translate/rewrite/rewrite.h"

enum {
    MOST_FILLS = 16
};

static bool is_time(D2sStr name)
{
    return d2s_str_is(name, D2S_FIELD_TIME);
}

static bool is_time_fraction(D2sStr name)
{
    return d2s_str_is(name, D2S_FIELD_TIME_NS);
}

bool d2s_field_is_time(D2sStr name)
{
    return is_time(name) || is_time_fraction(name);
}

static void check_name(D2sLower *lw, D2sStr name)
{
    if (d2s_str_starts_with(name, D2S_STR(D2S_SCRATCH_PREFIX)))
        d2s_lower_refuse(lw, "Give the field another name.",
                         "names that begin with " D2S_SCRATCH_PREFIX
                         " are kept for scratch fields");
    if (!name.len || d2s_lanes_has(name, d2s_lanes_control) ||
        d2s_str_find(name, D2S_STR("${"), 0) >= 0)
        d2s_lower_refuse(lw, "Give the field another name.",
                         "SPL cannot write a name that is empty or holds a control character");
}

static uint32_t slot_of(D2sLower *lw, D2sStr name)
{
    D2sIrType type = d2s_field_is_time(name) ? D2S_TYPE_BIGINT : D2S_TYPE_VARCHAR;
    D2sIr *input = d2s_ir_leaf(GRAPH, D2S_IR_INPUT, type, 0, name);
    if (!input->slot) {
        check_name(lw, name);
        D2S_PUSH(lw->arena, &lw->plan.inputs, input);
        D2S_PUSH(lw->arena, &lw->fields, (D2sAssigned){0});
        D2S_PUSH(lw->arena, &lw->meeting_places, 0);
        input->slot = lw->fields.count;
    }
    return input->slot - 1;
}

static D2sIr *value_in(D2sLower *lw, D2sAssigned assigned, D2sOthers others, uint32_t slot)
{
    return assigned.text ? assigned.text
                         : d2s_others_get(lw, others.history, lw->plan.inputs.items[slot]);
}

static D2sIr *get(D2sLower *lw, uint32_t slot)
{
    D2sIr *value = value_in(lw, lw->fields.items[slot], lw->others, slot);
    return d2s_facts_narrow(GRAPH, d2s_ir_hint(value, lw->plan.inputs.items[slot]->text));
}

D2sIr *d2s_field_get(D2sLower *lw, D2sStr name)
{
    return get(lw, slot_of(lw, name));
}

static void assign(D2sLower *lw, uint32_t slot, D2sAssigned value)
{
    d2s_lower_check_size(lw);
    D2sStr name = lw->plan.inputs.items[slot]->text;
    D2sIr *number = d2s_rewrite_typed_source(value.text);
    d2s_ir_hint(number ? number : value.text, name);
    D2S_PUSH(lw->arena, &lw->undo, (D2sChange){slot, lw->fields.items[slot]});
    lw->fields.items[slot] = value;
}

/* The text of the number that __time__ becomes. Anything but digits raises. */
static D2sIr *checked_time(D2sLower *lw, D2sIr *text)
{
    D2sIr *seconds = d2s_rewrite_typed_source(text), *is_valid;
    if (seconds && seconds->type == D2S_TYPE_BIGINT) {
        is_valid = d2s_facts_not_negative(seconds) ? PRESENT(text) : IR(GE, seconds, INT(0));
    } else {
        is_valid = d2s_text_matches(lw, text, "^\\d+$");
        seconds = TRY_CAST(text, BIGINT);
    }
    if (d2s_facts_truth(is_valid) != D2S_YES)
        D2S_REST_ON_GUESS(lw, DSL_BAD_TIME);
    D2S_STATE_CONDITION(lw, TIME_RANGE);
    d2s_path_require(lw, IR(OR, ABSENT(text), is_valid));
    return CAST(seconds, VARCHAR);
}

static void put(D2sLower *lw, uint32_t slot, D2sIr *text)
{
    D2sStr name = lw->plan.inputs.items[slot]->text;
    if (is_time_fraction(name) && text->op != D2S_IR_NULL)
        d2s_lower_refuse(lw, "Set the field in the SPL by hand, to an integer.",
                         "what the DSL does with __time_ns_part__ is not documented");
    if (is_time(name) && !d2s_facts_present(text))
        D2S_STATE_CONDITION(lw, TIME_KEPT);
    assign(lw, slot, (D2sAssigned){text, GRAPH->step});
}

void d2s_field_put(D2sLower *lw, D2sStr name, D2sIr *text)
{
    put(lw, slot_of(lw, name), text);
}

static bool may_fill_empty(const D2sIr *old, D2sDslMode mode)
{
    return mode.if_empty && !(old->traits & D2S_TRAIT_NOT_EMPTY);
}

static D2sIr *mode_allows(D2sLower *lw, D2sIr *old, D2sDslMode mode)
{
    if (mode.if_filled)
        return YES;
    if (!may_fill_empty(old, mode))
        return ABSENT(old);
    return IR(EQ, IR(COALESCE, old, TEXT("")), TEXT(""));
}

/* Whether it is if(a <> '', a, coalesce(x, …, a)), where no x is ever empty. */
static bool is_filled_in_turn(D2sLower *lw, const D2sIr *value)
{
    if (value->op != D2S_IR_IF)
        return false;
    const D2sIr *test = value->args[0], *first = value->args[1], *rest = value->args[2];
    if (test->op != D2S_IR_NE || test->args[0] != first || test->args[1] != TEXT("") ||
        rest->op != D2S_IR_COALESCE || rest->args[rest->count - 1] != first)
        return false;
    for (uint32_t i = 0; i + 1 < rest->count; i++)
        if (!(rest->args[i]->traits & D2S_TRAIT_NOT_EMPTY))
            return false;
    return rest->count <= MOST_FILLS;
}

/* A further fill is one more candidate, so the earlier result needs no scratch field. */
static D2sIr *filled_again(D2sLower *lw, const D2sIr *old, D2sIr *text, bool skips_empty)
{
    const D2sIr *rest = old->args[2];
    D2sIrList candidates = {0};
    for (uint32_t i = 0; i + 1 < rest->count; i++)
        D2S_PUSH(lw->arena, &candidates, rest->args[i]);
    D2S_PUSH(lw->arena, &candidates, skips_empty ? ONLY_IF(IR(NE, text, TEXT("")), text) : text);
    D2S_PUSH(lw->arena, &candidates, old->args[1]);
    return IR(IF, old->args[0], old->args[1], IR_LIST(COALESCE, candidates));
}

D2sIr *d2s_field_after_write(D2sLower *lw, D2sIr *old, D2sIr *text, D2sDslMode mode)
{
    mode.skips_empty &= !(text->traits & D2S_TRAIT_NOT_EMPTY);
    if (GRAPH->rewrite && mode.if_empty && !mode.if_filled && is_filled_in_turn(lw, old))
        return filled_again(lw, old, text, mode.skips_empty);
    if (mode.skips_empty) {
        D2sIr *allowed = mode_allows(lw, old, mode);
        return IR(IF, IR(AND, allowed, IR(NE, text, TEXT(""))), text, old);
    }
    if (mode.if_filled)
        return IR(COALESCE, text, old);
    if (!may_fill_empty(old, mode))
        return IR(COALESCE, old, text);
    return IR(IF, IR(NE, old, TEXT("")), old, IR(COALESCE, text, old));
}

void d2s_field_write(D2sLower *lw, D2sStr name, D2sIr *text, D2sDslMode mode)
{
    if (d2s_facts_absent(text))
        return;
    uint32_t slot = slot_of(lw, name);
    D2sIr *old = get(lw, slot);
    d2s_ir_hint(text, name);
    if (!is_time(name)) {
        put(lw, slot, d2s_field_after_write(lw, old, text, mode));
        return;
    }
    D2sIr *written = ONLY_IF(mode_allows(lw, old, mode), text);
    if (mode.skips_empty && !(text->traits & D2S_TRAIT_NOT_EMPTY))
        written = ONLY_IF(IR(NE, text, TEXT("")), written);
    D2sIr *time = IR(COALESCE, checked_time(lw, written), old);
    assign(lw, slot, (D2sAssigned){time, GRAPH->step});
}

/* A field that either side changed, and what each left in it. */
typedef struct {
    uint32_t slot;
    D2sAssigned values[2];
} Meeting;

void d2s_fields_join(D2sLower *lw, const D2sBranch *branch)
{
    const D2sSide *sides = branch->sides;
    if (sides[0].is_dead || sides[1].is_dead) {
        const D2sSide *side = &sides[sides[0].is_dead];
        for (uint32_t i = 0; i < side->changes.count; i++)
            assign(lw, side->changes.items[i].slot, side->changes.items[i].value);
        lw->others = side->others;
        return;
    }

    D2S_LIST(Meeting) meetings = {0};
    for (int side = 0; side < 2; side++)
        for (uint32_t i = 0; i < sides[side].changes.count; i++) {
            const D2sChange *change = &sides[side].changes.items[i];
            uint32_t *place = &lw->meeting_places.items[change->slot];
            if (*place >= meetings.count || meetings.items[*place].slot != change->slot) {
                D2sAssigned before = lw->fields.items[change->slot];
                *place = meetings.count;
                D2S_PUSH(lw->arena, &meetings, (Meeting){change->slot, {before, before}});
            }
            meetings.items[*place].values[side] = change->value;
        }
    /* Fields that are set more than once here may be added in either order. */
    lw->is_reordered |=
        meetings.count > 1 && sides[0].changes.count + sides[1].changes.count > meetings.count;
    for (uint32_t i = 0; i < meetings.count; i++) {
        const Meeting *each = &meetings.items[i];
        D2sIr *then = value_in(lw, each->values[0], sides[0].others, each->slot);
        D2sIr *otherwise = value_in(lw, each->values[1], sides[1].others, each->slot);
        D2sIr *joined = IR(IF, branch->condition, then, otherwise);
        if (joined != lw->fields.items[each->slot].text)
            assign(lw, each->slot, (D2sAssigned){joined, GRAPH->step});
    }
    lw->others = d2s_others_join(lw, branch->condition, sides[0].others, sides[1].others);
}
