/* Ops that compute their arguments and pass them to a body. A NULL or a failure among the
 * arguments is the result. */
#pragma once

#include "spleval/eval.h"

/* The op's arguments must have been compiled. */
void d2s_spl_make_call(D2sSplOp *op, D2sSplBody body);
/* Lets f(g(h(x, 1), 2), 3) run as a loop from the inside out, if `op` is such a call. Nothing that
 * it is made of may be replaced afterwards. */
void d2s_spl_chain_calls(D2sArena *arena, D2sSplOp *op);
