#include "dsl/timeformat.h"

typedef struct {
    D2sArena *arena;
    bool for_reading;
    D2sTimeFormat *format;
    D2sBuf literal;
    uint64_t seen; /* a bit for each letter */
    const char *fault;
} Parser;

/* In the C locale. */
static const char *expansion(char directive, bool for_reading)
{
    static const struct {
        char directive;
        const char *writing, *reading;
    } composites[] = {
        {'c', "%a %b %e %H:%M:%S %Y", "%a %b %d %H:%M:%S %Y"},
        {'x', "%m/%d/%y", "%m/%d/%y"},
        {'X', "%H:%M:%S", "%H:%M:%S"},
        {'D', "%m/%d/%y"},
        {'F', "%Y-%m-%d"},
        {'T', "%H:%M:%S"},
        {'R', "%H:%M"},
        {'r', "%I:%M:%S %p"},
        {'h', "%b"},
        {'n', "\n"},
        {'t', "\t"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(composites); i++)
        if (composites[i].directive == directive)
            return for_reading ? composites[i].reading : composites[i].writing;
    return NULL;
}

static bool is_known(char directive, bool for_reading)
{
    return d2s_byte_is_among(directive, "aAbBdfGHIjmMpSuUVwWyYzZ") ||
           (!for_reading && d2s_byte_is_among(directive, "CegklPs"));
}

static void end_literal(Parser *parser)
{
    if (parser->literal.len)
        D2S_PUSH(parser->arena, &parser->format->tokens,
                 (D2sTimeToken){.text = d2s_buf_str(&parser->literal)});
    d2s_buf_clear(&parser->literal);
}

static void add_token(Parser *parser, char directive, char flag)
{
    end_literal(parser);
    const D2sTimeFormat *format = parser->format;
    if (directive == D2S_TIME_SPACE) {
        if (format->tokens.count &&
            format->tokens.items[format->tokens.count - 1].directive == D2S_TIME_SPACE)
            return;
    } else if (parser->for_reading) {
        uint64_t bit = (uint64_t)1 << (directive - 'A');
        if (parser->seen & bit)
            parser->fault = "it has the same directive twice";
        parser->seen |= bit;
    }
    D2S_PUSH(parser->arena, &parser->format->tokens, (D2sTimeToken){directive, flag});
}

static void parse(Parser *parser, D2sStr text)
{
    for (size_t at = 0; at < text.len;) {
        size_t start = at;
        char byte = text.ptr[at++], flag = '\0';
        if (parser->for_reading && d2s_byte_is_among(byte, " \t\n\v\f\r")) {
            add_token(parser, D2S_TIME_SPACE, '\0');
            continue;
        }
        if (byte != '%') {
            d2s_buf_add_byte(&parser->literal, byte);
            continue;
        }
        if (!parser->for_reading && at < text.len && d2s_byte_is_among(text.ptr[at], "-_0^"))
            flag = text.ptr[at++];
        char directive = at < text.len ? text.ptr[at++] : '\0';
        const char *expanded = expansion(directive, parser->for_reading);
        if (directive == '%')
            d2s_buf_add_byte(&parser->literal, '%');
        else if (expanded)
            parse(parser, d2s_str(expanded));
        else if (is_known(directive, parser->for_reading) && !(flag && directive == 'f'))
            add_token(parser, directive, flag);
        else if (parser->for_reading)
            parser->fault = "it has a directive that strptime does not know";
        else
            d2s_buf_add(&parser->literal, d2s_str_slice(text, start, at));
    }
}

static Parser parse_all(D2sArena *arena, D2sStr text, bool for_reading)
{
    Parser parser = {arena, for_reading, D2S_NEW(arena, D2sTimeFormat, 1), {.arena = arena}};
    parse(&parser, text);
    end_literal(&parser);
    return parser;
}

const D2sTimeFormat *d2s_time_format_for_writing(D2sArena *arena, D2sStr text)
{
    return parse_all(arena, text, false).format;
}

const D2sTimeFormat *d2s_time_format_for_reading(D2sArena *arena, D2sStr text, const char **fault)
{
    Parser parser = parse_all(arena, text, true);
    *fault = parser.fault;
    return parser.fault ? NULL : parser.format;
}
