/* A walk over the tokens of a JSON text, shared by the tree parser and the event reader. */
#pragma once

#include "codec/json.h"

enum {
    D2S_JSON_MAX_DEPTH = 1000
};

typedef struct {
    const char *text;
    const uint32_t *token, *last; /* offsets; `*last` is where the text ends */
    const char *backslash;        /* none lies between the current token and this */
    D2sArena *arena;              /* takes decoded strings and nodes */
} D2sJsonCursor;

/* The cursor is valid until `parser` is next used. */
bool d2s_json_cursor_open(D2sJsonCursor *cursor, D2sJsonParser *parser, D2sArena *arena,
                          D2sStr text);
/* Reads one value into all of `node` but its key and sibling. A failure leaves the cursor where
 * it was found. */
bool d2s_json_cursor_value(D2sJsonCursor *cursor, D2sJson *node);
/* The slow part of d2s_json_cursor_string. */
bool d2s_json_cursor_decode(D2sJsonCursor *cursor, D2sStr *text);

/* The first byte of the current token, or NUL at the end. */
static inline char d2s_json_cursor_peek(const D2sJsonCursor *cursor)
{
    return cursor->token < cursor->last ? cursor->text[*cursor->token] : '\0';
}

static inline bool d2s_json_cursor_accept(D2sJsonCursor *cursor, char punctuation)
{
    if (d2s_json_cursor_peek(cursor) != punctuation)
        return false;
    cursor->token++;
    return true;
}

static inline bool d2s_json_is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

/* Decodes the string at `token`. `text` is the cursor's, which a loop can keep in a register. */
static inline bool d2s_json_cursor_string(D2sJsonCursor *cursor, const char *text,
                                          const uint32_t *token, D2sStr *string)
{
    const char *start = text + token[0] + 1, *end = text + token[1] - 1;
    while (G_UNLIKELY(*end != '"'))
        end--;
    *string = (D2sStr){start, (size_t)(end - start)};
    return G_LIKELY(end < cursor->backslash) || d2s_json_cursor_decode(cursor, string);
}
