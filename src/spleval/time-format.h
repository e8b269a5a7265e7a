/* Time formats. Presto turns MySQL's into Joda's, so both compile to one list of items. */
#pragma once

#include "spleval/moment.h"

typedef enum {
    /* Numbers. */
    D2S_SPL_YEAR,
    D2S_SPL_SHORT_YEAR,
    D2S_SPL_WEEK_YEAR,
    D2S_SPL_MONTH,
    D2S_SPL_WEEK,
    D2S_SPL_DAY_OF_YEAR,
    D2S_SPL_DAY,
    D2S_SPL_WEEKDAY,
    D2S_SPL_HOUR,
    D2S_SPL_HOUR_1_TO_24,
    D2S_SPL_HOUR_0_TO_11,
    D2S_SPL_HOUR_1_TO_12,
    D2S_SPL_MINUTE,
    D2S_SPL_SECOND,
    /* The rest. */
    D2S_SPL_FRACTION,
    D2S_SPL_HALF_DAY,
    D2S_SPL_MONTH_NAME,
    D2S_SPL_WEEKDAY_NAME,
    D2S_SPL_OFFSET,
    D2S_SPL_ZONE_NAME,
    D2S_SPL_ZONE_ABBREVIATION,
    D2S_SPL_NO_PART, /* the item is only its byte */
} D2sSplTimePart;

typedef struct {
    uint8_t part;
    uint8_t width; /* the least digits written; above 3, a name is written in full */
    uint8_t most;  /* digits read */
    bool has_byte;
    char byte; /* a literal one after the part */
} D2sSplTimeItem;

typedef struct {
    D2S_LIST(D2sSplTimeItem) items;
    size_t longest; /* of the text that it writes */
    uint32_t parts; /* a bit for each part that reading it gives a value */
    int first_year; /* of the century that two digits name */
} D2sSplTimeFormat;
