/* Builds the trees of grammars/search.y. */
#include "gen/search.lex.h"

#include <math.h>

void d2s_search_fail(D2sSearchParser *parser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(message, -1);
    if (!parser->error)
        parser->error = d2s_str_copy(parser->arena, d2s_str(valid)).ptr;
}

static D2sSearch *new_query(D2sSearchParser *parser, D2sSearchKind kind)
{
    D2sSearch *query = D2S_NEW(parser->arena, D2sSearch, 1);
    query->kind = kind;
    return query;
}

D2sSearch *d2s_search_join(D2sSearchParser *parser, D2sSearchKind kind, D2sSearch *left,
                           D2sSearch *right)
{
    D2sSearch *query = left;
    if (left->kind != kind || left->bracketed) {
        query = new_query(parser, kind);
        D2S_PUSH(parser->arena, &query->items, left);
    }
    D2S_PUSH(parser->arena, &query->items, right);
    return query;
}

D2sSearch *d2s_search_not(D2sSearchParser *parser, D2sSearch *query)
{
    if (query->kind == D2S_SEARCH_NOT)
        return query->items.items[0];
    D2sSearch *negation = new_query(parser, D2S_SEARCH_NOT);
    D2S_PUSH(parser->arena, &negation->items, query);
    return negation;
}

static void add_wildcard(D2sArena *arena, D2sGlob *glob, D2sGlobKind kind)
{
    if (kind != D2S_GLOB_RUN || !glob->count || glob->items[glob->count - 1].kind != kind)
        D2S_PUSH(arena, glob, {kind});
}

/* Whether `text[at]` is a backslash that only makes the next character literal. Before a letter,
 * as in a Windows path, it stands for itself. */
static bool is_escape(D2sSearchWord word, size_t at)
{
    if (word.text.ptr[at] != '\\')
        return false;
    char next = word.text.ptr[at + 1];
    return word.quoted ? next && strchr("*?\"\\", next) : g_ascii_ispunct(next) || next == ' ';
}

D2sSearch *d2s_search_text(D2sSearchParser *parser, D2sSearchWord value, bool whole)
{
    D2sArena *arena = parser->arena;
    D2sSearch *query = new_query(parser, D2S_SEARCH_TEXT);
    D2sBuf plain = {.arena = arena};
    if (!whole)
        add_wildcard(arena, &query->glob, D2S_GLOB_RUN);
    for (size_t at = 0; at <= value.text.len; at++) {
        if (at < value.text.len && value.text.ptr[at] != '*' && value.text.ptr[at] != '?') {
            at += is_escape(value, at);
            d2s_buf_add_byte(&plain, value.text.ptr[at]);
            continue;
        }
        if (plain.len)
            D2S_PUSH(arena, &query->glob, {D2S_GLOB_TEXT, d2s_buf_str(&plain)});
        plain = (D2sBuf){.arena = arena};
        if (at < value.text.len)
            add_wildcard(arena, &query->glob,
                         value.text.ptr[at] == '*' ? D2S_GLOB_RUN : D2S_GLOB_ONE);
    }
    if (!whole)
        add_wildcard(arena, &query->glob, D2S_GLOB_RUN);
    return query;
}

D2sSearch *d2s_search_regex(D2sSearchParser *parser, D2sSearchWord value)
{
    D2sSearch *query = new_query(parser, D2S_SEARCH_REGEX);
    const char *error;
    query->regex = d2s_regex_parse(parser->arena, d2s_str_copy(parser->arena, value.text), &error);
    if (!query->regex)
        d2s_search_fail(parser, "a regex with %s", error);
    return query;
}

static D2sSearchBound read_bound(D2sSearchParser *parser, const D2sSearchWord *word, bool strict,
                                 bool may_be_open)
{
    if (!word || (may_be_open && d2s_str_is(word->text, "*")))
        return (D2sSearchBound){0};
    D2sStr text = d2s_str_copy(parser->arena, word->text);
    char *end;
    double value = g_ascii_strtod(text.ptr, &end);
    if (!text.len || strspn(text.ptr, "0123456789+-.eE") < text.len || *end || !isfinite(value))
        d2s_search_fail(parser, "\"%s\" where a number belongs (text is compared with ==)",
                        text.ptr);
    return (D2sSearchBound){true, strict, value};
}

D2sSearch *d2s_search_range(D2sSearchParser *parser, const D2sSearchWord *low,
                            const D2sSearchWord *high, bool strict)
{
    D2sSearch *query = new_query(parser, D2S_SEARCH_NUMBER);
    bool is_range = low && high && low != high;
    query->low = read_bound(parser, low, strict, is_range);
    query->high = read_bound(parser, high, strict, is_range);
    return query;
}

static void give_field(D2sSearch *query, D2sStr field)
{
    if (!query->items.count && !query->field.len)
        query->field = field;
    for (uint32_t i = 0; i < query->items.count; i++)
        give_field(query->items.items[i], field);
}

D2sSearch *d2s_search_on(D2sSearchParser *parser, D2sSearchWord field, D2sSearch *query)
{
    if (field.quoted)
        d2s_search_fail(parser, "a field name in quotes: escape its marks with \\ instead");
    D2sBuf name = {.arena = parser->arena};
    for (size_t at = 0; at < field.text.len; at++) {
        at += is_escape(field, at);
        d2s_buf_add_byte(&name, field.text.ptr[at]);
    }
    give_field(query, d2s_buf_str(&name));
    return query;
}

const D2sSearch *d2s_search_parse(D2sArena *arena, D2sStr query, const char **error)
{
    D2sSearchParser parser = {arena};
    d2s_search_yylex_init_extra(&parser, &parser.scanner);
    d2s_search_yy_scan_bytes(query.ptr, (int)query.len, parser.scanner);
    d2s_search_yyparse(&parser);
    *error = parser.error;
    return parser.error ? NULL : parser.result;
}

bool d2s_search_mixes_operators(const D2sSearch *query)
{
    for (uint32_t i = 0; i < query->items.count; i++) {
        const D2sSearch *item = query->items.items[i];
        if ((query->kind == D2S_SEARCH_OR && item->kind == D2S_SEARCH_AND && !item->bracketed) ||
            d2s_search_mixes_operators(item))
            return true;
    }
    return false;
}
