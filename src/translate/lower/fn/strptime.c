/* dt_strptime. date_parse takes more than Python does, and less in other ways, so a regex first
 * checks the text's shape. Where date_parse can read the text as it stands, one group holds it all;
 * otherwise each part has a group, and the parts are put together in a format of our own. */
#include "translate/lower/fn/moment.h"

#define SPACES "[" D2S_RE2_SPACES "]+"
#define NUMBERS "YymdHIMSjf"
#define CLOCK_PARTS "YymbBdHIpMS" /* what date_parse is given */

typedef struct {
    D2sLower *lw;
    const D2sTimeToken *tokens;
    uint32_t count;
    uint32_t clock_end; /* the tokens before this one share a group; 0 if each has its own */
    D2sIr *text, *pattern;
} Reader;

/* Returns: the index of the last token with one of these directives, or -1. */
static inline int last_of(const Reader *reader, const char *directives)
{
    int place = (int)reader->count - 1;
    while (place >= 0 && !d2s_byte_is_among(reader->tokens[place].directive, directives))
        place--;
    return place;
}

static bool runs_into_digit(const Reader *reader, uint32_t place)
{
    if (!d2s_byte_is_among(reader->tokens[place].directive, NUMBERS) || place + 1 == reader->count)
        return false;
    const D2sTimeToken *next = &reader->tokens[place + 1];
    return d2s_byte_is_among(next->directive, NUMBERS) ||
           (next->text.len && g_ascii_isdigit(next->text.ptr[0]));
}

/* Where numbers run together, their ranges decide where each ends. */
static const char *directive_regex(char directive, bool needs_ranges)
{
    static const char *const regexes[128][2] = {
        ['Y'] = {"\\d{4}"},
        ['y'] = {"\\d\\d"},
        ['m'] = {"\\d\\d?", "1[0-2]|0?[1-9]"},
        ['d'] = {"[ \\d]?\\d", "3[01]|[12]\\d|[ 0]?[1-9]"},
        ['H'] = {"\\d\\d?", "2[0-3]|[01]?\\d"},
        ['I'] = {"\\d\\d?", "1[0-2]|0?[1-9]"},
        ['M'] = {"\\d\\d?", "[0-5]?\\d"},
        ['S'] = {"\\d\\d?", "6[01]|[0-5]?\\d"},
        ['j'] = {"36[0-6]|3[0-5]\\d|[12]\\d\\d|0?[1-9]\\d|0?0?[1-9]"},
        ['f'] = {"\\d{1,6}"},
        ['b'] = {"[A-Za-z]{3}"},
        ['B'] = {"(?i:january|february|march|april|may|june|july|august|september|october|"
                 "november|december)"},
        ['a'] = {"(?i:mon|tue|wed|thu|fri|sat|sun)"},
        ['A'] = {"(?i:(?:mon|tues|wednes|thurs|fri|satur|sun)day)"},
        ['p'] = {"[AaPp][Mm]"},
        ['z'] = {"Z|[+-](?:[01]\\d|2[0-3]):?[0-5]\\d"},
        ['Z'] = {"(?i:utc|gmt)"},
        [D2S_TIME_SPACE] = {SPACES},
    };
    const char *const *choices = regexes[(uint8_t)directive];
    return needs_ranges && choices[1] ? choices[1] : choices[0];
}

static void add_grouped(D2sBuf *regex, const char *opening, const char *part)
{
    d2s_buf_add_text(regex, opening ? opening : "");
    d2s_buf_add_text(regex, part);
    d2s_buf_add_text(regex, opening ? ")" : "");
}

static void add_literal(D2sLower *lw, D2sBuf *regex, D2sStr text)
{
    bool has_letter = false;
    for (size_t i = 0; i < text.len; i++)
        has_letter |= g_ascii_isalpha(text.ptr[i]);
    add_grouped(regex, has_letter ? "(?i:" : NULL,
                d2s_str_is(text, "-") ? "-" : d2s_text_escaped(lw, text));
}

static bool has_own_group(const Reader *reader, uint32_t place)
{
    return place >= reader->clock_end &&
           d2s_byte_is_among(reader->tokens[place].directive, CLOCK_PARTS "jfz");
}

static D2sIr *whole_pattern(const Reader *reader)
{
    D2sLower *lw = reader->lw;
    D2sBuf regex = {.arena = lw->arena};
    d2s_buf_add_text(&regex, reader->clock_end ? "^(" : "^");
    for (uint32_t i = 0; i < reader->count; i++) {
        const D2sTimeToken *token = &reader->tokens[i];
        const char *part = directive_regex(token->directive, !reader->clock_end);
        if (token->directive == D2S_TIME_LITERAL)
            add_literal(lw, &regex, token->text);
        else if (part)
            add_grouped(&regex, has_own_group(reader, i) ? "(" : NULL, part);
        else
            d2s_lower_refuse(lw, "Parse the year, the month and the day instead.",
                             "SPL cannot read %%%c as Python does", token->directive);
        d2s_buf_add_text(&regex, i + 1 == reader->clock_end ? ")" : "");
    }
    d2s_buf_add_byte(&regex, '$');
    return STR(d2s_buf_str(&regex));
}

static D2sIr *group_of(const Reader *reader, int place, const char *name)
{
    D2sLower *lw = reader->lw;
    int number = reader->clock_end > 0;
    for (int i = 0; i <= place; i++)
        number += has_own_group(reader, i);
    return HINT(IR(REGEXP_GROUP, reader->text, reader->pattern, INT(number)), name);
}

/* Whether a space before the day can be told from the format's own spaces. */
static bool day_padding_is_plain(const Reader *reader, uint32_t end)
{
    int day = last_of(reader, "d");
    if (day <= 0 || reader->tokens[day - 1].directive == D2S_TIME_SPACE)
        return true;
    for (uint32_t i = 1; i < end; i++)
        if (reader->tokens[i].directive == D2S_TIME_SPACE &&
            reader->tokens[i - 1].directive == D2S_TIME_LITERAL)
            return false;
    return reader->tokens[day - 1].directive == D2S_TIME_LITERAL;
}

/* Returns: how many tokens date_parse can read as they stand, or 0. */
static uint32_t plain_clock_end(const Reader *reader)
{
    uint32_t end = last_of(reader, CLOCK_PARTS) + 1;
    int years = 0, months = 0, hours = 0;
    for (uint32_t i = 0; i < reader->count; i++) {
        char directive = reader->tokens[i].directive;
        bool is_readable =
            directive == D2S_TIME_LITERAL
                ? !memchr(reader->tokens[i].text.ptr, '%', reader->tokens[i].text.len)
                : d2s_byte_is_among(directive, CLOCK_PARTS " ");
        if (runs_into_digit(reader, i) || (i < end && !is_readable) || directive == 'j')
            return 0;
        years += d2s_byte_is_among(directive, "Yy");
        months += d2s_byte_is_among(directive, "mbB");
        hours += d2s_byte_is_among(directive, "HI");
    }
    bool half_is_used = last_of(reader, "p") < 0 || last_of(reader, "I") >= 0;
    return years == 1 && months <= 1 && hours <= 1 && half_is_used &&
                   day_padding_is_plain(reader, end)
               ? end
               : 0;
}

/* The text as strftime writes it, which is quick to test and needs no tidying. */
static D2sIr *has_usual_form(const Reader *reader)
{
    D2sLower *lw = reader->lw;
    D2sBuf regex = {.arena = lw->arena};
    for (uint32_t i = 0; i < reader->count; i++) {
        char directive = reader->tokens[i].directive;
        if (directive == D2S_TIME_LITERAL)
            add_literal(lw, &regex, reader->tokens[i].text);
        else
            d2s_buf_add_text(&regex, directive == D2S_TIME_SPACE ? " "
                                     : d2s_byte_is_among(directive, "mdHIMS")
                                         ? "\\d\\d"
                                         : directive_regex(directive, false));
    }
    return IR(REGEXP_LIKE, reader->text, TEXTF("^%s$", d2s_buf_str(&regex).ptr));
}

static D2sIr *parse_plain(const Reader *reader)
{
    D2sLower *lw = reader->lw;
    D2sBuf format = {.arena = lw->arena};
    D2sIr *text = group_of(reader, -1, ""), *tidy = text;
    for (uint32_t i = 0; i < reader->clock_end; i++) {
        const D2sTimeToken *token = &reader->tokens[i];
        bool is_space = token->directive == D2S_TIME_SPACE;
        d2s_buf_add(&format, is_space           ? D2S_STR(" ")
                             : token->directive ? d2s_str(d2s_directive_for_spl(token->directive))
                                                : token->text);
        tidy = is_space ? d2s_text_replace(lw, text, SPACES, " ") : tidy;
    }
    int day = last_of(reader, "d");
    D2sStr before_day = day > 0 ? reader->tokens[day - 1].text : D2S_STR("");
    if (day >= 0 && tidy == text)
        tidy = IR(REPLACE, text, TEXT(" "), TEXT(""));
    else if (day == 0)
        tidy = IR(TRIM, tidy);
    else if (before_day.len)
        tidy = IR(REPLACE, tidy, TEXTF("%.*s ", D2S_STR_ARG(before_day)), STR(before_day));
    if (tidy != text && reader->clock_end == reader->count)
        tidy = IR(IF, has_usual_form(reader), reader->text, tidy);
    return IR(DATE_PARSE, tidy, STR(d2s_buf_str(&format)));
}

static D2sIr *parse_parts(const Reader *reader)
{
    static const struct {
        const char *directives, *name;
    } parts[] = {{"Yy", "year"}, {"mbB", "month"}, {"d", "day"},   {"HI", "hour"},
                 {"p", "half"},  {"M", "minute"},  {"S", "second"}};
    D2sLower *lw = reader->lw;
    bool has_year = last_of(reader, "Yy") >= 0, has_year_day = last_of(reader, "j") >= 0;
    D2sIr *text = TEXT(has_year ? "" : "1900"), *format = TEXT(has_year ? "" : "%Y");
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        int place = last_of(reader, parts[i].directives);
        char directive = place < 0 ? '\0' : reader->tokens[place].directive;
        if (!directive || (has_year_day && d2s_byte_is_among(directive, "mbBd")) ||
            (directive == 'p' && last_of(reader, "I") <= last_of(reader, "H")))
            continue;
        D2sIr *part = group_of(reader, place, parts[i].name), *gap = TEXT(i ? " " : "");
        text = IR(CONCAT, text, gap, directive == 'd' ? IR(TRIM, part) : part);
        format = IR(CONCAT, format, gap, TEXT(d2s_directive_for_spl(directive)));
    }
    if (d2s_ir_is_constant(text))
        text = ONLY_IF(IR(REGEXP_LIKE, reader->text, reader->pattern), text);
    return IR(DATE_PARSE, text, format);
}

static D2sMoment read_by_tokens(Reader *reader)
{
    D2sLower *lw = reader->lw;
    D2S_STATE_CONDITION(lw, RARE_CHARACTER);
    reader->clock_end = plain_clock_end(reader);
    reader->pattern = whole_pattern(reader);
    D2sIr *clock = (reader->clock_end ? parse_plain : parse_parts)(reader);
    D2sMoment moment = {d2s_clock_seconds(lw, d2s_path_require_present(lw, clock))};
    int year_day = last_of(reader, "j"), fraction = last_of(reader, "f");
    int zone = last_of(reader, "z");
    if (year_day >= 0) {
        D2sIr *day =
            d2s_path_require_present(lw, TRY_CAST(group_of(reader, year_day, "day"), BIGINT));
        moment.seconds = IR(ADD, moment.seconds,
                            IR(MULTIPLY, IR(SUBTRACT, day, INT(1)), INT(D2S_SECONDS_PER_DAY)));
    }
    if (fraction >= 0)
        moment.micros = d2s_fraction_micros(lw, group_of(reader, fraction, "fraction"));
    if (zone >= 0) {
        D2S_STATE_CONDITION(lw, ZONE_HISTORY);
        moment.offset = d2s_offset_seconds(lw, group_of(reader, zone, "zone"));
        d2s_facts_assume_present(GRAPH, moment.offset);
    }
    return moment;
}

/* With a format that each event brings, only a text that is written back alike is sure to be read
 * alike. The format must have a year, and no directive twice. */
static D2sMoment read_by_field(D2sLower *lw, D2sIr *text, D2sIr *python_format)
{
    D2sIr *format = d2s_format_for_spl(lw, python_format);
    D2sIr *clock = IR(DATE_PARSE, text, format);
    D2sBuf repeats = {.arena = lw->arena};
    d2s_buf_add_text(&repeats, "(?s)%[yjaA]");
    for (const char *directive = "YmdHIMSpbB"; *directive; directive++)
        d2s_buf_printf(&repeats, "|%%%c.*%%%c", *directive, *directive);
    D2sIr *is_sure = IR(AND, IR(EQ, IR(DATE_FORMAT, clock, format), text),
                        d2s_text_contains(lw, python_format, TEXT("%Y")),
                        UNLESS(d2s_text_matches(lw, python_format, d2s_buf_str(&repeats).ptr)));
    d2s_path_set_aside(lw, D2S_CONDITION_TEXT_SHAPE, UNLESS(is_sure));
    d2s_facts_assume_present(GRAPH, clock);
    return (D2sMoment){d2s_clock_seconds(lw, clock)};
}

LOWERING(time_by_format)
{
    D2sIr *text = TEXT_ARG("value"), *format = TEXT_ARG("fmt");
    if (format->op != D2S_IR_STRING)
        return d2s_moment_term(lw, read_by_field(lw, text, format));
    const char *fault;
    const D2sTimeFormat *parsed = d2s_time_format_for_reading(lw->arena, format->text, &fault);
    if (!parsed)
        d2s_lower_refuse(lw, "Correct the format.", "every event would raise, since %s", fault);
    Reader reader = {lw, parsed->tokens.items, parsed->tokens.count, .text = text};
    return d2s_moment_term(lw, read_by_tokens(&reader));
}
