#include "codec/zone.h"

/* The arithmetic counts years from March, so that the leap day comes last, in eras of 400 years. */
enum {
    DAYS_PER_ERA = 146097,
    DAYS_BEFORE_1970 = 719468, /* from 0000-03-01 */
    LONGEST_ZONE_NAME = 64,
    IRISH_ERROR = 2 * 3600,
    KEPT_SPANS = 8,
};

int d2s_civil_month_length(int64_t year, int month)
{
    static const uint8_t lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return lengths[month - 1] + (month == 2 && year % 4 == 0 && (year % 100 || year % 400 == 0));
}

bool d2s_civil_is_valid(const D2sCivil *civil)
{
    return civil->month >= 1 && civil->month <= 12 && civil->day >= 1 &&
           civil->day <= d2s_civil_month_length(civil->year, civil->month) &&
           (unsigned)civil->hour < 24 && (unsigned)civil->minute < 60 &&
           (unsigned)civil->second < 60;
}

int64_t d2s_civil_days(int64_t year, int month, int day)
{
    year -= month <= 2;
    int64_t era = d2s_floor_divide(year, 400);
    int year_of_era = (int)(year - era * 400);
    int day_of_year = (153 * (month + (month > 2 ? -3 : 9)) + 2) / 5 + day - 1;
    return era * DAYS_PER_ERA + year_of_era * 365 + year_of_era / 4 - year_of_era / 100 +
           day_of_year - DAYS_BEFORE_1970;
}

int64_t d2s_civil_to_seconds(const D2sCivil *civil)
{
    return d2s_civil_days(civil->year, civil->month, civil->day) * D2S_SECONDS_PER_DAY +
           civil->hour * 3600 + civil->minute * 60 + civil->second;
}

/* Neri and Schneider's method. Moving the time on by whole eras keeps every division unsigned. */
D2sCivil d2s_civil_from_seconds(int64_t seconds)
{
    const uint64_t eras = UINT64_C(1) << 29;
    uint64_t moved =
        (uint64_t)seconds + (eras * DAYS_PER_ERA + DAYS_BEFORE_1970) * D2S_SECONDS_PER_DAY;
    uint32_t time = moved % D2S_SECONDS_PER_DAY;
    uint64_t quarter_days = 4 * (moved / D2S_SECONDS_PER_DAY) + 3;
    uint64_t scaled_years = (quarter_days % DAYS_PER_ERA | 3) * 2939745;
    uint32_t day_of_year = (uint32_t)scaled_years / (2939745 * 4);
    uint32_t scaled_months = 2141 * day_of_year + 197913;
    bool is_next_year = day_of_year >= 306;
    return (D2sCivil){
        (int64_t)(100 * (quarter_days / DAYS_PER_ERA) + (scaled_years >> 32) - 400 * eras) +
            is_next_year,
        (int)(scaled_months >> 16) - 12 * is_next_year,
        (int)((scaled_months & 0xFFFF) / 2141 + 1),
        (int)(time / 3600),
        (int)(time / 60 % 60),
        (int)(time % 60)};
}

int d2s_civil_weekday(int64_t days)
{
    return (int)d2s_floor_modulo(days + 3, 7) + 1;
}

int d2s_civil_iso_week(int64_t days, int64_t *year)
{
    int64_t thursday = days + 4 - d2s_civil_weekday(days);
    *year = d2s_civil_from_seconds(thursday * D2S_SECONDS_PER_DAY).year;
    return (int)((thursday - d2s_civil_days(*year, 1, 1)) / 7) + 1;
}

const char *d2s_civil_month_name(int month)
{
    static const char names[][10] = {"January",   "February", "March",    "April",
                                     "May",       "June",     "July",     "August",
                                     "September", "October",  "November", "December"};
    return names[month - 1];
}

const char *d2s_civil_weekday_name(int weekday)
{
    static const char names[][10] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                     "Friday", "Saturday", "Sunday"};
    return names[weekday - 1];
}

/* Every zone starts with a capital, which "localtime" and the database's other files do not. */
static bool is_zone_name(D2sStr name)
{
    if (!name.len || name.len > LONGEST_ZONE_NAME || !g_ascii_isupper(name.ptr[0]))
        return false;
    for (size_t i = 0; i < name.len; i++)
        if (!g_ascii_isalnum(name.ptr[i]) && !(name.ptr[i] && strchr("/_+-", name.ptr[i])))
            return false;
    return true;
}

GTimeZone *d2s_zone_new(D2sStr name)
{
    if (!is_zone_name(name))
        return NULL;
    /* As a path, since GLib would read a name such as "UTC+8" as a POSIX rule, west of UTC. */
    g_autofree char *path = g_strdup_printf("/usr/share/zoneinfo/%.*s", D2S_STR_ARG(name));
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_time_zone_new_identifier(path) : NULL;
}

/* Two instants of one of a zone's intervals, which therefore has all between them too. */
typedef struct {
    GTimeZone *zone; /* owned, so that no other gets its address */
    int interval;
    int64_t first, last;
} Span;

typedef struct {
    Span spans[KEPT_SPANS];
    unsigned oldest;
} Recent;

static void free_recent(gpointer data)
{
    Recent *recent = data;
    for (int i = 0; i < KEPT_SPANS; i++)
        g_clear_pointer(&recent->spans[i].zone, g_time_zone_unref);
    g_free(recent);
}

static void remember(Recent *recent, GTimeZone *zone, int interval, int64_t utc_seconds)
{
    for (Span *span = recent->spans; span < recent->spans + KEPT_SPANS; span++)
        if (span->zone == zone && span->interval == interval) {
            span->first = MIN(span->first, utc_seconds);
            span->last = MAX(span->last, utc_seconds);
            return;
        }
    Span *span = &recent->spans[recent->oldest++ % KEPT_SPANS];
    g_clear_pointer(&span->zone, g_time_zone_unref);
    *span = (Span){g_time_zone_ref(zone), interval, utc_seconds, utc_seconds};
}

/* GLib tries each of a zone's hundreds of intervals in turn, so a thread keeps those it met last.
 */
static int find_interval(GTimeZone *zone, int64_t utc_seconds)
{
    static GPrivate key = G_PRIVATE_INIT(free_recent);
    Recent *recent = g_private_get(&key);
    if (!recent)
        g_private_set(&key, recent = g_new0(Recent, 1));
    for (const Span *span = recent->spans; span < recent->spans + KEPT_SPANS; span++)
        if (span->zone == zone && span->first <= utc_seconds && utc_seconds <= span->last)
            return span->interval;
    int interval = g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, utc_seconds);
    remember(recent, zone, interval, utc_seconds);
    return interval;
}

/* After 2037 a zone's file gives a rule. In Ireland's, GLib takes winter's offset of 0 for a
 * missing one, which puts GMT two hours ahead and ends it that much early. */
static bool is_misread(GTimeZone *zone, int interval)
{
    return g_time_zone_get_offset(zone, interval) == IRISH_ERROR &&
           strcmp(g_time_zone_get_abbreviation(zone, interval), "GMT") == 0;
}

static int interval_at(GTimeZone *zone, int64_t utc_seconds)
{
    const int64_t era = (int64_t)DAYS_PER_ERA * D2S_SECONDS_PER_DAY;
    if (G_UNLIKELY(utc_seconds > INT32_MAX)) {
        /* GLib follows a rule only until 2999, and the calendar repeats with each era. */
        if (utc_seconds >= 2 * era)
            utc_seconds = era + utc_seconds % era;
        int earlier = find_interval(zone, utc_seconds - IRISH_ERROR);
        if (is_misread(zone, earlier))
            return earlier;
    }
    return find_interval(zone, utc_seconds);
}

int32_t d2s_zone_offset(GTimeZone *zone, int64_t utc_seconds)
{
    int interval = interval_at(zone, utc_seconds);
    return utc_seconds > INT32_MAX && is_misread(zone, interval)
               ? 0
               : g_time_zone_get_offset(zone, interval);
}

const char *d2s_zone_abbreviation(GTimeZone *zone, int64_t utc_seconds)
{
    return g_time_zone_get_abbreviation(zone, interval_at(zone, utc_seconds));
}

int32_t d2s_zone_local_offset(GTimeZone *zone, int64_t local_seconds, bool after_change)
{
    int32_t before = d2s_zone_offset(zone, local_seconds - D2S_SECONDS_PER_DAY);
    int32_t after = d2s_zone_offset(zone, local_seconds + D2S_SECONDS_PER_DAY);
    if (before == after)
        return before;
    bool before_fits = d2s_zone_offset(zone, local_seconds - before) == before;
    bool after_fits = d2s_zone_offset(zone, local_seconds - after) == after;
    return (before_fits == after_fits ? after_change : after_fits) ? after : before;
}
