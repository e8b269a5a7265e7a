#include "dsl/format.h"

enum {
    LARGEST_NUMBER = 10 * 1000 * 1000 /* for a width, a precision or an index */
};

typedef struct {
    D2sArena *arena;
    const char *fault;
    int32_t next_index;
    bool numbered_by_hand;
} Parser;

/* Returns: -1 if there are no digits at `*at`, or they are too many. */
static int32_t read_number(D2sStr text, size_t *at)
{
    int32_t value = 0;
    size_t start = *at;
    for (; *at < text.len && g_ascii_isdigit(text.ptr[*at]); ++*at) {
        value = value * 10 + (text.ptr[*at] - '0');
        if (value > LARGEST_NUMBER)
            return -1;
    }
    return *at > start ? value : -1;
}

static int32_t as_number(D2sStr text)
{
    size_t at = 0;
    int32_t value = read_number(text, &at);
    return at == text.len ? value : -1;
}

G_ALWAYS_INLINE static inline char accept(D2sStr text, size_t *at, const char *choices)
{
    if (*at < text.len && d2s_byte_is_among(text.ptr[*at], choices))
        return text.ptr[(*at)++];
    return '\0';
}

bool d2s_format_parse_spec(D2sStr text, D2sFormatSpec *spec)
{
    *spec = (D2sFormatSpec){.precision = -1};
    size_t fill = d2s_str_char_offset(text, 1), at = fill;
    if ((spec->align = accept(text, &at, "<>=^"))) {
        spec->fill = d2s_str_slice(text, 0, fill);
    } else {
        at = 0;
        spec->align = accept(text, &at, "<>=^");
    }
    spec->sign = accept(text, &at, "+- ");
    spec->alternate = accept(text, &at, "#");
    spec->zero = !spec->fill.len && accept(text, &at, "0");
    int32_t width = read_number(text, &at);
    spec->width = MAX(width, 0);
    spec->grouping = accept(text, &at, ",_");
    if (accept(text, &at, ".") && (spec->precision = read_number(text, &at)) < 0)
        return false;
    spec->type = accept(text, &at, "bcdeEfFgGnosxX%");
    return at == text.len;
}

G_ALWAYS_INLINE static inline size_t skip_until(D2sStr text, size_t at, const char *stops)
{
    while (at < text.len && !d2s_byte_is_among(text.ptr[at], stops))
        at++;
    return at;
}

static void number_field(Parser *parser, D2sFormatPart *field)
{
    field->index = field->text.len ? as_number(field->text) : parser->next_index++;
    parser->numbered_by_hand |= field->text.len && field->index >= 0;
    if (parser->numbered_by_hand && parser->next_index)
        parser->fault = "it mixes {} with numbered fields";
}

static const D2sFormat *parse(Parser *parser, D2sStr text, bool is_nested);

/* `*at` is just past the opening brace. */
static D2sFormatPart parse_field(Parser *parser, D2sStr text, size_t *at, bool is_nested)
{
    size_t start = *at;
    *at = skip_until(text, start, ".[!:{}");
    D2sFormatPart field = {true, d2s_str_slice(text, start, *at)};
    number_field(parser, &field);
    for (char mark; (mark = accept(text, at, ".["));) {
        start = *at;
        *at = skip_until(text, start, mark == '.' ? ".[!:{}" : "]");
        D2sStr key = d2s_str_slice(text, start, *at);
        if (!key.len || (mark == '[' && !accept(text, at, "]")))
            parser->fault = "a field has an empty or unclosed index";
        D2S_PUSH(parser->arena, &field.accesses,
                 (D2sFormatAccess){key, as_number(key), mark == '.'});
    }
    if (accept(text, at, "!") && !(field.conversion = accept(text, at, "sra")))
        parser->fault = "a conversion is not !s, !r or !a";
    bool has_fields = false;
    if (accept(text, at, ":")) {
        start = *at;
        for (int depth = 0; *at < text.len && (depth || text.ptr[*at] != '}'); ++*at) {
            depth += (text.ptr[*at] == '{') - (text.ptr[*at] == '}');
            has_fields |= depth > 0;
        }
        field.spec_text = d2s_str_slice(text, start, *at);
    }
    if (!accept(text, at, "}"))
        parser->fault = "a \"{\" is not closed";
    else if (has_fields && is_nested)
        parser->fault = "its fields nest too deep";
    else if (has_fields)
        field.nested = parse(parser, field.spec_text, true);
    else
        field.spec_is_valid = d2s_format_parse_spec(field.spec_text, &field.spec);
    return field;
}

static const D2sFormat *parse(Parser *parser, D2sStr text, bool is_nested)
{
    D2sFormat *format = D2S_NEW(parser->arena, D2sFormat, 1);
    D2sBuf literal = {.arena = parser->arena};
    for (size_t at = 0; !parser->fault;) {
        size_t start = at;
        at = skip_until(text, at, "{}");
        d2s_buf_add(&literal, d2s_str_slice(text, start, at));
        char brace = accept(text, &at, "{}");
        if (brace && accept(text, &at, brace == '{' ? "{" : "}")) {
            d2s_buf_add_byte(&literal, brace);
            continue;
        }
        if (literal.len)
            D2S_PUSH(parser->arena, &format->parts, (D2sFormatPart){.text = d2s_buf_str(&literal)});
        d2s_buf_clear(&literal);
        if (!brace)
            return format;
        if (brace == '}')
            parser->fault = "a \"}\" stands alone";
        else
            D2S_PUSH(parser->arena, &format->parts, parse_field(parser, text, &at, is_nested));
    }
    return NULL;
}

const D2sFormat *d2s_format_parse(D2sArena *arena, D2sStr text, const char **fault)
{
    Parser parser = {arena};
    const D2sFormat *format = parse(&parser, text, false);
    *fault = parser.fault;
    return format;
}

static void repeat(D2sBuf *out, D2sStr fill, size_t count)
{
    while (count--)
        d2s_buf_add(out, fill);
}

void d2s_format_pad(D2sBuf *out, const D2sFormatSpec *spec, bool is_number, D2sStr lead,
                    D2sStr body)
{
    size_t used = spec->width ? lead.len + d2s_str_char_count(body) : 0;
    size_t spare = (size_t)spec->width > used ? spec->width - used : 0;
    D2sStr fill = spec->fill.len ? spec->fill : spec->zero ? D2S_STR("0") : D2S_STR(" ");
    char align = spec->align ? spec->align : !is_number ? '<' : spec->zero ? '=' : '>';
    size_t before = align == '>' ? spare : align == '^' ? spare / 2 : 0;
    repeat(out, fill, before);
    d2s_buf_add(out, lead);
    repeat(out, fill, align == '=' ? spare : 0);
    d2s_buf_add(out, body);
    repeat(out, fill, align == '=' ? 0 : spare - before);
}
