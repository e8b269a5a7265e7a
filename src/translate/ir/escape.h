/* Text inside an RE2 pattern. */
#pragma once

#include "base/buf.h"

/* Appends RE2 for just `text`; it is right inside a class as well, and has no control character. */
static inline void d2s_re2_escape(D2sBuf *out, D2sStr text)
{
    for (size_t i = 0; i < text.len; i++) {
        char byte = text.ptr[i];
        if (byte == '\t' || byte == '\n' || byte == '\r')
            d2s_buf_add_text(out, byte == '\t' ? "\\t" : byte == '\n' ? "\\n" : "\\r");
        else if (g_ascii_iscntrl(byte))
            d2s_buf_printf(out, "\\x%02x", byte);
        else if (d2s_byte_is_among(byte, "\\.+*?()|[]{}^$-"))
            d2s_buf_printf(out, "\\%c", byte);
        else
            d2s_buf_add_byte(out, byte);
    }
}
