/* Fields that are removed by a pattern or named at run time. On the way out they are the event as
 * it arrived, less the removals, plus one map. A name that the script reads is traced through the
 * history instead, which is much shorter where no map was involved. */
#include "translate/lower/lower.h"

struct D2sHistory {
    D2sHistory *earlier;
    const D2sRemoval *removal; /* one of these three */
    D2sIr *written;
    D2sIr *condition; /* `earlier` where it holds, or else `otherwise` */
    D2sHistory *otherwise;
    D2sDslMode mode;       /* if it skips empty texts, `written` has none */
    D2sStr prefix, suffix; /* of every name that was written */

    uint32_t lookup; /* branches share their past, so each look-up visits an entry once */
    D2sIr *found;
};

static D2sHistory *new_entry(D2sLower *lw, D2sHistory entry)
{
    return d2s_arena_copy(lw->arena, &entry, sizeof entry);
}

static bool may_write(const D2sHistory *entry, D2sStr name)
{
    return entry->written && d2s_str_starts_with(name, entry->prefix) &&
           d2s_str_ends_with(name, entry->suffix);
}

static D2sIr *member(D2sLower *lw, const D2sHistory *entry, D2sStr name)
{
    D2sIr *text = IR(ELEMENT_AT, entry->written, STR(name));
    if (entry->mode.skips_empty && text->op == D2S_IR_ELEMENT_AT)
        text->traits |= D2S_TRAIT_NOT_EMPTY;
    return text;
}

static D2sIr *trace(D2sLower *lw, D2sHistory *entry, D2sIr *input)
{
    if (!entry && input->type != D2S_TYPE_VARCHAR)
        D2S_STATE_CONDITION(lw, TIME_FIELD);
    if (!entry)
        return input->type == D2S_TYPE_VARCHAR ? input : CAST(input, VARCHAR);
    if (entry->lookup == lw->lookups)
        return entry->found;
    lw->traced++;
    D2sIr *value = entry->removal && d2s_removal_takes(entry->removal, input->text)
                       ? NO_TEXT
                       : trace(lw, entry->earlier, input);
    if (may_write(entry, input->text) && input->type == D2S_TYPE_VARCHAR) {
        value = d2s_field_after_write(lw, value, member(lw, entry, input->text), entry->mode);
    } else if (entry->condition) {
        value = IR(IF, entry->condition, value, trace(lw, entry->otherwise, input));
    }
    entry->lookup = lw->lookups;
    return entry->found = value;
}

D2sIr *d2s_others_get(D2sLower *lw, D2sHistory *history, D2sIr *input)
{
    lw->lookups++;
    return trace(lw, history, input);
}

bool d2s_others_may_add(const D2sHistory *history, D2sStr name)
{
    /* A branch may have put back any field that its other side removed. */
    while (history && !history->condition && !may_write(history, name))
        history = history->earlier;
    return history != NULL;
}

D2sIr *d2s_removal_matches(D2sLower *lw, const D2sRemoval *removal, D2sIr *key)
{
    if (!removal->regex.len)
        return NO;
    return IR(REGEXP_LIKE, key, TEXTF("^(?:%.*s)$", D2S_STR_ARG(removal->regex)));
}

/* Whether the name `key` outlasts the removals from `latest` back to, and without, `end`. */
static D2sIr *outlasts(D2sLower *lw, const D2sRemoval *latest, const D2sRemoval *end, D2sIr *key)
{
    D2sIrList tests = {0};
    for (const D2sRemoval *removal = latest; removal != end; removal = removal->earlier) {
        D2sIr *matches = d2s_removal_matches(lw, removal, key);
        D2S_PUSH(lw->arena, &tests, removal->keeps ? matches : IR(NOT, matches));
    }
    return IR_LIST(AND, tests);
}

D2sIr *d2s_map_filtered(D2sLower *lw, D2sIr *map, D2sIr *lambda)
{
    D2sIr *test = lambda->args[2], *inner = map->op == D2S_IR_MAP_FILTER ? map->args[1] : NULL;
    if (test == YES)
        return map;
    if (!inner || inner->args[0] != lambda->args[0] || inner->args[1] != lambda->args[1])
        return IR(MAP_FILTER, map, lambda);
    return IR(MAP_FILTER, map->args[0],
              LAMBDA(lambda->args[0], lambda->args[1], IR(AND, inner->args[2], test)));
}

/* Returns: no node if nothing is left. */
static D2sIr *survivors(D2sLower *lw, D2sIr *map, const D2sRemoval *latest, const D2sRemoval *end)
{
    D2sIr *key = PARAMETER("k", D2S_TYPE_VARCHAR), *value = PARAMETER("v", D2S_TYPE_VARCHAR);
    D2sIr *test = outlasts(lw, latest, end, key), *lambda = LAMBDA(key, value, test);
    return !map || test == NO ? NULL : d2s_map_filtered(lw, map, lambda);
}

static D2sIr *arrived(D2sLower *lw)
{
    D2S_REST_ON_GUESS(lw, SPL_PACK_ALL);
    D2sIr *packed = d2s_ir_leaf(GRAPH, D2S_IR_PACKED, D2S_TYPE_VARCHAR, 0, (D2sStr){0});
    return HINT(CAST(IR(JSON_PARSE, HINT(packed, "packed")), TEXT_MAP), "event");
}

static D2sIr *overlaid(D2sLower *lw, D2sIr *under, D2sIr *over)
{
    return !under ? over : !over ? under : IR(MAP_CONCAT, under, over);
}

static D2sIr *present_others(D2sLower *lw)
{
    const D2sRest *rest = &lw->others.rest;
    return overlaid(lw, survivors(lw, arrived(lw), rest->removals, NULL), rest->additions);
}

void d2s_others_remove(D2sLower *lw, D2sRemoval removal)
{
    D2sRest *rest = &lw->others.rest;
    /* Once only a few names are left, each can be set by itself. */
    if (removal.keeps && removal.is_list && rest->additions) {
        for (uint32_t i = 0; i < removal.wildcard_count; i++)
            if (!d2s_field_is_time(removal.wildcards[i]))
                d2s_field_put(lw, removal.wildcards[i], d2s_field_get(lw, removal.wildcards[i]));
        rest->additions = NULL;
        lw->is_reordered = true;
    }
    bool removes_all = removal.keeps && !removal.regex.len;
    removal.step = GRAPH->step;
    removal.earlier = removes_all ? NULL : rest->removals;
    rest->removals = d2s_arena_copy(lw->arena, &removal, sizeof removal);
    rest->additions = survivors(lw, rest->additions, rest->removals, removal.earlier);
    lw->others.history = new_entry(lw, (D2sHistory){lw->others.history, rest->removals});
    if (d2s_removal_takes(&removal, D2S_STR(D2S_FIELD_TIME)))
        d2s_field_put(lw, D2S_STR(D2S_FIELD_TIME), NO_TEXT);
    for (uint32_t slot = 0; slot < lw->fields.count; slot++) {
        D2sStr name = lw->plan.inputs.items[slot]->text;
        if (lw->fields.items[slot].text && d2s_removal_takes(&removal, name))
            d2s_field_put(lw, name, NO_TEXT);
    }
}

/* The members of `map` that the mode lets replace those of `present`. */
static D2sIr *allowed_members(D2sLower *lw, D2sIr *map, D2sDslMode mode)
{
    D2sIr *present = mode.if_filled ? NULL : present_others(lw);
    if (!present)
        return map;
    D2sIr *key = PARAMETER("k", D2S_TYPE_VARCHAR), *value = PARAMETER("v", D2S_TYPE_VARCHAR);
    D2sIr *old = IR(ELEMENT_AT, present, key);
    D2sIr *allowed = mode.if_empty ? IR(EQ, IR(COALESCE, old, TEXT("")), TEXT("")) : ABSENT(old);
    return d2s_map_filtered(lw, map, LAMBDA(key, value, allowed));
}

static bool is_as_it_arrived(const D2sIr *time)
{
    return time->op == D2S_IR_CAST && time->args[0]->op == D2S_IR_INPUT;
}

void d2s_others_write(D2sLower *lw, D2sIr *map, D2sDslMode mode)
{
    d2s_others_write_affixed(lw, map, mode, (D2sStr){0}, (D2sStr){0});
}

void d2s_others_write_affixed(D2sLower *lw, D2sIr *map, D2sDslMode mode, D2sStr prefix,
                              D2sStr suffix)
{
    if (d2s_facts_absent(map))
        return;
    if (mode.skips_empty && !(map->traits & D2S_TRAIT_NOT_EMPTY)) {
        D2sIr *key = PARAMETER("k", D2S_TYPE_VARCHAR), *value = PARAMETER("v", D2S_TYPE_VARCHAR);
        map = IR(MAP_FILTER, map, LAMBDA(key, value, IR(NE, value, TEXT(""))));
    }
    map = HINT(IR(COALESCE, map, EMPTY_MAP(D2S_TYPE_TEXT_MAP)), "found");
    D2sHistory entry = {lw->others.history, .written = map, .mode = mode, prefix, suffix};
    /* parse-json cannot set the time, and only overwriting reaches one that is there. */
    D2sStr time = D2S_STR(D2S_FIELD_TIME);
    if (may_write(&entry, time) && (mode.if_filled || !is_as_it_arrived(d2s_field_get(lw, time))))
        d2s_field_write(lw, time, member(lw, &entry, time), mode);
    for (uint32_t slot = 0; slot < lw->fields.count; slot++) {
        const D2sIr *input = lw->plan.inputs.items[slot];
        if (lw->fields.items[slot].text && input->type == D2S_TYPE_VARCHAR &&
            may_write(&entry, input->text))
            d2s_field_write(lw, input->text, member(lw, &entry, input->text), mode);
    }
    D2sRest *rest = &lw->others.rest;
    rest->additions = HINT(overlaid(lw, rest->additions, allowed_members(lw, map, mode)), "added");
    lw->others.history = new_entry(lw, entry);
}

static bool has_removal(const D2sRemoval *removals, const D2sRemoval *wanted)
{
    while (removals && removals != wanted)
        removals = removals->earlier;
    return removals == wanted;
}

/* One side's additions, with the fields that only the other side removes put back. */
static D2sIr *with_restored(D2sLower *lw, D2sRest own, const D2sRemoval *other,
                            const D2sRemoval *common)
{
    D2sIr *restored = other == common ? NULL : survivors(lw, arrived(lw), own.removals, NULL);
    if (restored) {
        lw->is_reordered = true;
        D2sIr *key = PARAMETER("k", D2S_TYPE_VARCHAR), *value = PARAMETER("v", D2S_TYPE_VARCHAR);
        D2sIr *is_lost = IR(NOT, outlasts(lw, other, common, key));
        restored = IR(MAP_FILTER, restored, LAMBDA(key, value, is_lost));
    }
    D2sIr *additions = overlaid(lw, restored, own.additions);
    return additions ? additions : EMPTY_MAP(D2S_TYPE_TEXT_MAP);
}

D2sOthers d2s_others_join(D2sLower *lw, D2sIr *condition, D2sOthers then, D2sOthers otherwise)
{
    if (then.history == otherwise.history)
        return then;
    const D2sRemoval *common = then.rest.removals, *removals = then.rest.removals;
    while (common && !has_removal(otherwise.rest.removals, common))
        common = common->earlier;
    for (const D2sRemoval *more = otherwise.rest.removals; more != common; more = more->earlier) {
        D2sRemoval *copy = d2s_arena_copy(lw->arena, more, sizeof *more);
        copy->earlier = removals;
        removals = copy;
    }
    D2sIr *if_taken = with_restored(lw, then.rest, otherwise.rest.removals, common);
    D2sIr *if_not = with_restored(lw, otherwise.rest, then.rest.removals, common);
    D2sIr *additions = HINT(IR(IF, condition, if_taken, if_not), "added");
    D2sHistory entry = {then.history, .condition = condition, .otherwise = otherwise.history};
    /* A lone write on one side is a write of a map that is empty on the other. */
    if (then.history && then.history->written && then.history->earlier == otherwise.history) {
        entry = *then.history;
        entry.written = HINT(ONLY_IF(condition, entry.written), "found");
    }
    return (D2sOthers){{removals, additions->op == D2S_IR_EMPTY_MAP ? NULL : additions},
                       new_entry(lw, entry)};
}

D2sIr *d2s_others_whole_event(D2sLower *lw)
{
    D2sStr time = D2S_STR(D2S_FIELD_TIME);
    D2sIr *with_time = IR(MAP, IR(ARRAY, STR(time)), IR(ARRAY, d2s_field_get(lw, time)));
    D2sIr *event = overlaid(lw, with_time, present_others(lw));
    /* The additions may name the time, which parse-json would pass over. */
    if (lw->others.rest.additions)
        event = overlaid(lw, event, with_time);
    D2sIrList names = {0}, values = {0};
    for (uint32_t i = 0; i < lw->undo.count; i++) {
        uint32_t slot = lw->undo.items[i].slot;
        if (lw->undo.items[i].value.text)
            continue;
        D2S_PUSH(lw->arena, &names, STR(lw->plan.inputs.items[slot]->text));
        D2S_PUSH(lw->arena, &values, lw->fields.items[slot].text);
    }
    if (names.count)
        event = overlaid(lw, event, IR(MAP, IR_LIST(ARRAY, names), IR_LIST(ARRAY, values)));
    D2sIr *key = PARAMETER("k", D2S_TYPE_VARCHAR), *value = PARAMETER("v", D2S_TYPE_VARCHAR);
    return HINT(IR(MAP_FILTER, event, LAMBDA(key, value, PRESENT(value))), "fields");
}

bool d2s_others_order_is_known(const D2sLower *lw)
{
    /* A field that was, or may have been, absent when another was added has no sure place. */
    for (uint32_t i = 1; i < lw->undo.count; i++) {
        const D2sChange *change = &lw->undo.items[i];
        bool may_return = change->value.text && !d2s_facts_present(change->value.text) &&
                          !d2s_facts_absent(lw->fields.items[change->slot].text);
        if (may_return &&
            (change->slot != change[-1].slot || change->value.text->op == D2S_IR_NULL))
            return false;
    }
    return !lw->is_reordered && !(lw->others.rest.additions && lw->undo.count);
}

D2sIr *d2s_others_named(D2sLower *lw, D2sIr *name)
{
    if (name->op == D2S_IR_STRING)
        return name->text.len ? d2s_field_get(lw, name->text) : NO_TEXT;
    return IR(ELEMENT_AT, d2s_others_whole_event(lw), name);
}
