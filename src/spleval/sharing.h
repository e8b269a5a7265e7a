/* Lets one stage compute only once what it has several times. */
#pragma once

#include "spleval/eval.h"

/* Start as `{0}`. */
typedef struct {
    GHashTable *known;
    uint32_t memo_count; /* the most that any stage needs */
} D2sSplSharing;

/* `op` is pure and not yet folded. Returns: an earlier op that computes the same, or else `op`. */
D2sSplOp *d2s_spl_share(D2sSplSharing *sharing, D2sArena *arena, D2sSplOp *op);
void d2s_spl_sharing_end_stage(D2sSplSharing *sharing, D2sArena *arena);
/* The op that does the work, which is another if `op` came to be shared. */
D2sSplOp *d2s_spl_unshared(D2sSplOp *op);
