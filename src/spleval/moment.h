/* Dates and times. A timestamp without a zone is an instant, shown in the session's zone. */
#pragma once

#include "codec/zone.h"
#include "spleval/eval.h"

#define D2S_SPL_MS_PER_DAY INT64_C(86400000)
/* About 30 million years each way, which leaves room for sums. */
#define D2S_SPL_LATEST_MS INT64_C(1000000000000000000)

struct D2sSplZone {
    const char *name;
    int32_t offset;   /* seconds east of UTC, if it has no rules */
    GTimeZone *rules; /* or NULL */
};

struct D2sSplMoment {
    int64_t ms;
    const D2sSplZone *zone;
};

const D2sSplZone *d2s_spl_session_zone(bool is_utc);
/* Returns: NULL unless `name` is a zone's name or an offset such as +08:00. */
const D2sSplZone *d2s_spl_zone_find(D2sSplRun *run, D2sStr name);

/* Where that day is kept, if it is. */
static inline D2sSplDay *recent_day(D2sSplRun *run, int64_t number)
{
    return &run->days[(uint64_t)number % D2S_SPL_RECENT_DAYS];
}

/* Of a date, its midnight in the session's zone. */
static inline D2sSplMoment moment_of(const D2sSplRun *run, const D2sSplType *type,
                                     D2sSplValue value)
{
    if (type->kind == D2S_SPL_TIMESTAMP_TZ)
        return *value.moment;
    if (type->kind == D2S_SPL_DATE)
        value.integer = value.integer * D2S_SPL_MS_PER_DAY - run->zone->offset * INT64_C(1000);
    return (D2sSplMoment){value.integer, run->zone};
}

/* What a wall clock shows, counted as if it showed UTC. */
static inline int64_t local_ms(D2sSplMoment moment)
{
    const D2sSplZone *zone = moment.zone;
    int64_t offset = zone->rules ? d2s_zone_offset(zone->rules, d2s_floor_divide(moment.ms, 1000))
                                 : zone->offset;
    return moment.ms + offset * 1000;
}

static inline D2sSplMoment moment_at_local(const D2sSplZone *zone, int64_t local)
{
    int64_t offset = zone->rules
                         ? d2s_zone_local_offset(zone->rules, d2s_floor_divide(local, 1000), false)
                         : zone->offset;
    return (D2sSplMoment){local - offset * 1000, zone};
}

static inline D2sSplValue of_moment(D2sSplRun *run, const D2sSplType *type, D2sSplMoment moment)
{
    if (type->kind == D2S_SPL_TIMESTAMP_TZ)
        return (D2sSplValue){.moment = d2s_arena_copy(&run->arena, &moment, sizeof moment)};
    return of_integer(type->kind == D2S_SPL_DATE
                          ? d2s_floor_divide(local_ms(moment), D2S_SPL_MS_PER_DAY)
                          : moment.ms);
}

/* As casts read and write them; `as_iso` puts a T between the parts, and the offset after. */
D2sSplValue d2s_spl_read_time(D2sSplRun *run, const D2sSplOp *op, const D2sSplType *type,
                              D2sStr text);
D2sStr d2s_spl_time_text(D2sSplRun *run, const D2sSplType *type, D2sSplValue value, bool as_iso);

/* Takes one to `most` digits off the front of `text`. Returns: how many. */
static inline int take_digits(D2sStr *text, int most, int64_t *number)
{
    int count = 0;
    most = (int)MIN((size_t)most, text->len);
    int64_t sum = 0;
    for (; count < most && (uint8_t)(text->ptr[count] - '0') < 10; count++)
        sum = sum * 10 + (text->ptr[count] - '0');
    *number = sum;
    *text = (D2sStr){text->ptr + count, text->len - (size_t)count};
    return count;
}

static inline bool take_byte(D2sStr *text, char byte)
{
    if (!text->len || text->ptr[0] != byte)
        return false;
    *text = (D2sStr){text->ptr + 1, text->len - 1};
    return true;
}

/* Takes the digits after a decimal point as milliseconds. */
bool d2s_spl_take_fraction(D2sStr *text, int most, int64_t *ms);
/* Takes Z, +8, +08, +0800 or +08:00. Returns: its zone, or NULL. */
const D2sSplZone *d2s_spl_take_offset(D2sSplRun *run, D2sStr *text);
