/* Builds the nodes of the DSL's tree for the grammar. */
#include "dsl/syntax.h"

D2sDslSyntax *d2s_dsl_leaf(D2sDslParser *parser, D2sDslKind kind, D2sSpan span)
{
    D2sDslSyntax *leaf = D2S_NEW(parser->arena, D2sDslSyntax, 1);
    leaf->node.kind = kind;
    leaf->node.span = span;
    leaf->depth = leaf->size = 1;
    return leaf;
}

static void count_child(D2sDslSyntax *branch, const D2sDslSyntax *child)
{
    branch->depth = MAX(branch->depth, child->depth + 1);
    branch->size = MIN(branch->size + child->size, D2S_DSL_MAX_STEP_NODES + 1);
}

static D2sDslSyntax *with_items(D2sDslParser *parser, D2sDslSyntax *branch,
                                const D2sDslSyntax *last)
{
    branch->node.count = last ? last->number : 0;
    branch->node.items = d2s_arena_alloc(parser->arena, branch->node.count * sizeof(D2sDslNode *));
    for (; last; last = last->previous) {
        branch->node.items[last->number - 1] = &last->node;
        count_child(branch, last);
    }
    return branch;
}

D2sDslSyntax *d2s_dsl_branch(D2sDslParser *parser, D2sDslKind kind, D2sSpan span,
                             D2sDslSequence items)
{
    return with_items(parser, d2s_dsl_leaf(parser, kind, span), items);
}

D2sDslSyntax *d2s_dsl_operator(D2sDslParser *parser, D2sDslOperator op, D2sSpan span,
                               D2sDslSyntax *first, D2sDslSyntax *second)
{
    D2sDslSequence operands = d2s_dsl_append(NULL, first);
    D2sDslSyntax *result = d2s_dsl_branch(parser, D2S_DSL_OPERATOR, span,
                                          second ? d2s_dsl_append(operands, second) : operands);
    result->node.op = op;
    return result;
}

D2sDslSyntax *d2s_dsl_call(D2sDslParser *parser, D2sSpan span, D2sDslSyntax *name,
                           D2sDslSequence arguments)
{
    name->name_end = name->node.span.end;
    name->node.kind = D2S_DSL_CALL;
    name->node.span = span;
    return with_items(parser, name, arguments);
}

D2sDslSyntax *d2s_dsl_logic(D2sDslParser *parser, D2sDslOperator op, D2sSpan span,
                            D2sDslSyntax *left, D2sDslSyntax *right)
{
    D2sDslNode *node = &left->node;
    if (node->kind != D2S_DSL_OPERATOR || node->op != op)
        return d2s_dsl_operator(parser, op, span, left, right);
    uint32_t capacity = node->count;
    if ((capacity & (capacity - 1)) == 0) /* it started at two, and doubles when full */
        node->items = d2s_arena_widen(parser->arena, node->items, &capacity, sizeof *node->items);
    node->items[node->count++] = &right->node;
    node->span = span;
    left->last_compared = NULL;
    count_child(left, right);
    return left;
}

D2sDslSyntax *d2s_dsl_compare(D2sDslParser *parser, D2sDslOperator op, D2sSpan span,
                              D2sDslSyntax *left, D2sDslSyntax *right)
{
    D2sDslSyntax *middle = left->last_compared, *result;
    if (middle) {
        D2sSpan link = {middle->node.span.start, span.end};
        result = d2s_dsl_logic(parser, D2S_DSL_OP_AND, span, left,
                               d2s_dsl_operator(parser, op, link, middle, right));
    } else {
        result = d2s_dsl_operator(parser, op, span, left, right);
    }
    result->last_compared = right;
    return result;
}

static void negate(D2sDslParser *parser, D2sDslNode *number)
{
    static const char edge[] = "9223372036854775808";
    if (number->kind == D2S_DSL_FLOAT) {
        number->real = -number->real;
    } else if (number->kind == D2S_DSL_INT && number->integer != INT64_MIN) {
        number->integer = -number->integer;
    } else if (number->kind == D2S_DSL_INT) {
        *number = (D2sDslNode){D2S_DSL_BIG_INT, .text = d2s_str(edge)};
    } else if (d2s_str_is(number->text, edge)) {
        *number = (D2sDslNode){D2S_DSL_INT, .integer = INT64_MIN};
    } else if (number->text.ptr[0] == '-') {
        number->text = d2s_str_slice(number->text, 1, number->text.len);
    } else {
        number->text = d2s_str_printf(parser->arena, "-%s", number->text.ptr);
    }
}

D2sDslSyntax *d2s_dsl_sign(D2sDslParser *parser, D2sDslOperator op, D2sSpan span,
                           D2sDslSyntax *operand)
{
    D2sDslKind kind = operand->node.kind;
    if (kind != D2S_DSL_INT && kind != D2S_DSL_BIG_INT && kind != D2S_DSL_FLOAT)
        return d2s_dsl_operator(parser, op, span, operand, NULL);
    if (op == D2S_DSL_OP_NEGATE)
        negate(parser, &operand->node);
    operand->node.span = span;
    return operand;
}

D2sDslSyntax *d2s_dsl_join_strings(D2sDslParser *parser, D2sSpan span, D2sDslSequence strings)
{
    const D2sDslNode *parts = &d2s_dsl_branch(parser, D2S_DSL_LIST, span, strings)->node;
    D2sDslSyntax *result = (D2sDslSyntax *)parts->items[0];
    D2sBuf text = {.arena = parser->arena};
    for (uint32_t i = 0; i < parts->count; i++) {
        const D2sDslNode *part = parts->items[i];
        if (part->kind != result->node.kind)
            d2s_diag_error(parser->diags, "syntax", part->span, "text and bytes cannot be joined");
        d2s_buf_add(&text, part->text);
    }
    result->node.text = d2s_buf_str(&text);
    result->node.span = span;
    return result;
}
