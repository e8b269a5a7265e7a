/* Short forms for building IR, for a file that defines GRAPH as the graph in scope. */
#pragma once

#include "translate/ir/ir.h"

/* The array is named so that nested uses do not double the text at each level. */
#define IR_TYPED(op, type, ...) IR_WITH_ARGS(G_PASTE(args_, __COUNTER__), op, type, __VA_ARGS__)
#define IR_WITH_ARGS(name, op, type, ...)                                                          \
    ({                                                                                             \
        D2sIr *name[] = {__VA_ARGS__};                                                             \
        d2s_ir_make(GRAPH, op, type, name, sizeof name / sizeof(D2sIr *));                         \
    })

#define IR(op, ...) IR_TYPED(D2S_IR_##op, 0, __VA_ARGS__)
#define IR_LIST(op, list) d2s_ir_make(GRAPH, D2S_IR_##op, 0, (list).items, (list).count)
#define CAST(value, type) IR_TYPED(D2S_IR_CAST, D2S_TYPE_##type, value)
/* For the start of a reduce, whose type must be the very one that its step gives. */
#define CAST_ALWAYS(value, type)                                                                   \
    d2s_ir_plain(GRAPH, &(D2sIrCall){D2S_IR_CAST, D2S_TYPE_##type, (D2sIr *[]){value}, 1})
#define TRY_CAST(value, type) IR_TYPED(D2S_IR_TRY_CAST, D2S_TYPE_##type, value)

#define STR(text) d2s_ir_string(GRAPH, text)
#define TEXT(c_string) STR(d2s_str(c_string))
#define TEXTF(...) STR(d2s_str_printf((GRAPH)->arena, __VA_ARGS__))
#define INT(value) d2s_ir_integer(GRAPH, value)
#define REAL(value) d2s_ir_double(GRAPH, value)
#define NO_TEXT ((GRAPH)->no_text)
#define YES ((GRAPH)->yes)
#define NO ((GRAPH)->no)
#define EMPTY_MAP(type) d2s_ir_leaf(GRAPH, D2S_IR_EMPTY_MAP, type, 0, (D2sStr){0})

#define UNLESS(condition) d2s_ir_unless(GRAPH, condition)
#define ABSENT(value) IR(IS_NULL, value)
#define PRESENT(value) UNLESS(ABSENT(value))
/* `value` where `condition` holds, otherwise NULL. */
#define ONLY_IF(condition, value) d2s_ir_only_if(GRAPH, condition, value)

#define HINT(value, c_string) d2s_ir_hint(value, d2s_str(c_string))

#define PARAMETER(name, type) d2s_ir_parameter(GRAPH, name, type)
#define LAMBDA(...) IR(LAMBDA, __VA_ARGS__)

static inline D2sIr *d2s_ir_only_if(D2sIrGraph *ir, D2sIr *condition, D2sIr *value)
{
    D2sIr *args[] = {condition, value, d2s_ir_null(ir, value->type)};
    return d2s_ir_make(ir, D2S_IR_IF, 0, args, 3);
}
