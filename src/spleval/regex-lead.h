/* What every match of a pattern begins with, as a set of ASCII bytes for each of its first places.
 * PCRE2 scans ahead with vectors only for literal bytes, so it would walk to a `\d{4}` byte by
 * byte; and a text with no such place needs no search at all. */
#pragma once

#include "codec/lanes.h"

typedef struct {
    uint8_t first, last; /* of the bytes that it takes */
    bool takes[128];
} D2sSplPlace;

typedef struct {
    D2sSplPlace places[32];
    uint32_t count;
    bool is_closed; /* no later part of the pattern has a fixed place */
} D2sSplLead;

static inline void lead_add(D2sSplLead *lead, D2sSplPlace place)
{
    lead->is_closed |= lead->count == G_N_ELEMENTS(lead->places);
    if (!lead->is_closed)
        lead->places[lead->count++] = place;
}

static inline void lead_close_at(D2sSplLead *lead, uint32_t count)
{
    lead->count = MIN(lead->count, count);
    lead->is_closed = true;
}

static inline D2sLaneTest lead_fits(const D2sSplLead *lead, const char *start, uint32_t place)
{
    uint8_t first = lead->places[place].first, last = lead->places[place].last;
    return d2s_lanes_load(start + place) - first <= (uint8_t)(last - first);
}

/* Whether the text has just these places. */
static inline bool lead_is_all_of(const D2sSplLead *lead, D2sStr text)
{
    if (text.len != lead->count || !d2s_str_is_ascii(text))
        return false;
    bool fits = true;
#pragma GCC unroll 4
    for (size_t i = 0; i < text.len; i++)
        fits &= lead->places[i].takes[(uint8_t)text.ptr[i]];
    return fits;
}

/* Tests the first, middle and last places; there must be one.
 * Returns: an offset before which no match begins, or SIZE_MAX if none does. */
static inline size_t lead_skip(const D2sSplLead *lead, D2sStr text, size_t from)
{
    const size_t width = sizeof(D2sLanes);
    if (text.len - from < lead->count)
        return SIZE_MAX;
    size_t starts = text.len - lead->count + 1;
    if (starts < width)
        return from;
    for (size_t at = from; at < starts; at += width) {
        size_t back = at > starts - width ? at - (starts - width) : 0;
        const char *start = text.ptr + at - back;
        uint32_t fits =
            d2s_lanes_mask(lead_fits(lead, start, 0) & lead_fits(lead, start, lead->count / 2) &
                           lead_fits(lead, start, lead->count - 1)) >>
            back;
        if (fits)
            return at + (size_t)__builtin_ctz(fits);
    }
    return SIZE_MAX;
}
