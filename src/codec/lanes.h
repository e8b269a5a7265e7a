/* Sixteen bytes at a time, in the compiler's portable vectors. */
#pragma once

#include "base/str.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

typedef uint8_t D2sLanes __attribute__((vector_size(16)));
typedef int8_t D2sLaneTest __attribute__((vector_size(16))); /* what a comparison gives */

static inline D2sLanes d2s_lanes_load(const char *from)
{
    D2sLanes lanes;
    memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

/* Returns: bit i for each lane i that passed. */
static inline uint32_t d2s_lanes_mask(D2sLaneTest test)
{
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8((__m128i)test);
#else
    const uint64_t low_bits = 0x0101010101010101, gather = 0x0102040810204080;
    uint64_t halves[2];
    memcpy(halves, &test, sizeof halves);
    return (uint32_t)((GUINT64_FROM_LE(halves[0]) & low_bits) * gather >> 56 |
                      (GUINT64_FROM_LE(halves[1]) & low_bits) * gather >> 56 << 8);
#endif
}

static inline bool d2s_lanes_any(D2sLaneTest test)
{
    return d2s_lanes_mask(test);
}

/* Returns: the first lane that passed. There must be one. */
static inline size_t d2s_lanes_first(D2sLaneTest test)
{
    return (size_t)__builtin_ctz(d2s_lanes_mask(test));
}

/* Returns: the offset of the first of those bytes from `at` on, or the text's length. */
static inline size_t d2s_lanes_find(D2sStr text, size_t at, char a, char b, char c)
{
    for (; at + sizeof(D2sLanes) <= text.len; at += sizeof(D2sLanes)) {
        D2sLanes lanes = d2s_lanes_load(text.ptr + at);
        D2sLaneTest test = (lanes == (uint8_t)a) | (lanes == (uint8_t)b) | (lanes == (uint8_t)c);
        if (d2s_lanes_any(test))
            return at + d2s_lanes_first(test);
    }
    while (at < text.len && text.ptr[at] != a && text.ptr[at] != b && text.ptr[at] != c)
        at++;
    return MIN(at, text.len);
}
