/* Parsed JSON as Python sees it and writes it. A value's type is told from its compact text. */
#include "codec/json.h"
#include "translate/lower/lower.h"

/* One piece of compact JSON up to a comma or colon that is outside strings: what comes before any
 * fraction, the fraction without its trailing zeros, and the rest. */
#define JSON_PIECE "((?:\"(?:[^\"\\\\]|\\\\.)*\"|[^\",:.])+)(?:(\\.\\d+?)0*\\b)?([^,:]*[,:]?)"

D2sIr *d2s_json_parsed(D2sLower *lw, D2sIr *text)
{
    D2S_STATE_CONDITION(lw, JSON_ODDITY);
    return d2s_ir_hint(IR(JSON_PARSE, text), text->hint);
}

static D2sIr *compact(D2sLower *lw, D2sIr *json)
{
    return d2s_ir_hint(IR(JSON_FORMAT, json), json->hint);
}

static D2sIr *begins(D2sLower *lw, D2sIr *json, const char *start)
{
    return IR(LIKE, compact(lw, json), TEXTF("%s%%", start));
}

static D2sIr *scalar(D2sLower *lw, D2sIr *json)
{
    return json->op == D2S_IR_JSON_EXTRACT ? IR(JSON_EXTRACT_SCALAR, json->args[0], json->args[1])
                                           : IR(JSON_EXTRACT_SCALAR, json, TEXT("$"));
}

static bool is_array_cast(const D2sIr *json)
{
    return json->op == D2S_IR_CAST && D2S_TYPE_OUTER(json->args[0]->type) >= D2S_TYPE_ARRAY;
}

static D2sIr *python_text(D2sLower *lw, D2sIr *compact_text)
{
    D2S_STATE_CONDITION(lw, JSON_NUMBER);
    D2S_REST_ON_GUESS(lw, SPL_JSON_TEXT);
    D2S_REST_ON_GUESS(lw, DSL_JSON_UNESCAPED);
    return IR(RTRIM, d2s_text_replace(lw, compact_text, JSON_PIECE, "\\1\\2\\3 "));
}

D2sIr *d2s_json_is_value(D2sLower *lw, D2sIr *json)
{
    if (json->op == D2S_IR_IF && json->args[2]->op == D2S_IR_NULL)
        return IR(AND, json->args[0], d2s_json_is_value(lw, json->args[1]));
    return is_array_cast(json) ? PRESENT(json) : IR(NE, compact(lw, json), TEXT("null"));
}

D2sIr *d2s_json_stored(D2sLower *lw, D2sIr *json)
{
    if (json->op == D2S_IR_IF && json->args[2]->op == D2S_IR_NULL)
        return ONLY_IF(json->args[0], d2s_json_stored(lw, json->args[1]));
    if (is_array_cast(json))
        return python_text(lw, compact(lw, json));
    /* Python writes all but containers and fractions as json_extract_scalar gives them. */
    D2sIr *rewritten = IR(REGEXP_EXTRACT, compact(lw, json), TEXT("^(?:[\\[{]|-?\\d+\\.).*"));
    return IR(COALESCE, python_text(lw, rewritten), scalar(lw, json));
}

D2sIr *d2s_json_truth(D2sLower *lw, D2sIr *json)
{
    const char *falsehoods = "^(null|false|\"\"|\\[]|{}|-?0[.0]*([eE].*)?)$";
    return IR(NOT, d2s_text_matches(lw, compact(lw, json), falsehoods));
}

D2sTerm d2s_json_unpack(D2sLower *lw, D2sIr *json)
{
    if (is_array_cast(json) ||
        (json->op == D2S_IR_IF && json->args[2]->op == D2S_IR_NULL && is_array_cast(json->args[1])))
        return D2S_TERM(JSON, json);
    D2sIr *text = compact(lw, json);
    D2S_STATE_CONDITION(lw, INT64_RANGE);
    D2S_STATE_CONDITION(lw, JSON_NUMBER);
    return (D2sTerm){{
        [D2S_KIND_STR] = ONLY_IF(begins(lw, json, "\""), scalar(lw, json)),
        [D2S_KIND_INT] = TRY_CAST(text, BIGINT),
        [D2S_KIND_FLOAT] = TRY_CAST(text, DOUBLE),
        [D2S_KIND_BOOL] = ONLY_IF(IR(IN, text, TEXT("true"), TEXT("false")),
                                  IR(IF, IR(EQ, text, TEXT("true")), YES, NO)),
        [D2S_KIND_JSON] = ONLY_IF(IR(NOT, IR(IS_JSON_SCALAR, json)), json),
    }};
}

static D2sIr *container(D2sLower *lw, D2sIr *json, D2sIrType type)
{
    if (json->op == D2S_IR_CAST && json->args[0]->type == type)
        return json->args[0];
    return d2s_ir_hint(IR_TYPED(D2S_IR_TRY_CAST, type, json), json->hint);
}

D2sIr *d2s_json_items(D2sLower *lw, D2sIr *json)
{
    return container(lw, json, D2S_TYPE_ARRAY_OF(D2S_TYPE_JSON));
}

D2sIr *d2s_json_members(D2sLower *lw, D2sIr *json)
{
    return container(lw, json, D2S_TYPE_MAP_OF(D2S_TYPE_JSON));
}

static D2sIr *follow_path(D2sLower *lw, D2sIr *json, D2sStr step)
{
    if (json->op == D2S_IR_IF && json->args[2]->op == D2S_IR_NULL)
        return ONLY_IF(json->args[0], follow_path(lw, json->args[1], step));
    bool goes_on = json->op == D2S_IR_JSON_EXTRACT && json->args[1]->op == D2S_IR_STRING;
    D2sStr path = goes_on ? json->args[1]->text : D2S_STR("$");
    return IR(JSON_EXTRACT, goes_on ? json->args[0] : json,
              STR(d2s_str_concat(lw->arena, path, step)));
}

D2sIr *d2s_json_member(D2sLower *lw, D2sIr *json, D2sStr key)
{
    bool is_bare = key.len > 0, is_quotable = key.len > 0, is_number = true;
    for (size_t i = 0; i < key.len; i++) {
        is_bare &= g_ascii_isalnum(key.ptr[i]) || key.ptr[i] == '_';
        is_quotable &= !g_ascii_iscntrl(key.ptr[i]) && !d2s_byte_is_among(key.ptr[i], "\"\\");
        is_number &= g_ascii_isdigit(key.ptr[i]) || key.ptr[i] == '-' || key.ptr[i] == '+';
    }
    /* A path would take a number for an array's index too. */
    if (is_number || !is_quotable)
        return IR(ELEMENT_AT, d2s_json_members(lw, json), STR(key));
    D2sStr step = is_bare ? d2s_str_concat(lw->arena, D2S_STR("."), key)
                          : d2s_str_printf(lw->arena, "[\"%.*s\"]", D2S_STR_ARG(key));
    return d2s_ir_hint(follow_path(lw, json, step), key);
}

D2sIr *d2s_json_item(D2sLower *lw, D2sIr *json, int64_t index)
{
    if (index < 0 || index > INT32_MAX)
        return d2s_array_element(lw, d2s_json_items(lw, json), INT(index));
    /* A path would take the member "0" of an object too. */
    D2sStr step = d2s_str_printf(lw->arena, "[%d]", (int)index);
    return ONLY_IF(IR(GT, IR(JSON_ARRAY_LENGTH, json), INT(index)), follow_path(lw, json, step));
}

static D2sIr *quoted(D2sLower *lw, D2sIr *text)
{
    if (text->op != D2S_IR_STRING) {
        D2S_REST_ON_GUESS(lw, SPL_JSON_TEXT);
        D2S_REST_ON_GUESS(lw, DSL_JSON_UNESCAPED);
        return IR(JSON_FORMAT, CAST(text, JSON));
    }
    D2sBuf out = {.arena = lw->arena};
    d2s_json_write_string(&out, text->text);
    return STR(d2s_buf_str(&out));
}

static D2sIr *dumped_fixed(D2sLower *lw, const D2sFixed *fixed)
{
    bool is_dict = fixed->kind == D2S_DSL_DICT;
    D2sIrList pieces = {0};
    D2S_PUSH(lw->arena, &pieces, TEXT(is_dict ? "{" : "["));
    for (uint32_t i = 0; i < fixed->count; i++) {
        D2S_PUSH(lw->arena, &pieces, TEXT(i == 0 ? "" : is_dict && i % 2 ? ": " : ", "));
        D2sIr *piece = d2s_term_dumped(lw, fixed->items[i]);
        bool needs_quotes = is_dict && i % 2 == 0 && !fixed->items[i].as[D2S_KIND_STR];
        D2S_PUSH(lw->arena, &pieces, needs_quotes ? quoted(lw, piece) : piece);
    }
    D2S_PUSH(lw->arena, &pieces, TEXT(is_dict ? "}" : "]"));
    return IR_LIST(CONCAT, pieces);
}

static D2sIr *dumped_kind(D2sLower *lw, const D2sTerm *term, D2sKind kind)
{
    D2sIr *value = term->as[kind];
    if (kind == D2S_KIND_FIXED)
        return ONLY_IF(value, dumped_fixed(lw, term->fixed));
    if (kind == D2S_KIND_JSON)
        return ONLY_IF(d2s_json_is_value(lw, value), python_text(lw, compact(lw, value)));
    /* Python raises only once it writes such a list or dict, and here that is not yet known. */
    if (kind == D2S_KIND_BYTES || kind == D2S_KIND_DATETIME)
        d2s_lower_refuse(lw, "Make it text first, with ct_str.",
                         "JSON cannot hold bytes or a datetime");
    D2sIr *text = d2s_term_stored(lw, d2s_term_of_kind(kind, value));
    return kind == D2S_KIND_STR ? quoted(lw, text) : text;
}

D2sIr *d2s_term_dumped(D2sLower *lw, D2sTerm term)
{
    D2sIrList texts = {0};
    for (D2sKind kind = 0; kind < D2S_KIND_NONE; kind++)
        if (term.as[kind])
            D2S_PUSH(lw->arena, &texts, dumped_kind(lw, &term, kind));
    D2S_PUSH(lw->arena, &texts, TEXT("null"));
    return IR_LIST(COALESCE, texts);
}

D2sIr *d2s_term_json(D2sLower *lw, D2sTerm term)
{
    D2sIr *only = d2s_term_only(&term, D2S_KIND_JSON);
    if (only && d2s_facts_present(only))
        return only;
    if (only)
        return IR(COALESCE, only, IR(JSON_PARSE, TEXT("null")));
    static const D2sKind castable[] = {D2S_KIND_STR, D2S_KIND_INT, D2S_KIND_TEXTS};
    for (size_t i = 0; i < G_N_ELEMENTS(castable); i++) {
        only = d2s_term_only(&term, castable[i]);
        if (only && d2s_facts_present(only))
            return CAST(only, JSON);
    }
    D2sIr *json = IR(JSON_PARSE, d2s_term_dumped(lw, term));
    d2s_facts_assume_present(GRAPH, json);
    return json;
}
