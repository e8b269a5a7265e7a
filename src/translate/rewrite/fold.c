/* Operations on constants. Only simple ones are folded: the translator calls no interpreter. */
#include <math.h>

#include "translate/infer/facts.h"
#include "translate/ir/short.h"
#include "translate/rewrite/rewrite.h"

#define GRAPH ir

static double real_of(const D2sIr *number)
{
    return number->op == D2S_IR_DOUBLE ? number->real : (double)number->integer;
}

static int order_of(const D2sIr *a, const D2sIr *b)
{
    if (a->op == D2S_IR_STRING)
        return d2s_str_compare(a->text, b->text);
    if (a->op == D2S_IR_DOUBLE || b->op == D2S_IR_DOUBLE)
        return (real_of(a) > real_of(b)) - (real_of(a) < real_of(b));
    return (a->integer > b->integer) - (a->integer < b->integer);
}

static bool comparison_holds(D2sIrOp op, int order)
{
    if (order == 0)
        return op == D2S_IR_EQ || op == D2S_IR_LE || op == D2S_IR_GE;
    if (order < 0)
        return op == D2S_IR_NE || op == D2S_IR_LT || op == D2S_IR_LE;
    return op == D2S_IR_NE || op == D2S_IR_GT || op == D2S_IR_GE;
}

static D2sIr *fold_integers(D2sIrGraph *ir, D2sIrOp op, int64_t a, int64_t b)
{
    int64_t result = 0;
    bool fails = op == D2S_IR_ADD        ? __builtin_add_overflow(a, b, &result)
                 : op == D2S_IR_SUBTRACT ? __builtin_sub_overflow(a, b, &result)
                 : op == D2S_IR_MULTIPLY ? __builtin_mul_overflow(a, b, &result)
                                         : b == 0 || a == INT64_MIN;
    if (!fails && (op == D2S_IR_DIVIDE || op == D2S_IR_MOD))
        result = op == D2S_IR_DIVIDE ? a / b : a % b;
    return fails ? NULL : INT(result);
}

static D2sIr *fold_arithmetic(D2sIrGraph *ir, const D2sIrCall *call)
{
    if (call->type == D2S_TYPE_BIGINT)
        return fold_integers(ir, call->op, call->args[0]->integer, call->args[1]->integer);
    double a = real_of(call->args[0]), b = real_of(call->args[1]);
    double result = call->op == D2S_IR_ADD        ? a + b
                    : call->op == D2S_IR_SUBTRACT ? a - b
                    : call->op == D2S_IR_MULTIPLY ? a * b
                    : call->op == D2S_IR_DIVIDE   ? a / b
                                                  : fmod(a, b);
    return isfinite(result) ? REAL(result) : NULL;
}

static D2sIr *fold_cast(D2sIrGraph *ir, D2sIrType type, const D2sIr *value)
{
    if (value->op == D2S_IR_INTEGER && type == D2S_TYPE_VARCHAR)
        return TEXTF("%" G_GINT64_FORMAT, value->integer);
    if (value->op == D2S_IR_INTEGER && type == D2S_TYPE_DOUBLE)
        return REAL((double)value->integer);
    return NULL;
}

static D2sIr *fold_numeral(D2sIrGraph *ir, const D2sIrCall *call)
{
    enum {
        MOST_EXACT_DIGITS = 15
    };
    D2sStr text = call->args[0]->text;
    if (text.len == 0)
        return d2s_ir_null(ir, call->type);
    if (!(call->args[0]->traits & D2S_TRAIT_NUMERAL) || text.len > MOST_EXACT_DIGITS)
        return NULL;
    int64_t value = 0;
    for (size_t i = 0; i < text.len; i++)
        value = value * 10 + (text.ptr[i] - '0');
    return call->type == D2S_TYPE_BIGINT ? INT(value) : REAL((double)value);
}

static D2sIr *fold_case(D2sIrGraph *ir, D2sIrOp op, D2sStr text)
{
    if (!d2s_str_is_ascii(text))
        return NULL;
    char *changed = d2s_arena_alloc(ir->arena, text.len);
    for (size_t i = 0; i < text.len; i++)
        changed[i] = (op == D2S_IR_LOWER ? g_ascii_tolower : g_ascii_toupper)(text.ptr[i]);
    return STR(((D2sStr){changed, text.len}));
}

static G_NO_INLINE D2sIr *fold_operation(D2sIrGraph *ir, const D2sIrCall *call)
{
    D2sIr *const *args = call->args;
    switch (call->op) {
    case D2S_IR_EQ ... D2S_IR_GE:
        return comparison_holds(call->op, order_of(args[0], args[1])) ? YES : NO;
    case D2S_IR_IN:
        for (uint32_t i = 1; i < call->count; i++)
            if (order_of(args[0], args[i]) == 0)
                return YES;
        return NO;
    case D2S_IR_NOT:
        return args[0]->integer ? NO : YES;
    case D2S_IR_ADD ... D2S_IR_MOD:
        return fold_arithmetic(ir, call);
    case D2S_IR_NEGATE:
        return args[0]->op == D2S_IR_DOUBLE
                   ? REAL(-args[0]->real)
                   : fold_integers(ir, D2S_IR_SUBTRACT, 0, args[0]->integer);
    case D2S_IR_CAST:
        return fold_cast(ir, call->type, args[0]);
    case D2S_IR_TEXT_TO_INT:
    case D2S_IR_TEXT_TO_FLOAT:
        return fold_numeral(ir, call);
    case D2S_IR_LENGTH:
        return INT((int64_t)d2s_str_char_count(args[0]->text));
    case D2S_IR_LOWER:
    case D2S_IR_UPPER:
        return fold_case(ir, call->op, args[0]->text);
    default:
        return NULL;
    }
}

D2sIr *d2s_rewrite_settle_null_test(D2sIrGraph *ir, const D2sIrCall *call)
{
    return d2s_facts_absent(call->args[0]) ? YES : d2s_facts_present(call->args[0]) ? NO : NULL;
}

D2sIr *d2s_rewrite_fold_constants(D2sIrGraph *ir, const D2sIrCall *call)
{
    if (!(d2s_ir_ops[call->op].behaviour & D2S_OP_STRICT))
        return NULL;
    bool all_constant = true;
    for (uint32_t i = 0; i < call->count; i++) {
        if (d2s_facts_absent(call->args[i]))
            return d2s_ir_null(ir, call->type);
        all_constant &= d2s_ir_is_constant(call->args[i]);
    }
    return all_constant ? fold_operation(ir, call) : NULL;
}

/* SPL works in 32 bits when both operands fit there, and would overflow. */
D2sIr *d2s_rewrite_widen_integers(D2sIrGraph *ir, const D2sIrCall *call)
{
    if (call->type != D2S_TYPE_BIGINT ||
        !(call->args[0]->traits & call->args[1]->traits & D2S_TRAIT_NARROW))
        return NULL;
    return IR_TYPED(call->op, 0, CAST(call->args[0], BIGINT), call->args[1]);
}

static void add_piece(D2sIrGraph *ir, D2sIrList *pieces, D2sIr *piece)
{
    D2sIr **last = pieces->count ? &pieces->items[pieces->count - 1] : NULL;
    if (piece->op == D2S_IR_STRING && last && (*last)->op == D2S_IR_STRING) {
        *last = STR(d2s_str_concat(ir->arena, (*last)->text, piece->text));
    } else if (!d2s_ir_is_string(piece, "")) {
        D2S_PUSH(ir->arena, pieces, piece);
    }
}

/* concat(concat(a, 'x'), 'y', '') => concat(a, 'xy'); SPL wants two operands or more. */
D2sIr *d2s_rewrite_flatten_concat(D2sIrGraph *ir, const D2sIrCall *call)
{
    enum {
        LONGEST_MERGED = 200 /* a longer one may be worth sharing */
    };
    D2sIrList pieces = {0};
    for (uint32_t i = 0; i < call->count; i++) {
        D2sIr *arg = call->args[i];
        if (arg->op != D2S_IR_CONCAT || arg->size > LONGEST_MERGED)
            add_piece(ir, &pieces, arg);
        else
            for (uint32_t j = 0; j < arg->count; j++)
                add_piece(ir, &pieces, arg->args[j]);
    }
    if (pieces.count < 2)
        return pieces.count ? pieces.items[0] : TEXT("");
    return d2s_ir_plain(ir, &(D2sIrCall){call->op, call->type, pieces.items, pieces.count});
}
