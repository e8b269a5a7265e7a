#include "codec/json-quotes.h"

#ifdef __x86_64__

#include <array>
#include <cstdint>
#include <nmmintrin.h>

/* For each set of bytes to drop from eight, the places of those that stay. */
static constexpr auto shuffles = [] {
    std::array<uint64_t, 256> table{};
    for (unsigned dropped = 0; dropped < table.size(); dropped++)
        for (unsigned place = 8; place-- > 0;)
            if (!(dropped >> place & 1))
                table[dropped] = table[dropped] << 8 | place;
    return table;
}();

[[gnu::target("sse4.2")]] static inline char *copy_eight(char *to, __m128i bytes, uint8_t dropped)
{
    _mm_storeu_si64(to, _mm_shuffle_epi8(bytes, _mm_loadu_si64(&shuffles[dropped])));
    return to + 8 - __builtin_popcount(dropped);
}

static inline unsigned find(const char *text, char byte)
{
    __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i *>(text));
    return _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(byte)));
}

[[gnu::target("sse4.2")]] static void unescape(const char **from, const char *end,
                                               const char *limit, char **to)
{
    const char *in = *from;
    char *out = *to;
    for (; in < end && limit - in > 16; in += 16) {
        unsigned dropped = find(in, '\\');
        if (end - in < 16)
            dropped &= (1U << (end - in)) - 1;
        if (dropped & ~find(in + 1, '"'))
            break;
        out = copy_eight(out, _mm_loadu_si64(in), dropped & 0xFF);
        out = copy_eight(out, _mm_loadu_si64(in + 8), dropped >> 8);
    }
    *from = MIN(in, end);
    *to = out - (in - *from);
}

void d2s_json_unescape_quotes(const char **from, const char *end, const char *limit, char **to)
{
    if (__builtin_cpu_supports("sse4.2"))
        unescape(from, end, limit, to);
}

#else

void d2s_json_unescape_quotes(const char **, const char *, const char *, char **)
{
}

#endif
