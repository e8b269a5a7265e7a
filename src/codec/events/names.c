#include "codec/events/names.h"

enum {
    MOST_NAMES = 4096,
    LONGEST_NAME = 256,
};

static D2sKnownName unspelled(D2sKnownNames *names)
{
    return (D2sKnownName){
        .spelling = {{' '}}, .spelled = 1, .followers = {&names->opener, &names->opener}};
}

void d2s_known_names_init(D2sKnownNames *names)
{
    *names = (D2sKnownNames){
        g_hash_table_new_full(d2s_str_key_hash, d2s_str_key_equal, g_free, NULL), unspelled(names)};
}

void d2s_known_names_clear(D2sKnownNames *names)
{
    g_hash_table_unref(names->table);
}

static D2sKnownName *add(D2sKnownNames *names, D2sStr name, const D2sSlotFinder *finder)
{
    names->is_full = g_hash_table_size(names->table) == MOST_NAMES;
    if (names->is_full || name.len > LONGEST_NAME)
        return NULL;
    D2sKnownName *known = g_malloc(sizeof *known + name.len);
    *known = unspelled(names);
    known->name = (D2sStr){memcpy(known + 1, name.ptr, name.len), name.len};
    known->slot = finder->find ? finder->find(finder->context, name) : 0;
    g_hash_table_add(names->table, known);
    return known;
}

D2sKnownName *d2s_known_names_meet(D2sKnownNames *names, D2sKnownName *previous, D2sStr name,
                                   const D2sSlotFinder *finder)
{
    D2sKnownName *latest = previous->followers[0];
    if (latest != &names->opener && d2s_str_equal(latest->name, name))
        return latest;
    D2sKnownName *known = g_hash_table_lookup(names->table, &name) ?: add(names, name, finder);
    if (known) {
        previous->followers[0] = known;
        previous->followers[1] = latest;
    }
    return known;
}

void d2s_known_name_spell(D2sKnownName *known, D2sStr spelling)
{
    if (spelling.len > sizeof known->spelling)
        return;
    memcpy(known->spelling, spelling.ptr, spelling.len);
    known->spelled = (uint32_t)((UINT64_C(1) << spelling.len) - 1);
    known->spelling_length = (uint32_t)spelling.len;
    known->compact = spelling.len == known->name.len + strlen("\"\":\"") ? SIZE_MAX : 0;
}
