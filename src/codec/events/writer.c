/* An event as a line of JSON Lines. */
#include "codec/events.h"
#include "codec/json-plain.h"
#include "codec/json.h"

/* Each member is followed by a comma. */
static void write_members(D2sBuf *out, const D2sField *field, const D2sField *end)
{
    while (field < end) {
        if (!field->json.len) {
            size_t size = field->name.len + field->value.len + D2S_JSON_MEMBER_MARKS;
            if (d2s_json_copy_member(d2s_buf_reserve(out, size), field->name, field->value))
                out->len += size;
            else
                d2s_json_write_member(out, field->name, field->value);
            field++;
            continue;
        }
        /* Neighbours in the input go in one copy. */
        const char *start = field->json.ptr;
        uintptr_t next = (uintptr_t)start;
        for (; field < end && (uintptr_t)field->json.ptr == next && field->json.len; field++)
            next += field->json.len + 1;
        size_t size = next - (uintptr_t)start;
        *(char *)mempcpy(d2s_buf_reserve(out, size), start, size - 1) = ',';
        out->len += size;
    }
}

void d2s_event_write(D2sBuf *out, const D2sEvent *event, D2sStr sink)
{
    const D2sField *replaced = sink.len ? d2s_event_find(event, D2S_STR(D2S_FIELD_SINK)) : NULL;
    const D2sField *end = event->count ? event->fields + event->count : event->fields;
    d2s_buf_add_byte(out, '{');
    write_members(out, event->fields, replaced ?: end);
    if (replaced)
        write_members(out, replaced + 1, end);
    if (sink.len)
        d2s_json_write_member(out, D2S_STR(D2S_FIELD_SINK), sink);
    out->len -= out->ptr[out->len - 1] == ',';
    d2s_buf_add(out, D2S_STR("}\n"));
}
