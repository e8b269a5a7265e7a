/* The map functions. A map keeps its keys in the order in which they came. */
#include "spleval/compare.h"
#include "spleval/shortcut.h"

static bool put_new(D2sSplRun *run, D2sSplMapBuilder *map, D2sSplValue key, D2sSplValue value)
{
    return !key.state && d2s_spl_map_put(run, map, key, value);
}

static D2sSplValue fail_key(D2sSplRun *run, const D2sSplOp *op)
{
    return fail(run, op, "a map's key is NULL or repeated");
}

BODY(map)
{
    uint32_t count = op->count ? args[0].count : 0;
    if (op->count && args[1].count != count)
        return fail(run, op, "the keys and the values differ in number");
    D2sSplMapBuilder map = d2s_spl_map_start(run, op->type, count);
    for (uint32_t i = 0; i < count; i++)
        if (!put_new(run, &map, args[0].items[i], args[1].items[i]))
            return fail_key(run, op);
    return of_map(&map);
}

D2sSplValue d2s_spl_map_of_one(D2sSplRun *run, const D2sSplOp *op)
{
    D2sSplValue key = evaluate(run, op->first);
    D2sSplValue value = has_failed(key) ? key : evaluate(run, op->data);
    if (has_failed(value) || is_null(key))
        return has_failed(value) ? value : fail_key(run, op);
    D2sSplValue *entry = new_items(run, 2);
    store_value(&entry[0], key);
    store_value(&entry[1], value);
    return of_items(entry, 1);
}

BODY(map_from_entries)
{
    D2sSplMapBuilder map = d2s_spl_map_start(run, op->type, args[0].count);
    for (uint32_t i = 0; i < args[0].count; i++) {
        D2sSplValue entry = args[0].items[i];
        if (entry.state || !put_new(run, &map, entry.items[0], entry.items[1]))
            return fail_key(run, op);
    }
    return of_map(&map);
}

static size_t find_key(D2sSplRun *run, const D2sSplType *type, D2sSplValue map, D2sSplValue key)
{
    size_t at = 0;
    while (at < map.count && !values_equal(run, type, map.items[2 * at], key))
        at++;
    return at;
}

/* The keys of a constant map may have been made a set. */
BODY(map_element)
{
    const D2sSplType *type = op->args[1]->type;
    size_t at =
        op->data ? d2s_spl_set_find(run, op->data, args[1]) : find_key(run, type, args[0], args[1]);
    return at < args[0].count ? args[0].items[2 * at + 1] : D2S_SPL_NULL;
}

static D2sSplValue column(D2sSplRun *run, D2sSplValue map, size_t which)
{
    D2sSplValue *items = new_items(run, map.count);
    for (size_t i = 0; i < map.count; i++)
        items[i] = map.items[2 * i + which];
    return of_items(items, map.count);
}

BODY(map_keys)
{
    return column(run, args[0], 0);
}

BODY(map_values)
{
    return column(run, args[0], 1);
}

BODY(map_entries)
{
    D2sSplValue *rows = new_items(run, args[0].count);
    for (size_t i = 0; i < args[0].count; i++)
        rows[i] = of_items(&args[0].items[2 * i], 2);
    return of_items(rows, args[0].count);
}

/* A map is grown by one entry at a time in a reduce, where an index of its keys would not pay. */
static D2sSplValue join_with_small(D2sSplRun *run, const D2sSplType *type, D2sSplValue under,
                                   D2sSplValue over)
{
    if (!under.count || !over.count)
        return under.count ? under : over;
    D2sSplValue *entries = new_items(run, 2 * ((size_t)under.count + over.count));
    if (under.count == 1 && type->items[0]->kind == D2S_SPL_VARCHAR &&
        find_text(over.items, over.count, 2, *under.items) == over.count) {
        memcpy(entries, under.items, 2 * sizeof *entries);
        memcpy(entries + 2, over.items, 2 * (size_t)over.count * sizeof *entries);
        return of_items(entries, over.count + 1);
    }
    memcpy(entries, under.items, 2 * (size_t)under.count * sizeof *entries);
    size_t count = under.count;
    for (const D2sSplValue *entry = over.items; entry < over.items + 2 * (size_t)over.count;
         entry += 2) {
        size_t at = find_item(run, type->items[0], under.items, under.count, 2, *entry);
        memcpy(&entries[2 * (at < under.count ? at : count++)], entry, 2 * sizeof *entry);
    }
    return of_items(entries, count);
}

BODY(map_concat)
{
    size_t total = 0;
    for (uint32_t i = 0; i < op->count; i++)
        total += args[i].count;
    if (!spend(run, total))
        return fail_limit(run, op);
    if (op->count == 2 && (args[0].count <= 1 || args[1].count <= 1))
        return join_with_small(run, op->type, args[0], args[1]);
    D2sSplMapBuilder map = d2s_spl_map_start(run, op->type, total);
    for (uint32_t i = 0; i < op->count; i++)
        for (size_t at = 0; at < args[i].count; at++)
            d2s_spl_map_put(run, &map, args[i].items[2 * at], args[i].items[2 * at + 1]);
    return of_map(&map);
}

BODY(map_zip_with)
{
    size_t total = (size_t)args[0].count + args[1].count;
    D2sSplMapBuilder map = d2s_spl_map_start(run, op->type, total);
    D2sSplValue *triples = new_items(run, 3 * total);
    for (size_t side = 0; side < 2; side++)
        for (size_t i = 0; i < args[side].count; i++) {
            D2sSplValue key = args[side].items[2 * i];
            size_t known = map.keys.count, at = d2s_spl_set_add(run, &map.keys, key);
            if (at == known)
                memcpy(&triples[3 * at], (D2sSplValue[]){key, D2S_SPL_NULL, D2S_SPL_NULL},
                       3 * sizeof key);
            triples[3 * at + 1 + side] = args[side].items[2 * i + 1];
        }
    for (size_t i = 0; i < map.keys.count; i++) {
        map.entries[2 * i] = triples[3 * i];
        map.entries[2 * i + 1] = apply(run, op->args[2], &triples[3 * i], 3);
        if (has_failed(map.entries[2 * i + 1]))
            return map.entries[2 * i + 1];
    }
    return of_map(&map);
}

BODY(transform_keys)
{
    D2sSplMapBuilder map = d2s_spl_map_start(run, op->type, args[0].count);
    for (size_t i = 0; i < args[0].count; i++) {
        D2sSplValue key = apply(run, op->args[1], &args[0].items[2 * i], 2);
        if (!put_new(run, &map, key, args[0].items[2 * i + 1]))
            return has_failed(key) ? key : fail_key(run, op);
    }
    return of_map(&map);
}

BODY(transform_values)
{
    D2sSplValue *entries = new_items(run, 2 * (size_t)args[0].count);
    for (size_t i = 0; i < args[0].count; i++) {
        entries[2 * i] = args[0].items[2 * i];
        entries[2 * i + 1] = apply(run, op->args[1], &args[0].items[2 * i], 2);
        if (has_failed(entries[2 * i + 1]))
            return entries[2 * i + 1];
    }
    return of_items(entries, args[0].count);
}
