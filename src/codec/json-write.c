/* JSON text from strings and trees. */
#include "codec/json.h"

#include "codec/json-plain.h"

static char *write_escape(char *to, uint8_t byte)
{
    static const char letters[128] = {['"'] = '"',  ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f',
                                      ['\n'] = 'n', ['\r'] = 'r',  ['\t'] = 't'};
    *to++ = '\\';
    if (letters[byte]) {
        *to++ = letters[byte];
        return to;
    }
    to = mempcpy(to, "u00", 3);
    *to++ = (char)('0' + (byte >> 4));
    *to++ = "0123456789abcdef"[byte & 15];
    return to;
}

void d2s_json_write_string(D2sBuf *out, D2sStr text)
{
    char *to = d2s_buf_reserve(out, text.len + 2);
    *to++ = '"';
    for (size_t done = 0; done < text.len;) {
        size_t plain = d2s_json_copy_plain(to, d2s_str_slice(text, done, text.len));
        to += plain;
        done += plain;
        if (done < text.len) {
            out->len = (size_t)(to - out->ptr);
            to = write_escape(d2s_buf_reserve(out, text.len - done + 6), (uint8_t)text.ptr[done]);
            done++;
        }
    }
    *to++ = '"';
    out->len = (size_t)(to - out->ptr);
}

void d2s_json_write_member(D2sBuf *out, D2sStr name, D2sStr value)
{
    size_t size = name.len + value.len + D2S_JSON_MEMBER_MARKS;
    if (d2s_json_copy_member(d2s_buf_reserve(out, size), name, value)) {
        out->len += size;
        return;
    }
    d2s_json_write_string(out, name);
    d2s_buf_add_byte(out, ':');
    d2s_json_write_string(out, value);
    d2s_buf_add_byte(out, ',');
}

void d2s_json_write(D2sBuf *out, const D2sJson *value)
{
    bool is_object = value->kind == D2S_JSON_OBJECT;
    if (value->kind == D2S_JSON_STRING) {
        d2s_json_write_string(out, value->text);
    } else if (is_object || value->kind == D2S_JSON_ARRAY) {
        d2s_buf_add_byte(out, is_object ? '{' : '[');
        for (const D2sJson *child = value->first; child; child = child->next) {
            if (is_object && child->kind == D2S_JSON_STRING) {
                d2s_json_write_member(out, child->key, child->text);
                continue;
            }
            if (is_object) {
                d2s_json_write_string(out, child->key);
                d2s_buf_add_byte(out, ':');
            }
            d2s_json_write(out, child);
            d2s_buf_add_byte(out, ',');
        }
        out->len -= value->first != NULL;
        d2s_buf_add_byte(out, is_object ? '}' : ']');
    } else {
        d2s_buf_add(out, value->text);
    }
}
