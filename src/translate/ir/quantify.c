/* Asking a question of all the products of a split at once, before the split is made. Scratch
 * fields cannot hold what differs for each product, so long shared parts get a lambda of their own.
 */
#include "translate/ir/short.h"

#define GRAPH ir

enum {
    SHORTEST_NAMED = 60,
    LAST_LEVEL = 63
};

typedef struct {
    D2sIrGraph *ir;
    uint8_t split;
    GHashTable *uses; /* not NULL for a node that is used twice */
    GHashTable *copies;
    D2sIrList names; /* parameter, value, parameter, value, … */
} Quantifier;

static void count_uses(Quantifier *quantifier, D2sIr *node)
{
    if (!(node->splits & quantifier->split))
        return;
    bool is_repeated = g_hash_table_contains(quantifier->uses, node);
    g_hash_table_insert(quantifier->uses, node, is_repeated ? node : NULL);
    if (is_repeated)
        return;
    for (uint32_t i = 0; i < node->count; i++)
        count_uses(quantifier, node->args[i]);
}

static D2sIr *new_parameter(D2sIrGraph *ir, const char *name, D2sIrType type)
{
    int64_t level = D2S_IR_LEVELS + ir->quantified_levels++;
    return d2s_ir_leaf(ir, D2S_IR_PARAMETER, type, level, d2s_str(name));
}

static bool has_spare_level(const D2sIrGraph *ir)
{
    return D2S_IR_LEVELS + ir->quantified_levels + D2S_IR_SPLITS <= LAST_LEVEL;
}

static D2sIr *copy(Quantifier *quantifier, D2sIr *node)
{
    D2sIrGraph *ir = quantifier->ir;
    if (!(node->splits & quantifier->split))
        return node;
    D2sIr *known = g_hash_table_lookup(quantifier->copies, node);
    if (known)
        return known;
    D2sIr **args = D2S_NEW(ir->arena, D2sIr *, node->count);
    for (uint32_t i = 0; i < node->count; i++)
        args[i] = copy(quantifier, node->args[i]);
    D2sIr *result = d2s_ir_plain(ir, &(D2sIrCall){node->op, node->type, args, node->count});
    if (g_hash_table_lookup(quantifier->uses, node) && result->size >= SHORTEST_NAMED &&
        !node->parameters && node->op != D2S_IR_LAMBDA && has_spare_level(ir)) {
        D2sIr *name = new_parameter(ir, "x", node->type);
        D2S_PUSH(ir->arena, &quantifier->names, name);
        /* It is now computed ahead of its guards, where a failure would fail the whole question. */
        D2S_PUSH(ir->arena, &quantifier->names, result->may_fail ? IR(TRY, result) : result);
        result = name;
    }
    g_hash_table_insert(quantifier->copies, node, result);
    return result;
}

D2sIr *d2s_ir_for_any_index(D2sIrGraph *ir, uint32_t split, D2sIr *indexes, D2sIr *condition)
{
    if (!(condition->splits & 1 << split))
        return condition;
    D2sIr *index = d2s_ir_leaf(ir, D2S_IR_SPLIT_INDEX, D2S_TYPE_BIGINT, split, (D2sStr){0});
    g_autoptr(GHashTable) uses = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) copies = g_hash_table_new(NULL, NULL);
    Quantifier quantifier = {ir, 1 << split, uses, copies};
    count_uses(&quantifier, condition);
    D2sIr *parameter = new_parameter(ir, "i", D2S_TYPE_BIGINT);
    g_hash_table_insert(copies, index, parameter);
    D2sIr *body = copy(&quantifier, condition);
    for (uint32_t i = quantifier.names.count; i > 0; i -= 2) {
        D2sIr *const *named = &quantifier.names.items[i - 2];
        body = IR(ANY_MATCH, IR(ARRAY, named[1]), LAMBDA(named[0], body));
    }
    return IR(ANY_MATCH, indexes, LAMBDA(parameter, body));
}
