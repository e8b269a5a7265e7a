#include "codec/document-load.h"

#include "codec/json.h"

static json_t *convert(const D2sJson *node);

static json_t *convert_container(const D2sJson *node)
{
    bool is_object = node->kind == D2S_JSON_OBJECT;
    json_auto_t *container = is_object ? json_object() : json_array();
    for (const D2sJson *child = node->first; child; child = child->next)
        if (is_object ? json_object_setn_new_nocheck(container, child->key.ptr, child->key.len,
                                                     convert(child))
                      : json_array_append_new(container, convert(child)))
            return NULL;
    return json_incref(container);
}

static json_t *convert(const D2sJson *node)
{
    switch (node->kind) {
    case D2S_JSON_NULL:
        return json_null();
    case D2S_JSON_FALSE:
    case D2S_JSON_TRUE:
        return json_boolean(node->kind == D2S_JSON_TRUE);
    case D2S_JSON_NUMBER:
        return json_loadb(node->text.ptr, node->text.len, JSON_DECODE_ANY, NULL);
    case D2S_JSON_STRING:
        return json_stringn_nocheck(node->text.ptr, node->text.len);
    case D2S_JSON_ARRAY:
    case D2S_JSON_OBJECT:
        break;
    }
    return convert_container(node);
}

json_t *d2s_doc_load(D2sStr text)
{
    g_autoptr(D2sJsonParser) parser = d2s_json_parser_new();
    g_auto(D2sArena) arena = {0};
    const D2sJson *root = d2s_json_parse(parser, &arena, text);
    return root ? convert(root) : NULL;
}
