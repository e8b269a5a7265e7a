/* The regex functions. */
#include "spleval/notation.h"
#include "spleval/regex.h"

BODY(read_regex)
{
    const char *reason;
    const D2sSplRegex *regex = d2s_spl_regex_find(run, text_of(args[0]), &reason);
    return regex
               ? of_notation(regex)
               : fail(run, op,
                      d2s_str_printf(&run->arena, "RE2 does not take the pattern: %s", reason).ptr);
}

BODY(regexp_like)
{
    D2sSplSearch search;
    d2s_spl_search_start(&search, run, args[1].notation, text_of(args[0]), 0);
    return of_integer(d2s_spl_search_next(&search));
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

static void expand(D2sBuf *out, const Replacement *replacement, const D2sSplSearch *search)
{
    const Piece *piece = replacement->pieces.items;
    for (uint32_t left = replacement->pieces.count; left; left--, piece++) {
        D2sStr text = piece->text;
        if (piece->next_digit >= 0) {
            uint32_t longer = (uint32_t)(piece->group * 10 + piece->next_digit);
            if (longer < search->groups)
                text = found_group(search, longer);
            else
                d2s_buf_add(out, found_group(search, (uint32_t)piece->group));
        } else if (piece->group >= 0) {
            text = found_group(search, (uint32_t)piece->group);
        }
        d2s_buf_add(out, text);
    }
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
    D2sBuf out = d2s_buf_sized(&run->arena, text.len + 128);
    size_t copied = 0;
    do {
        if (!text_fits(run,
                       out.len + replacement->pieces.count * (search.bounds[1] - search.bounds[0])))
            return fail_limit(run, op);
        d2s_buf_add(&out, d2s_str_slice(text, copied, search.bounds[0]));
        expand(&out, replacement, &search);
        copied = search.bounds[1];
    } while (d2s_spl_search_next(&search));
    d2s_buf_add(&out, d2s_str_slice(text, copied, text.len));
    return of_buf(&out);
}
