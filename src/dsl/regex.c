#include "dsl/regex.h"

D2sRegexNode *d2s_regex_node(D2sArena *arena, D2sRegexNode shape, const D2sRegexNode *const *items,
                             uint32_t count)
{
    D2sRegexNode *node = d2s_arena_copy(arena, &shape, sizeof shape);
    bool is_choice = shape.kind == D2S_REGEX_CHOICE || shape.kind == D2S_REGEX_CONDITION;
    uint64_t min = is_choice ? D2S_REGEX_UNBOUNDED : 0, max = 0;
    node->items = count ? d2s_arena_copy(arena, items, count * sizeof *items) : NULL;
    node->count = count;
    node->is_plain = shape.kind <= D2S_REGEX_GROUP;
    node->has_group = shape.kind == D2S_REGEX_GROUP;
    for (uint32_t i = 0; i < count; i++) {
        node->is_plain &= items[i]->is_plain;
        node->has_group |= items[i]->has_group;
        min = is_choice ? MIN(min, items[i]->min_length) : min + items[i]->min_length;
        max = is_choice ? MAX(max, items[i]->max_length) : max + items[i]->max_length;
    }
    if (shape.kind == D2S_REGEX_SET) {
        min = max = 1;
    } else if (shape.kind == D2S_REGEX_REPEAT) {
        min *= shape.repeat.min;
        max *= shape.repeat.max;
    } else if (shape.kind == D2S_REGEX_LOOK) {
        min = max = 0;
    } else if (shape.kind == D2S_REGEX_BACKREF || shape.kind == D2S_REGEX_CALL) {
        max = D2S_REGEX_UNBOUNDED;
    }
    node->min_length = MIN(d2s_regex_capped(min), D2S_REGEX_UNBOUNDED - 1);
    node->max_length = d2s_regex_capped(max);
    return node;
}

uint32_t d2s_regex_group_named(const D2sRegex *regex, D2sStr name)
{
    for (uint32_t number = 1; number <= regex->group_count && name.len; number++)
        if (d2s_str_equal(regex->names[number], name))
            return number;
    return 0;
}

void d2s_regex_escape(D2sBuf *out, D2sStr text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (text.ptr[i] && strchr("()[]{}?*+-|^$\\.&~# \t\n\r\v\f", text.ptr[i]))
            d2s_buf_add_byte(out, '\\');
        d2s_buf_add_byte(out, text.ptr[i]);
    }
}

bool d2s_regex_is_literal(D2sStr pattern)
{
    for (size_t i = 0; i < pattern.len; i++)
        if (d2s_byte_is_among(pattern.ptr[i], "\\.^$*+?{[|()"))
            return false;
    return true;
}
