#include "spleval/time-format.h"

#include "spleval/notation.h"

enum {
    LONGEST_NUMBER_OR_NAME = 10,
    LONGEST_ZONE = 64,
    MOST_DIGITS = 18
};

static void add(D2sSplRun *run, D2sSplTimeFormat *format, D2sSplTimeItem item)
{
    D2S_PUSH(&run->arena, &format->items, item);
    format->longest +=
        item.part >= D2S_SPL_ZONE_NAME ? LONGEST_ZONE : MAX(item.width, LONGEST_NUMBER_OR_NAME);
    format->parts |= 1U << (item.part == D2S_SPL_SHORT_YEAR     ? D2S_SPL_YEAR
                            : item.part == D2S_SPL_MONTH_NAME   ? D2S_SPL_MONTH
                            : item.part == D2S_SPL_WEEKDAY_NAME ? D2S_SPL_WEEKDAY
                                                                : item.part);
}

static void add_byte(D2sSplRun *run, D2sSplTimeFormat *format, char byte)
{
    if (!format->items.count || format->items.items[format->items.count - 1].has_byte)
        D2S_PUSH(&run->arena, &format->items, (D2sSplTimeItem){D2S_SPL_NO_PART});
    D2sSplTimeItem *last = &format->items.items[format->items.count - 1];
    last->has_byte = true;
    last->byte = byte;
    format->longest++;
}

static bool add_mysql(D2sSplRun *run, D2sSplTimeFormat *format, D2sStr text)
{
    static const D2sSplTimeItem items[256] = {
        ['a'] = {D2S_SPL_WEEKDAY_NAME, 3},    ['W'] = {D2S_SPL_WEEKDAY_NAME, 4},
        ['b'] = {D2S_SPL_MONTH_NAME, 3},      ['M'] = {D2S_SPL_MONTH_NAME, 4},
        ['c'] = {D2S_SPL_MONTH, 1, 2},        ['m'] = {D2S_SPL_MONTH, 2, 2},
        ['e'] = {D2S_SPL_DAY, 1, 2},          ['d'] = {D2S_SPL_DAY, 2, 2},
        ['k'] = {D2S_SPL_HOUR, 1, 2},         ['H'] = {D2S_SPL_HOUR, 2, 2},
        ['l'] = {D2S_SPL_HOUR_1_TO_12, 1, 2}, ['h'] = {D2S_SPL_HOUR_1_TO_12, 2, 2},
        ['I'] = {D2S_SPL_HOUR_1_TO_12, 2, 2}, ['i'] = {D2S_SPL_MINUTE, 2, 2},
        ['s'] = {D2S_SPL_SECOND, 2, 2},       ['S'] = {D2S_SPL_SECOND, 2, 2},
        ['f'] = {D2S_SPL_FRACTION, 6, 9},     ['p'] = {D2S_SPL_HALF_DAY, 1},
        ['j'] = {D2S_SPL_DAY_OF_YEAR, 3, 3},  ['v'] = {D2S_SPL_WEEK, 2, 2},
        ['x'] = {D2S_SPL_WEEK_YEAR, 4, 4},    ['Y'] = {D2S_SPL_YEAR, 4, 4},
        ['y'] = {D2S_SPL_SHORT_YEAR, 2, 2}};
    for (size_t at = 0; at < text.len; at++) {
        if (text.ptr[at] != '%') {
            add_byte(run, format, text.ptr[at]);
            continue;
        }
        if (++at == text.len)
            break;
        char letter = text.ptr[at];
        if (items[(uint8_t)letter].width)
            add(run, format, items[(uint8_t)letter]);
        else if (letter == 'T' || letter == 'r')
            add_mysql(run, format, d2s_str(letter == 'T' ? "%H:%i:%s" : "%h:%i:%s %p"));
        else if (d2s_byte_is_among(letter, "DUuVwX"))
            return false;
        else
            add_byte(run, format, letter);
    }
    return true;
}

BODY(read_mysql_format)
{
    D2sSplTimeFormat *format = D2S_NEW(&run->arena, D2sSplTimeFormat, 1);
    format->first_year = 1970;
    if (!add_mysql(run, format, text_of(args[0])))
        return fail_on(run, op, "a format cannot have %D, %U, %u, %V, %w or %X", text_of(args[0]));
    return of_notation(format);
}

/* A year that another number follows directly reads only as many digits as it has letters. */
static D2sSplTimeItem joda_item(char letter, uint8_t count, char next)
{
    static const D2sSplTimeItem items[128] = {
        ['y'] = {D2S_SPL_YEAR, 1, 7},          ['Y'] = {D2S_SPL_YEAR, 1, 7},
        ['x'] = {D2S_SPL_WEEK_YEAR, 1, 7},     ['M'] = {D2S_SPL_MONTH, 1, 2},
        ['w'] = {D2S_SPL_WEEK, 1, 2},          ['D'] = {D2S_SPL_DAY_OF_YEAR, 1, 3},
        ['d'] = {D2S_SPL_DAY, 1, 2},           ['e'] = {D2S_SPL_WEEKDAY, 1, 1},
        ['H'] = {D2S_SPL_HOUR, 1, 2},          ['k'] = {D2S_SPL_HOUR_1_TO_24, 1, 2},
        ['K'] = {D2S_SPL_HOUR_0_TO_11, 1, 2},  ['h'] = {D2S_SPL_HOUR_1_TO_12, 1, 2},
        ['m'] = {D2S_SPL_MINUTE, 1, 2},        ['s'] = {D2S_SPL_SECOND, 1, 2},
        ['S'] = {D2S_SPL_FRACTION, 1, 1},      ['a'] = {D2S_SPL_HALF_DAY, 1},
        ['E'] = {D2S_SPL_WEEKDAY_NAME, 1},     ['Z'] = {D2S_SPL_OFFSET, 1},
        ['z'] = {D2S_SPL_ZONE_ABBREVIATION, 1}};
    D2sSplTimeItem item = items[(int)letter];
    bool is_year = item.part <= D2S_SPL_WEEK_YEAR;
    item.width *= count;
    item.most = MAX(item.most, count);
    if (is_year)
        item.most = count == 2 || (next && strchr("yYxMwDdeHkKhmsS", next)) ? MIN(count, 7) : 7;
    if (item.part == D2S_SPL_YEAR && count == 2)
        item.part = D2S_SPL_SHORT_YEAR;
    if (count >= 3 && (item.part == D2S_SPL_MONTH || item.part == D2S_SPL_OFFSET))
        item.part = item.part == D2S_SPL_MONTH ? D2S_SPL_MONTH_NAME : D2S_SPL_ZONE_NAME;
    return item;
}

BODY(read_joda_format)
{
    D2sStr text = text_of(args[0]);
    D2sSplTimeFormat *format = D2S_NEW(&run->arena, D2sSplTimeFormat, 1);
    /* Joda's century slides with the present; a fixed one keeps runs repeatable. */
    format->first_year = 1950;
    bool quoted = false;
    for (size_t at = 0, end; at < text.len; at = end) {
        char c = text.ptr[at];
        end = at + 1;
        if (c == '\'' && (end == text.len || text.ptr[end] != '\'')) {
            quoted = !quoted;
        } else if (quoted || !g_ascii_isalpha(c)) {
            add_byte(run, format, c);
            end += c == '\'';
        } else {
            while (end < text.len && text.ptr[end] == c && end - at < MOST_DIGITS)
                end++;
            D2sSplTimeItem item = joda_item(c, end - at, end < text.len ? text.ptr[end] : '\0');
            if (!item.width)
                return fail_on(run, op, "the format has a letter that means nothing", text);
            add(run, format, item);
        }
    }
    return of_notation(format);
}
