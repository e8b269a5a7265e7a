#include "spleval/compare.h"

#include "spleval/moment.h"

#include <math.h>

enum {
    SMALL_SET = 16
};

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_sequences(D2sSplRun *run, const D2sSplType *type, D2sSplValue a, D2sSplValue b)
{
    for (uint32_t i = 0; i < MIN(a.count, b.count) && spend(run, 1); i++) {
        int order = d2s_spl_compare(run, type->items[type->kind == D2S_SPL_ROW ? i : 0], a.items[i],
                                    b.items[i]);
        if (order)
            return order;
    }
    return ORDER(a.count, b.count);
}

static bool maps_equal(D2sSplRun *run, const D2sSplType *type, D2sSplValue a, D2sSplValue b)
{
    if (a.count != b.count || !spend(run, a.count))
        return false;
    D2sSplSet keys = d2s_spl_set_new(run, type->items[0], a.count);
    for (size_t i = 0; i < a.count; i++)
        d2s_spl_set_add(run, &keys, a.items[2 * i]);
    for (size_t i = 0; i < b.count; i++) {
        size_t at = d2s_spl_set_find(run, &keys, b.items[2 * i]);
        if (at == keys.count ||
            d2s_spl_compare(run, type->items[1], a.items[2 * at + 1], b.items[2 * i + 1]))
            return false;
    }
    return true;
}

static bool json_equal(D2sSplRun *run, const D2sJson *a, const D2sJson *b)
{
    if (a->kind != b->kind || a->count != b->count || !d2s_str_equal(a->text, b->text))
        return false;
    const D2sJson *in_order = b->first;
    for (const D2sJson *child = a->first; child; child = child->next, in_order = in_order->next) {
        const D2sJson *partner = in_order;
        if (a->kind == D2S_JSON_OBJECT && !d2s_str_equal(child->key, partner->key))
            for (partner = b->first;
                 partner && spend(run, 1) && !d2s_str_equal(child->key, partner->key);)
                partner = partner->next;
        if (!partner || !spend(run, 1) || !json_equal(run, child, partner))
            return false;
    }
    return true;
}

int d2s_spl_compare(D2sSplRun *run, const D2sSplType *type, D2sSplValue a, D2sSplValue b)
{
    if (a.state || b.state)
        return ORDER(a.state, b.state);
    switch (type->kind) {
    case D2S_SPL_UNKNOWN:
    case D2S_SPL_BOOLEAN:
    case D2S_SPL_TINYINT:
    case D2S_SPL_SMALLINT:
    case D2S_SPL_INTEGER:
    case D2S_SPL_BIGINT:
    case D2S_SPL_DATE:
    case D2S_SPL_TIMESTAMP:
        break;
    case D2S_SPL_REAL:
    case D2S_SPL_DOUBLE:
        return isunordered(a.real, b.real) ? !isnan(b.real) - !isnan(a.real)
                                           : ORDER(a.real, b.real);
    case D2S_SPL_DECIMAL:
        return ORDER(*a.decimal, *b.decimal);
    case D2S_SPL_VARCHAR:
    case D2S_SPL_VARBINARY:
        return d2s_str_compare(text_of(a), text_of(b));
    case D2S_SPL_TIMESTAMP_TZ:
        return ORDER(a.moment->ms, b.moment->ms);
    case D2S_SPL_JSON:
        return !json_equal(run, a.json, b.json);
    case D2S_SPL_MAP:
        return !maps_equal(run, type, a, b);
    case D2S_SPL_ARRAY:
    case D2S_SPL_ROW:
        return compare_sequences(run, type, a, b);
    }
    return ORDER(a.integer, b.integer);
}

/* Equal values hash alike. Of a container, only a sample of the contents counts. */
static uint32_t hash(const D2sSplType *type, D2sSplValue value)
{
    if (value.state)
        return 0;
    int64_t bits = value.integer;
    if (type->kind == D2S_SPL_VARCHAR || type->kind == D2S_SPL_VARBINARY)
        return d2s_str_hash(text_of(value));
    if (type->kind == D2S_SPL_JSON)
        return d2s_str_hash(value.json->text) + value.json->count;
    if (type->count)
        return value.count && type->kind != D2S_SPL_MAP ? hash(type->items[0], value.items[0])
                                                        : value.count;
    if (d2s_spl_is_floating(type) && (value.real == 0 || isnan(value.real)))
        bits = 0;
    else if (type->kind == D2S_SPL_DECIMAL)
        bits = (int64_t)*value.decimal;
    else if (type->kind == D2S_SPL_TIMESTAMP_TZ)
        bits = value.moment->ms;
    return d2s_str_hash((D2sStr){(const char *)&bits, sizeof bits});
}

D2sSplSet d2s_spl_set_new(D2sSplRun *run, const D2sSplType *type, size_t capacity)
{
    D2sSplSet set = {type, new_items(run, capacity)};
    if (capacity > SMALL_SET) {
        set.mask = (2U << g_bit_storage(capacity)) - 1;
        set.table = D2S_NEW(&run->arena, uint32_t, set.mask + 1);
    }
    return set;
}

/* Returns: the entry that holds the value, or else an empty one. */
static uint32_t *probe(D2sSplRun *run, const D2sSplSet *set, D2sSplValue value)
{
    for (uint32_t at = hash(set->type, value);; at++) {
        uint32_t *entry = &set->table[at & set->mask];
        if (!*entry || is_same_item(run, set->type, set->items[*entry - 1], value) ||
            !spend(run, 1))
            return entry;
    }
}

size_t d2s_spl_find_other(D2sSplRun *run, const D2sSplType *type, const D2sSplValue *items,
                          size_t count, size_t stride, D2sSplValue wanted)
{
    size_t at = 0;
    while (at < count && !is_same_item(run, type, items[at * stride], wanted))
        at++;
    return at;
}

uint32_t d2s_spl_set_find(D2sSplRun *run, const D2sSplSet *set, D2sSplValue value)
{
    if (!set->table)
        return (uint32_t)find_item(run, set->type, set->items, set->count, 1, value);
    uint32_t entry = *probe(run, set, value);
    return entry ? entry - 1 : set->count;
}

uint32_t d2s_spl_set_add(D2sSplRun *run, D2sSplSet *set, D2sSplValue value)
{
    uint32_t at;
    if (set->table) {
        uint32_t *entry = probe(run, set, value);
        *entry = *entry ? *entry : set->count + 1;
        at = *entry - 1;
    } else {
        at = (uint32_t)find_item(run, set->type, set->items, set->count, 1, value);
    }
    if (at == set->count)
        set->items[set->count++] = value;
    return at;
}

D2sSplMapBuilder d2s_spl_map_start(D2sSplRun *run, const D2sSplType *type, size_t capacity)
{
    return (D2sSplMapBuilder){d2s_spl_set_new(run, type->items[0], capacity),
                              new_items(run, 2 * capacity)};
}

bool d2s_spl_map_put(D2sSplRun *run, D2sSplMapBuilder *map, D2sSplValue key, D2sSplValue value)
{
    size_t known = map->keys.count, at = d2s_spl_set_add(run, &map->keys, key);
    map->entries[2 * at] = key;
    map->entries[2 * at + 1] = value;
    return at == known;
}
