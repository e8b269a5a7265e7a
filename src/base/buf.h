/* Text being built. Unlike GString's, the appends are inline, and it can live in an arena. */
#pragma once

#include "base/str.h"

/* `{0}` grows on the heap and needs d2s_buf_clear; `{.arena = a}` grows in that arena. */
typedef struct {
    char *ptr;
    size_t len, capacity;
    D2sArena *arena;
} D2sBuf;

void d2s_buf_grow(D2sBuf *buf, size_t more);
void d2s_buf_clear(D2sBuf *buf);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(D2sBuf, d2s_buf_clear)

/* An empty one in `arena`, with room for `size` bytes. */
static inline D2sBuf d2s_buf_sized(D2sArena *arena, size_t size)
{
    return (D2sBuf){(char *)d2s_arena_alloc(arena, size + 1), 0, size + 1, arena};
}

/* Returns: the end of the text, with room for `more` bytes and a NUL. */
static inline char *d2s_buf_reserve(D2sBuf *buf, size_t more)
{
    if (G_UNLIKELY(buf->capacity - buf->len <= more))
        d2s_buf_grow(buf, more);
    return buf->ptr + buf->len;
}

static inline void d2s_buf_add(D2sBuf *buf, D2sStr s)
{
    if (!s.len)
        return;
    char *end = d2s_buf_reserve(buf, s.len);
    buf->len += s.len;
    memcpy(end, s.ptr, s.len);
}

static inline void d2s_buf_add_text(D2sBuf *buf, const char *text)
{
    d2s_buf_add(buf, d2s_str(text));
}

static inline void d2s_buf_add_byte(D2sBuf *buf, char byte)
{
    *d2s_buf_reserve(buf, 1) = byte;
    buf->len++;
}

void d2s_buf_add_char(D2sBuf *buf, gunichar character);
void d2s_buf_add_int(D2sBuf *buf, int64_t value);
void d2s_buf_printf(D2sBuf *buf, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The text so far, followed by a NUL; valid until the next append. */
static inline D2sStr d2s_buf_str(D2sBuf *buf)
{
    *d2s_buf_reserve(buf, 0) = '\0';
    return (D2sStr){buf->ptr, buf->len};
}
