#include "codec/events/names.h"

enum {
    LONGEST_NAME = 256,
    MOST_PROBES = 16, /* names that are made to collide go unremembered */
};

static D2sKnownName unspelled(D2sKnownNames *names, D2sStr name)
{
    return (D2sKnownName){name, " ", .spelled = 1, .followers = {&names->opener, &names->opener}};
}

void d2s_known_names_forget(D2sKnownNames *names)
{
    /* No name is that long. */
    names->opener = unspelled(names, (D2sStr){"", SIZE_MAX});
    names->count = 0;
    memset(names->table, 0, sizeof names->table);
    d2s_arena_reset(&names->arena);
}

G_NO_INLINE static D2sKnownName *add(D2sKnownNames *names, D2sStr name, const D2sSlotFinder *finder)
{
    if (names->count == D2S_MOST_KNOWN_NAMES || name.len > LONGEST_NAME)
        return NULL;
    D2sKnownName *known = d2s_arena_alloc(&names->arena, sizeof *known + name.len);
    *known = unspelled(names, (D2sStr){memcpy(known + 1, name.ptr, name.len), name.len});
    known->slot = finder->find ? finder->find(finder->context, name) : 0;
    names->count++;
    return known;
}

D2sKnownName *d2s_known_names_meet(D2sKnownNames *names, D2sStr name, const D2sSlotFinder *finder)
{
    uint32_t hash = d2s_str_hash(name);
    for (uint32_t probe = 0; probe < MOST_PROBES; probe++) {
        D2sKnownName **entry = &names->table[(hash + probe) % G_N_ELEMENTS(names->table)];
        if (!*entry)
            return *entry = add(names, name, finder);
        if (d2s_str_equal((*entry)->name, name))
            return *entry;
    }
    return NULL;
}

void d2s_known_name_spell(D2sKnownName *known, D2sStr spelling)
{
    bool is_compact = spelling.len == known->name.len + strlen("\"\":\"");
    if ((is_compact && known->compact) || spelling.len > sizeof known->spelling)
        return;
    memcpy(known->spelling, spelling.ptr, spelling.len);
    known->spelled = (uint32_t)((UINT64_C(1) << spelling.len) - 1);
    known->spelling_length = (uint32_t)spelling.len;
    known->compact = is_compact ? SIZE_MAX : 0;
}
