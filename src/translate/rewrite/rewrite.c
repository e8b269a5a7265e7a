/* Which rewrites each operation is offered, in order. */
#include "translate/rewrite/rewrite.h"

#define ALWAYS(rule) d2s_rewrite_##rule(ir, call)
#define OPTIONAL(rule) (ir->rewrite ? ALWAYS(rule) : NULL)

D2sIr *d2s_rewrite(D2sIrGraph *ir, const D2sIrCall *call)
{
    // clang-format off
    switch (call->op) {
    case D2S_IR_AND:
    case D2S_IR_OR:
        return ALWAYS(flatten_junction);
    case D2S_IR_IS_NULL:
        return ALWAYS(settle_null_test) ?: OPTIONAL(test_null_at_source);
    case D2S_IR_EQ:
    case D2S_IR_NE:
        return ALWAYS(fold_constants) ?: OPTIONAL(compare_choice) ?: OPTIONAL(compare_as_numbers);
    case D2S_IR_IF:
        return ALWAYS(settle_choice) ?: OPTIONAL(choice_to_coalesce) ?: OPTIONAL(merge_choices)
            ?: OPTIONAL(keep_typed);
    case D2S_IR_COALESCE:
        return ALWAYS(settle_coalesce) ?: OPTIONAL(keep_typed) ?: OPTIONAL(default_as_else);
    case D2S_IR_CAST:
    case D2S_IR_TEXT_TO_INT:
    case D2S_IR_TEXT_TO_FLOAT:
        return ALWAYS(fold_constants) ?: OPTIONAL(drop_cast);
    case D2S_IR_ADD:
    case D2S_IR_SUBTRACT:
    case D2S_IR_MULTIPLY:
        return ALWAYS(fold_constants) ?: ALWAYS(widen_integers) ?: OPTIONAL(drop_neutral);
    case D2S_IR_CONCAT:
        return ALWAYS(fold_constants) ?: ALWAYS(flatten_concat);
    default:
        return ALWAYS(fold_constants);
    }
    // clang-format on
}
