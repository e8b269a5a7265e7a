#include "spleval/sharing.h"

/* Arguments have been shared already, so equal ones are the same op. */
typedef struct {
    D2sSplOp shape; /* as it was before folding */
    D2sSplOp *op;
    uint32_t users;
} Known;

static bool is_literal_text(const D2sSplOp *op)
{
    return !op->eval && op->type->kind == D2S_SPL_VARCHAR;
}

static guint hash_shape(gconstpointer key)
{
    const D2sSplOp *op = key;
    if (op->count)
        return d2s_str_hash((D2sStr){(const char *)op->args, op->count * sizeof *op->args});
    return is_literal_text(op) ? d2s_str_hash(text_of(op->constant))
                               : op->slot + g_int64_hash(&op->constant.integer);
}

static gboolean same_shape(gconstpointer first, gconstpointer second)
{
    const D2sSplOp *a = first, *b = second;
    return a->eval == b->eval && a->body == b->body && a->type == b->type && a->slot == b->slot &&
           a->count == b->count && !memcmp(a->args, b->args, a->count * sizeof *a->args) &&
           (is_literal_text(a) ? same_text(text_of(a->constant), text_of(b->constant))
                               : a->constant.integer == b->constant.integer);
}

D2sSplOp *d2s_spl_share(D2sSplSharing *sharing, D2sArena *arena, D2sSplOp *op)
{
    if (!sharing->known)
        sharing->known = g_hash_table_new(hash_shape, same_shape);
    Known *known = g_hash_table_lookup(sharing->known, op);
    if (!known) {
        g_hash_table_add(sharing->known,
                         d2s_arena_copy(arena, &(Known){*op, op, 1}, sizeof(Known)));
        return op;
    }
    known->users++;
    /* The op that is dropped no longer uses its arguments. */
    for (uint32_t i = 0; i < op->count; i++) {
        Known *argument =
            op->args[i]->count ? g_hash_table_lookup(sharing->known, op->args[i]) : NULL;
        if (argument)
            argument->users--;
    }
    return known->op;
}

/* A failure is not kept, since its reason would be lost. */
static D2sSplValue recall(D2sSplRun *run, const D2sSplOp *op)
{
    D2sSplMemo *memo = &run->memos[op->slot];
    if (memo->visit == run->visit)
        return memo->value;
    D2sSplValue value = evaluate(run, op->data);
    *memo = (D2sSplMemo){value, has_failed(value) ? 0 : run->visit};
    return value;
}

D2sSplOp *d2s_spl_unshared(D2sSplOp *op)
{
    return op->eval == recall ? (D2sSplOp *)op->data : op;
}

void d2s_spl_sharing_end_stage(D2sSplSharing *sharing, D2sArena *arena)
{
    if (!sharing->known)
        return;
    GHashTableIter each;
    g_hash_table_iter_init(&each, sharing->known);
    uint32_t count = 0;
    for (Known *known; g_hash_table_iter_next(&each, (void **)&known, NULL);) {
        D2sSplOp *op = known->op;
        if (known->users > 1 && op->eval && op->count)
            *op = (D2sSplOp){recall, .slot = count++, .type = op->type,
                             .data = d2s_arena_copy(arena, op, sizeof *op), .span = op->span};
    }
    sharing->memo_count = MAX(sharing->memo_count, count);
    g_clear_pointer(&sharing->known, g_hash_table_unref);
}
