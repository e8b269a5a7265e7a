/* Writes a time in a format. */
#include "spleval/time-format.h"

typedef struct {
    D2sSplMoment moment;
    int64_t local, days;
    int64_t numbers[D2S_SPL_SECOND + 1]; /* by part, for the PLAIN_PARTS */
} Time;

enum {
    PLAIN_PARTS = 1 << D2S_SPL_YEAR | 1 << D2S_SPL_MONTH | 1 << D2S_SPL_DAY | 1 << D2S_SPL_HOUR |
                  1 << D2S_SPL_MINUTE | 1 << D2S_SPL_SECOND
};

static inline char *write_pair(char *out, size_t number)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324"
                                "25262728293031323334353637383940414243444546474849"
                                "50515253545556575859606162636465666768697071727374"
                                "75767778798081828384858687888990919293949596979899";
    return mempcpy(out, &pairs[2 * number], 2);
}

static inline char *write_number(char *out, int64_t number, int width)
{
    if (width == 2 && (uint64_t)number < 100)
        return write_pair(out, (uint32_t)number);
    if (width == 4 && (uint64_t)number < 10000)
        return write_pair(write_pair(out, (uint32_t)number / 100), (uint32_t)number % 100);
    if (number < 0)
        *out++ = '-';
    uint32_t rest = (uint32_t)ABS(number);
    int count = 1;
    for (uint32_t bound = 10; rest >= bound; bound *= 10)
        count++;
    count = MAX(count, width);
    for (int i = count; i-- > 0; rest /= 10)
        out[i] = (char)('0' + rest % 10);
    return out + count;
}

static char *write_name(char *out, const char *name, int width)
{
    return width > 3 ? stpcpy(out, name) : mempcpy(out, name, 3);
}

static char *write_offset(char *out, const Time *time, bool with_colon)
{
    int64_t minutes = (time->local - time->moment.ms) / 60000;
    *out++ = minutes < 0 ? '-' : '+';
    out = write_number(out, ABS(minutes / 60), 2);
    if (with_colon)
        *out++ = ':';
    return write_number(out, ABS(minutes % 60), 2);
}

G_NO_INLINE static char *write_part(char *out, D2sSplTimeItem item, const Time *time)
{
    const D2sSplZone *zone = time->moment.zone;
    int64_t year = time->numbers[D2S_SPL_YEAR], hour = time->numbers[D2S_SPL_HOUR];
    int64_t number = 0, unused;
    switch ((D2sSplTimePart)item.part) {
    case D2S_SPL_YEAR:
    case D2S_SPL_MONTH:
    case D2S_SPL_DAY:
    case D2S_SPL_HOUR:
    case D2S_SPL_MINUTE:
    case D2S_SPL_SECOND:
        g_assert_not_reached();
    case D2S_SPL_SHORT_YEAR:
        number = ABS(year) % 100;
        break;
    case D2S_SPL_WEEK_YEAR:
        d2s_civil_iso_week(time->days, &number);
        number = item.width == 2 ? ABS(number) % 100 : number;
        break;
    case D2S_SPL_WEEK:
        number = d2s_civil_iso_week(time->days, &unused);
        break;
    case D2S_SPL_DAY_OF_YEAR:
        number = time->days - d2s_civil_days(year, 1, 0);
        break;
    case D2S_SPL_WEEKDAY:
        number = d2s_civil_weekday(time->days);
        break;
    case D2S_SPL_HOUR_1_TO_24:
        number = (hour + 23) % 24 + 1;
        break;
    case D2S_SPL_HOUR_0_TO_11:
        number = hour % 12;
        break;
    case D2S_SPL_HOUR_1_TO_12:
        number = (hour + 11) % 12 + 1;
        break;
    case D2S_SPL_FRACTION:
        write_number(memset(out, '0', item.width), d2s_floor_modulo(time->local, 1000), 3);
        return out + item.width;
    case D2S_SPL_HALF_DAY:
        return mempcpy(out, hour < 12 ? "AM" : "PM", 2);
    case D2S_SPL_MONTH_NAME:
        return write_name(out, d2s_civil_month_name((int)time->numbers[D2S_SPL_MONTH]), item.width);
    case D2S_SPL_WEEKDAY_NAME:
        return write_name(out, d2s_civil_weekday_name(d2s_civil_weekday(time->days)), item.width);
    case D2S_SPL_OFFSET:
        return write_offset(out, time, item.width == 2);
    case D2S_SPL_ZONE_NAME:
        return stpcpy(out, zone->name);
    case D2S_SPL_ZONE_ABBREVIATION:
        return stpcpy(out, zone->rules ? d2s_zone_abbreviation(zone->rules, time->moment.ms / 1000)
                                       : zone->name);
    case D2S_SPL_NO_PART:
        return out;
    }
    return write_number(out, number, item.width);
}

static void break_down(D2sSplRun *run, D2sSplMoment moment, Time *time)
{
    time->moment = moment;
    time->local = local_ms(moment);
    time->days = d2s_floor_divide(time->local, D2S_SPL_MS_PER_DAY);
    D2sSplDay *day = recent_day(run, time->days);
    if (day->number != time->days || !day->month) {
        D2sCivil civil = d2s_civil_from_seconds(time->days * D2S_SECONDS_PER_DAY);
        *day = (D2sSplDay){time->days, civil.year, civil.month, civil.day};
    }
    uint32_t seconds = (uint32_t)(time->local - time->days * D2S_SPL_MS_PER_DAY) / 1000;
    time->numbers[D2S_SPL_YEAR] = day->year;
    time->numbers[D2S_SPL_MONTH] = day->month;
    time->numbers[D2S_SPL_DAY] = day->day;
    time->numbers[D2S_SPL_HOUR] = seconds / 3600;
    time->numbers[D2S_SPL_MINUTE] = seconds / 60 % 60;
    time->numbers[D2S_SPL_SECOND] = seconds % 60;
}

static D2sSplValue write_time(D2sSplRun *run, const D2sSplOp *op, D2sSplMoment moment,
                              const D2sSplTimeFormat *format)
{
    if (!text_fits(run, format->longest))
        return fail_limit(run, op);
    Time time;
    break_down(run, moment, &time);
    char *start = d2s_arena_alloc(&run->arena, format->longest + 1), *out = start;
    const D2sSplTimeItem *item = format->items.items;
    for (uint32_t left = format->items.count; left; left--, item++) {
        out = PLAIN_PARTS >> item->part & 1
                  ? write_number(out, time.numbers[item->part], item->width)
                  : write_part(out, *item, &time);
        *out = item->byte;
        out += item->has_byte;
    }
    return of_text((D2sStr){start, (size_t)(out - start)});
}

BODY(date_format)
{
    return write_time(run, op, moment_of(run, op->args[0]->type, args[0]), args[1].notation);
}

BODY(format_seconds)
{
    int64_t seconds = args[0].integer;
    if (seconds < -D2S_SPL_LATEST_MS / 1000 || seconds > D2S_SPL_LATEST_MS / 1000)
        return fail(run, op, "the time is out of range");
    return write_time(run, op, (D2sSplMoment){seconds * 1000, run->zone}, args[1].notation);
}
