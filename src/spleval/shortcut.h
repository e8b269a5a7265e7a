/* Quicker ways to evaluate ops that have been compiled. None changes a result. */
#pragma once

#include "spleval/eval.h"

/* Gives an op of a common shape, such as `x = 'text'`, a function or an index of its own. */
void d2s_spl_specialise(D2sSplRun *run, D2sSplOp *op);

/* Returns: `op`, which computes `term` for a field; or one that leaves a map's text unwritten. */
const D2sSplOp *d2s_spl_for_field(D2sArena *arena, const D2sSplTerm *term, const D2sSplOp *op);

/* map(ARRAY[key], ARRAY[value]), with the key in `first` and the value in `data`. */
D2sSplValue d2s_spl_map_of_one(D2sSplRun *run, const D2sSplOp *op);
/* regexp_extract(json_format(json), pattern), with the JSON as the first argument. */
BODY(regexp_extract_from_json);

static inline bool is_constant(const D2sSplOp *op)
{
    return !op->eval && !op->count;
}

static inline bool are_constant(const D2sSplOp *op, uint32_t first)
{
    for (uint32_t i = first; i < op->count; i++)
        if (!is_constant(op->args[i]))
            return false;
    return true;
}
