/* The regex functions. */
#include "spleval/json.h"
#include "spleval/notation.h"
#include "spleval/regex.h"
#include "spleval/shortcut.h"

BODY(read_regex)
{
    const char *reason;
    const D2sSplRegex *regex = d2s_spl_regex_find(run, text_of(args[0]), &reason);
    return regex
               ? of_notation(regex)
               : fail(run, op,
                      d2s_str_printf(&run->arena, "RE2 does not take the pattern: %s", reason).ptr);
}

/* Short texts, such as keys and levels, tend to come again. Only a constant pattern is known by
 * its op. */
BODY(regexp_like)
{
    D2sStr text = text_of(args[0]);
    if (!text.len || text.len > sizeof(D2sLanes) || op->args[1]->eval)
        return of_integer(d2s_spl_regex_finds(run, args[1].notation, text));
    D2sSplVerdict asked = {.op = op, .len = text.len};
    D2sLanes bytes = d2s_lanes_cover(text);
    memcpy(asked.bytes, &bytes, sizeof bytes);
    const uint64_t odd = 0x9E3779B97F4A7C15U;
    uint64_t hash = ((asked.bytes[0] + (uintptr_t)op) * odd + asked.bytes[1]) * odd;
    D2sSplVerdict *known = &run->verdicts[hash >> (64 - D2S_SPL_VERDICT_BITS)];
    if (known->bytes[0] != asked.bytes[0] || known->bytes[1] != asked.bytes[1] || known->op != op ||
        known->len != asked.len) {
        asked.matches = d2s_spl_regex_finds(run, args[1].notation, text);
        *known = asked;
    }
    return of_integer(known->matches);
}

static D2sSplValue fail_group(D2sSplRun *run, const D2sSplOp *op)
{
    return fail(run, op, "the pattern has no such group");
}

static D2sSplValue group_value(const D2sSplSearch *search, uint64_t group)
{
    D2sStr text = found_group(search, group);
    return text.ptr ? of_text(text) : D2S_SPL_NULL;
}

static inline D2sSplValue extract(D2sSplRun *run, const D2sSplOp *op, const D2sSplValue *args,
                                  bool all)
{
    uint64_t group = op->count == 3 ? (uint64_t)args[2].integer : 0;
    if (group > d2s_spl_regex_group_count(args[1].notation))
        return fail_group(run, op);
    D2sSplSearch search;
    d2s_spl_search_start(&search, run, args[1].notation, text_of(args[0]), group + 1);
    if (!all)
        return d2s_spl_search_next(&search) ? group_value(&search, group) : D2S_SPL_NULL;
    D2S_LIST(D2sSplValue) found = {new_items(run, 16), 0, 16};
    while (d2s_spl_search_next(&search) && spend(run, 0))
        D2S_PUSH(&run->arena, &found, group_value(&search, group));
    return of_items(found.items, found.count);
}

BODY(regexp_extract)
{
    return extract(run, op, args, false);
}

G_NO_INLINE static D2sSplValue extract_from_text_of(D2sSplRun *run, const D2sSplOp *op,
                                                    const D2sSplValue *args)
{
    D2sSplValue formatted[] = {of_text(d2s_spl_json_text(run, args[0].json)), args[1]};
    return d2s_spl_fn_regexp_extract(run, op, formatted);
}

BODY(regexp_extract_from_json)
{
    return d2s_spl_regex_rules_out(run, args[1].notation, args[0].json)
               ? D2S_SPL_NULL
               : extract_from_text_of(run, op, args);
}

BODY(regexp_extract_all)
{
    return extract(run, op, args, true);
}

typedef struct {
    D2sStr text;
    int group;      /* or -1 for `text` */
    int next_digit; /* after $1, or -1: it is part of the number if the pattern has that group */
} Piece;

typedef struct {
    D2S_LIST(Piece) pieces;
    size_t len;     /* as it was written */
    int last_group; /* leaving out those digits */
    bool has_long_number;
} Replacement;

static int digit_at(D2sStr text, size_t at)
{
    return at < text.len ? g_ascii_digit_value(text.ptr[at]) : -1;
}

BODY(read_replacement)
{
    D2sStr text = text_of(args[0]);
    Replacement *replacement = D2S_NEW(&run->arena, Replacement, 1);
    replacement->len = text.len;
    for (size_t at = 0, end; at < text.len; at = end) {
        char mark = text.ptr[at];
        Piece piece = {.group = -1, .next_digit = -1};
        if (mark == '\\' || mark == '$') {
            piece.group = digit_at(text, ++at);
            if (at == text.len || (mark == '$' && piece.group < 0))
                return fail_on(run, op, "in a replacement, write \\$ for $ and \\\\ for \\", text);
        }
        end = at + 1;
        if (mark == '$') {
            piece.next_digit = digit_at(text, end);
            end += piece.next_digit >= 0;
            at++;
        }
        while (piece.group < 0 && end < text.len && text.ptr[end] != '\\' && text.ptr[end] != '$')
            end++;
        piece.text = d2s_str_slice(text, at, end);
        replacement->last_group = MAX(replacement->last_group, piece.group);
        replacement->has_long_number |= piece.next_digit >= 0;
        D2S_PUSH(&run->arena, &replacement->pieces, piece);
    }
    return of_notation(replacement);
}

static inline char *add(char *end, D2sStr text)
{
    d2s_lanes_copy(end, text);
    return end + text.len;
}

/* Returns: the new end of the text, which must have room. */
static char *expand(char *end, const Replacement *replacement, const D2sSplSearch *search)
{
    const Piece *piece = replacement->pieces.items;
    for (uint32_t left = replacement->pieces.count; left; left--, piece++) {
        D2sStr text = piece->text;
        if (G_UNLIKELY(piece->next_digit >= 0)) {
            uint32_t longer = (uint32_t)(piece->group * 10 + piece->next_digit);
            if (longer < search->groups)
                text = found_group(search, longer);
            else
                end = add(end, found_group(search, (uint32_t)piece->group));
        } else if (piece->group >= 0) {
            text = found_group(search, (uint32_t)piece->group);
        }
        end = add(end, text);
    }
    return end;
}

BODY(regexp_replace)
{
    static const Replacement nothing;
    const Replacement *replacement = op->count == 3 ? args[2].notation : &nothing;
    D2sStr text = text_of(args[0]);
    uint32_t have = d2s_spl_regex_group_count(args[1].notation);
    uint32_t needed = (uint32_t)replacement->last_group;
    D2sSplSearch search;
    d2s_spl_search_start(&search, run, args[1].notation, text,
                         1 + (replacement->has_long_number ? have : MIN(needed, have)));
    if (!d2s_spl_search_next(&search))
        return args[0];
    if (needed > have)
        return fail_group(run, op);
    D2sBuf out = d2s_buf_sized(&run->arena, 2 * text.len + 128);
    size_t copied = 0;
    do {
        size_t start = search.bounds[0],
               most = replacement->pieces.count * (search.bounds[1] - start);
        if (!text_fits(run, out.len + most))
            return fail_limit(run, op);
        char *end = d2s_buf_reserve(&out, start - copied + most + replacement->len);
        end = add(end, d2s_str_slice(text, copied, start));
        out.len = (size_t)(expand(end, replacement, &search) - out.ptr);
        copied = search.bounds[1];
    } while (d2s_spl_search_next(&search));
    d2s_lanes_add(&out, d2s_str_slice(text, copied, text.len));
    return of_buf(&out);
}
