/* Rewrites of conversions and arithmetic. */
#include "translate/ir/short.h"
#include "translate/rewrite/rewrite.h"

#define GRAPH ir

/* Reading back a number that was just written as text; casting to the type that a value has. */
D2sIr *d2s_rewrite_drop_cast(D2sIrGraph *ir, const D2sIrCall *call)
{
    D2sIr *value = call->args[0];
    if (call->op == D2S_IR_CAST)
        return value->type == call->type && !(value->traits & D2S_TRAIT_NARROW) ? value : NULL;
    D2sIr *number = d2s_rewrite_typed_source(value);
    if (!number)
        return NULL;
    if (number->type == call->type)
        return number;
    return call->type == D2S_TYPE_DOUBLE ? CAST(number, DOUBLE) : d2s_ir_null(ir, call->type);
}

/* x + 0, x - 0 and x * 1, for integers. */
D2sIr *d2s_rewrite_drop_neutral(D2sIrGraph *ir, const D2sIrCall *call)
{
    D2sIr *left = call->args[0], *right = call->args[1];
    if (call->type != D2S_TYPE_BIGINT || right->op != D2S_IR_INTEGER)
        return NULL;
    if (right->integer == (call->op == D2S_IR_MULTIPLY))
        return left;
    /* (x - 1) + 1, from indexes that count from 0 and from 1. */
    bool cancels = (call->op == D2S_IR_ADD && left->op == D2S_IR_SUBTRACT) ||
                   (call->op == D2S_IR_SUBTRACT && left->op == D2S_IR_ADD);
    if (cancels && left->args[1] == right)
        return left->args[0];
    if (call->op == D2S_IR_ADD && right->integer < 0 && right->integer != INT64_MIN)
        return IR(SUBTRACT, left, INT(-right->integer));
    return NULL;
}

/* cast(n as varchar) = '7' => n = 7 */
D2sIr *d2s_rewrite_compare_as_numbers(D2sIrGraph *ir, const D2sIrCall *call)
{
    D2sIr *number = d2s_rewrite_typed_source(call->args[0]), *text = call->args[1];
    if (!number || number->type != D2S_TYPE_BIGINT || text->op != D2S_IR_STRING)
        return NULL;
    D2sIr *value = IR(TEXT_TO_INT, text);
    bool is_canonical = value->op == D2S_IR_INTEGER && CAST(value, VARCHAR) == text;
    return is_canonical ? IR_TYPED(call->op, 0, number, value) : NULL;
}
