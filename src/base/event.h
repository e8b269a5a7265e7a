/* A log event: unique names with UTF-8 text values, in order. It owns none of its memory. */
#pragma once

#include "base/str.h"

#define D2S_FIELD_TIME "__time__"
#define D2S_FIELD_TIME_NS "__time_ns_part__"
#define D2S_FIELD_SINK "__sink__"
#define D2S_FIELD_PROJECT "__tag__:__sls_etl_output_project__"
#define D2S_FIELD_LOGSTORE "__tag__:__sls_etl_output_logstore__"
#define D2S_FIELD_HASH_KEY "__tag__:__sls_etl_output_hash_key__"
/* The data set that takes the events which a guarded translation cannot convert. */
#define D2S_SINK_UNCONVERTED "unconverted"

typedef struct {
    D2sStr name, value;
    /* `"name":"value"` as it stood in the input, for a writer to copy. Empty if there is no such
     * text; whoever changes the name or the value empties it. */
    D2sStr json;
} D2sField;

typedef struct {
    D2sField *fields;
    uint32_t count;
    /* NULL, unless its reader was given the D2sSlotFinder of the program that is to run on it. */
    const uint32_t *slots;
} D2sEvent;

/* Where a program keeps the field of each name. A reader asks once a name, not once an event. */
typedef struct {
    uint32_t (*find)(const void *context, D2sStr name); /* may be NULL */
    const void *context;
} D2sSlotFinder;

static inline D2sField *d2s_event_find(const D2sEvent *event, D2sStr name)
{
    for (uint32_t i = 0; i < event->count; i++)
        if (d2s_str_equal(event->fields[i].name, name))
            return &event->fields[i];
    return NULL;
}

static inline D2sEvent d2s_event_copy(D2sArena *arena, const D2sEvent *event)
{
    D2sEvent copy = {D2S_NEW(arena, D2sField, event->count), event->count};
    for (uint32_t i = 0; i < event->count; i++) {
        copy.fields[i].name = d2s_str_copy(arena, event->fields[i].name);
        copy.fields[i].value = d2s_str_copy(arena, event->fields[i].value);
    }
    return copy;
}
