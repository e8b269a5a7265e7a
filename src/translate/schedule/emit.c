/* IR expressions as SPL's. A value that a field holds is read from there. */
#include "codec/lanes.h"
#include "spl/words.h"
#include "translate/infer/traits.h"
#include "translate/schedule/scheduler.h"

enum {
    MOST_JOINED = 200, /* Presto takes 254 arguments */
    DECIMAL_DIGITS = 38,
    DECIMAL_PLACES = 20,
};

static inline const D2sSplExpr *emit(D2sScheduler *s, const D2sPipeline *pipeline, D2sIr *node);

static inline D2sSplExpr *new_expr(D2sScheduler *s, D2sSplExprKind kind, uint32_t count)
{
    D2sSplExpr *expr = d2s_arena_alloc(s->arena, sizeof *expr + count * sizeof(D2sSplExpr *));
    *expr = (D2sSplExpr){kind, count, (const D2sSplExpr **)(expr + 1)};
    return expr;
}

const D2sSplExpr *d2s_emit_word(D2sScheduler *s, D2sSplExprKind kind, D2sStr text)
{
    D2sSplExpr *expr = new_expr(s, kind, 0);
    expr->text = text;
    expr->least_width = MIN(text.len + 2 * (kind == D2S_SPL_EXPR_STRING), UINT16_MAX);
    return expr;
}

static D2sSplExpr *around(D2sScheduler *s, D2sSplExprKind kind, const D2sSplExpr *operand)
{
    D2sSplExpr *expr = new_expr(s, kind, 1);
    expr->args[0] = operand;
    return expr;
}

static const D2sSplExpr *call_of(D2sScheduler *s, const char *function, const D2sSplExpr **args,
                                 uint32_t count)
{
    D2sSplExpr *call = new_expr(s, D2S_SPL_EXPR_CALL, count);
    call->text = d2s_str(function);
    for (uint32_t i = 0; i < count; i++)
        call->args[i] = args[i];
    return call;
}

static const D2sSplExpr *joined(D2sScheduler *s, const D2sSplExpr **pieces, uint32_t count)
{
    if (count <= MOST_JOINED)
        return count == 1 ? pieces[0] : call_of(s, "concat", pieces, count);
    const D2sSplExpr *halves[] = {joined(s, pieces, count / 2),
                                  joined(s, pieces + count / 2, count - count / 2)};
    return call_of(s, "concat", halves, 2);
}

static const D2sSplExpr *integer(D2sScheduler *s, int64_t value)
{
    D2sSplExpr *expr = new_expr(s, D2S_SPL_EXPR_INTEGER, 0);
    expr->integer = value;
    return expr;
}

typedef D2S_LIST(const D2sSplExpr *) Exprs;

/* A string has no escapes, and the service would take "${" for the start of a parameter. */
static void add_string(D2sScheduler *s, Exprs *pieces, const D2sIr *string)
{
    D2sStr text = string->text;
    size_t start = 0;
    for (size_t i = 0; i < text.len; i++) {
        bool is_control = g_ascii_iscntrl(text.ptr[i]);
        bool opens_parameter =
            string->op == D2S_IR_STRING && i > 0 && text.ptr[i] == '{' && text.ptr[i - 1] == '$';
        if ((is_control || opens_parameter) && i > start)
            D2S_PUSH(s->arena, pieces,
                     d2s_emit_word(s, D2S_SPL_EXPR_STRING, d2s_str_slice(text, start, i)));
        if (is_control)
            D2S_PUSH(s->arena, pieces,
                     call_of(s, "chr", &(const D2sSplExpr *){integer(s, text.ptr[i])}, 1));
        start = is_control ? i + 1 : opens_parameter ? i : start;
    }
    if (start < text.len || text.len == 0)
        D2S_PUSH(s->arena, pieces,
                 d2s_emit_word(s, D2S_SPL_EXPR_STRING, d2s_str_slice(text, start, text.len)));
}

static bool is_plain(D2sStr text)
{
    size_t i = 0;
    for (; i + sizeof(D2sLanes) <= text.len; i += sizeof(D2sLanes)) {
        D2sLanes lanes = d2s_lanes_load(text.ptr + i);
        if (d2s_lanes_any((lanes < ' ') | (lanes == 0x7F) | (lanes == '$')))
            break;
    }
    for (; i < text.len; i++) {
        uint8_t byte = text.ptr[i];
        if (byte < ' ' || byte == '\x7F' || (byte == '{' && i > 0 && text.ptr[i - 1] == '$'))
            return false;
    }
    return true;
}

static const D2sSplExpr *emit_text(D2sScheduler *s, const D2sPipeline *pipeline,
                                   D2sIr *const *parts, uint32_t count)
{
    Exprs pieces = {0};
    for (uint32_t i = 0; i < count; i++)
        if (parts[i]->op == D2S_IR_STRING || parts[i]->op == D2S_IR_TEMPLATE)
            add_string(s, &pieces, parts[i]);
        else
            D2S_PUSH(s->arena, &pieces, emit(s, pipeline, parts[i]));
    return joined(s, pieces.items, pieces.count);
}

static const D2sSplType *spl_type(D2sScheduler *s, D2sIrType type)
{
    static const D2sSplTypeKind kinds[] = {
        [D2S_TYPE_BOOLEAN] = D2S_SPL_BOOLEAN,     [D2S_TYPE_BIGINT] = D2S_SPL_BIGINT,
        [D2S_TYPE_DOUBLE] = D2S_SPL_DOUBLE,       [D2S_TYPE_VARCHAR] = D2S_SPL_VARCHAR,
        [D2S_TYPE_VARBINARY] = D2S_SPL_VARBINARY, [D2S_TYPE_JSON] = D2S_SPL_JSON,
        [D2S_TYPE_TIMESTAMP] = D2S_SPL_TIMESTAMP, [D2S_TYPE_DECIMAL] = D2S_SPL_DECIMAL,
        [D2S_TYPE_ARRAY] = D2S_SPL_ARRAY,         [D2S_TYPE_MAP] = D2S_SPL_MAP,
    };
    D2sSplType *result = D2S_NEW(s->arena, D2sSplType, 1);
    result->kind = kinds[D2S_TYPE_OUTER(type)];
    if (result->kind == D2S_SPL_DECIMAL) {
        result->precision = DECIMAL_DIGITS;
        result->scale = DECIMAL_PLACES;
    } else if (D2S_TYPE_ELEMENT(type)) {
        const D2sSplType **items = D2S_NEW(s->arena, const D2sSplType *, 2);
        if (result->kind == D2S_SPL_MAP)
            items[result->count++] = spl_type(s, D2S_TYPE_VARCHAR);
        items[result->count++] = spl_type(s, D2S_TYPE_ELEMENT(type));
        result->items = items;
    }
    return result;
}

static const D2sSplExpr *cast_of(D2sScheduler *s, D2sSplExprKind kind, const D2sSplExpr *operand,
                                 D2sIrType type)
{
    D2sSplExpr *cast = around(s, kind, operand);
    cast->type = spl_type(s, type);
    return cast;
}

static D2sSplExpr *with_operands(D2sScheduler *s, const D2sPipeline *pipeline, D2sSplExprKind kind,
                                 const D2sIr *node)
{
    D2sSplExpr *expr = new_expr(s, kind, node->count);
    for (uint32_t i = 0; i < node->count; i++)
        expr->args[i] = emit(s, pipeline, node->args[i]);
    return expr;
}

static const D2sSplExpr *emit_choice(D2sScheduler *s, const D2sPipeline *pipeline, D2sIr *node)
{
    Exprs parts = {0};
    do {
        D2sIr *then = node->args[1];
        D2S_PUSH(s->arena, &parts, emit(s, pipeline, node->args[0]));
        D2S_PUSH(s->arena, &parts,
                 then->op == D2S_IR_NULL && node->args[2]->op != D2S_IR_NULL
                     ? new_expr(s, D2S_SPL_EXPR_NULL, 0)
                     : emit(s, pipeline, then));
        node = node->args[2];
    } while (node->op == D2S_IR_IF && d2s_holder(pipeline, node) == D2S_NO_FIELD);
    if (node->op != D2S_IR_NULL)
        D2S_PUSH(s->arena, &parts, emit(s, pipeline, node));
    if (parts.count <= 3)
        return call_of(s, "if", parts.items, parts.count);
    D2sSplExpr *choice = new_expr(s, D2S_SPL_EXPR_CASE, 0);
    choice->args = parts.items;
    choice->count = parts.count;
    return choice;
}

static void gather_candidates(D2sScheduler *s, const D2sPipeline *pipeline, D2sIr *node,
                              D2sIrList *candidates)
{
    for (uint32_t i = 0; i < node->count; i++) {
        D2sIr *operand = node->args[i];
        bool is_new = true;
        for (uint32_t j = 0; j < MIN(candidates->count, MOST_JOINED); j++)
            is_new &= candidates->items[j] != operand;
        if (is_new && operand->op == D2S_IR_COALESCE &&
            d2s_holder(pipeline, operand) == D2S_NO_FIELD &&
            candidates->count + operand->count < MOST_JOINED / 2)
            gather_candidates(s, pipeline, operand, candidates);
        else if (is_new)
            D2S_PUSH(s->arena, candidates, operand);
    }
}

/* One inside another was kept whole in case it got a field. */
static const D2sSplExpr *emit_coalesce(D2sScheduler *s, const D2sPipeline *pipeline, D2sIr *node)
{
    D2sIrList candidates = {0};
    gather_candidates(s, pipeline, node, &candidates);
    D2sSplExpr *call = new_expr(s, D2S_SPL_EXPR_CALL, candidates.count);
    call->text = d2s_ir_ops[node->op].function;
    for (uint32_t i = 0; i < candidates.count; i++)
        call->args[i] = emit(s, pipeline, candidates.items[i]);
    return candidates.count == 1 ? call->args[0] : call;
}

/* A field's value has been computed already. */
static bool may_fail(const D2sPipeline *pipeline, const D2sIr *node)
{
    if (!node->may_fail || d2s_holder(pipeline, node) != D2S_NO_FIELD)
        return false;
    for (uint32_t i = 0; i < node->count; i++)
        if (may_fail(pipeline, node->args[i]))
            return true;
    return d2s_infer_operation_may_fail(node);
}

/* NULL counts as false here, but does not stop SPL from going on to the next operand. */
static const D2sSplExpr *emit_and(D2sScheduler *s, const D2sPipeline *pipeline, D2sIr *node)
{
    D2sSplExpr *all = with_operands(s, pipeline, D2S_SPL_EXPR_AND, node);
    bool follows_null = false;
    for (uint32_t i = 0; i < node->count && !s->result.is_too_long; i++) {
        if (follows_null && may_fail(pipeline, node->args[i]))
            all->args[i] = call_of(s, "try", &all->args[i], 1);
        follows_null |= !(node->args[i]->traits & D2S_TRAIT_NOT_NULL);
    }
    return all;
}

const D2sSplExpr *d2s_emit_where(D2sScheduler *s, const D2sPipeline *pipeline,
                                 const D2sIrList *conditions)
{
    if (conditions->count == 1)
        return emit(s, pipeline, conditions->items[0]);
    /* A failure drops the event, as false would. */
    D2sSplExpr *all = new_expr(s, D2S_SPL_EXPR_AND, conditions->count);
    for (uint32_t i = 0; i < conditions->count; i++)
        all->args[i] = emit(s, pipeline, conditions->items[i]);
    return all;
}

static bool is_taken(const D2sScheduler *s, D2sStr name)
{
    for (uint32_t i = 0; i < s->plan->inputs.count; i++)
        if (s->names.items[i].len == name.len &&
            !g_ascii_strncasecmp(s->names.items[i].ptr, name.ptr, name.len))
            return true;
    for (uint64_t levels = s->open_levels; levels; levels &= levels - 1)
        if (d2s_str_equal(s->parameters[__builtin_ctzll(levels)], name))
            return true;
    return false;
}

/* A parameter must hide neither a field nor an outer parameter. */
static const D2sSplExpr *emit_lambda(D2sScheduler *s, const D2sPipeline *pipeline,
                                     const D2sIr *lambda)
{
    uint32_t count = lambda->count - 1;
    D2sStr *hidden = D2S_NEW(s->arena, D2sStr, count);
    uint64_t outer_levels = s->open_levels;
    for (uint32_t i = 0; i < count; i++) {
        const D2sIr *parameter = lambda->args[i];
        D2sStr name = parameter->text;
        for (int number = 2; is_taken(s, name); number++)
            name = d2s_str_printf(s->arena, "%.*s%d", D2S_STR_ARG(parameter->text), number);
        hidden[i] = s->parameters[parameter->integer];
        s->parameters[parameter->integer] = name;
        s->open_levels |= parameter->parameters;
    }
    const D2sSplExpr *expr = with_operands(s, pipeline, D2S_SPL_EXPR_LAMBDA, lambda);
    for (uint32_t i = count; i-- > 0;)
        s->parameters[lambda->args[i]->integer] = hidden[i];
    s->open_levels = outer_levels;
    return expr;
}

static const D2sSplExpr *emit_constant(D2sScheduler *s, const D2sIr *node)
{
    if (node->op == D2S_IR_NULL)
        return cast_of(s, D2S_SPL_EXPR_CAST, new_expr(s, D2S_SPL_EXPR_NULL, 0), node->type);
    if (node->op == D2S_IR_INTEGER)
        return integer(s, node->integer);
    bool is_real = node->op == D2S_IR_DOUBLE;
    D2sSplExpr *expr = new_expr(s, is_real ? D2S_SPL_EXPR_DOUBLE : D2S_SPL_EXPR_BOOLEAN, 0);
    if (is_real)
        expr->real = node->real;
    else
        expr->boolean = node->integer;
    return expr;
}

static const D2sSplExpr *emit_call(D2sScheduler *s, const D2sPipeline *pipeline, const D2sIr *node)
{
    D2sSplExpr *call = with_operands(s, pipeline, D2S_SPL_EXPR_CALL, node);
    call->text = d2s_ir_ops[node->op].function;
    if (node->op == D2S_IR_EMPTY_MAP)
        return cast_of(s, D2S_SPL_EXPR_CAST, call, node->type);
    const D2sSplExpr *result = call;
    return d2s_ir_behaves(node, D2S_OP_NEEDS_TRY) ? call_of(s, "try", &result, 1) : result;
}

static D2sSplExprKind operator_of(D2sIrOp op)
{
    static const D2sSplExprKind kinds[] = {
        [D2S_IR_AND] = D2S_SPL_EXPR_AND,
        [D2S_IR_OR] = D2S_SPL_EXPR_OR,
        [D2S_IR_NOT] = D2S_SPL_EXPR_NOT,
        [D2S_IR_IS_NULL] = D2S_SPL_EXPR_IS_NULL,
        [D2S_IR_EQ] = D2S_SPL_EXPR_EQ,
        [D2S_IR_NE] = D2S_SPL_EXPR_NE,
        [D2S_IR_LT] = D2S_SPL_EXPR_LT,
        [D2S_IR_LE] = D2S_SPL_EXPR_LE,
        [D2S_IR_GT] = D2S_SPL_EXPR_GT,
        [D2S_IR_GE] = D2S_SPL_EXPR_GE,
        [D2S_IR_IN] = D2S_SPL_EXPR_IN,
        [D2S_IR_LIKE] = D2S_SPL_EXPR_LIKE,
        [D2S_IR_NEGATE] = D2S_SPL_EXPR_NEGATE,
        [D2S_IR_ADD] = D2S_SPL_EXPR_ADD,
        [D2S_IR_SUBTRACT] = D2S_SPL_EXPR_SUBTRACT,
        [D2S_IR_MULTIPLY] = D2S_SPL_EXPR_MULTIPLY,
        [D2S_IR_DIVIDE] = D2S_SPL_EXPR_DIVIDE,
        [D2S_IR_ARRAY] = D2S_SPL_EXPR_ARRAY,
    };
    g_assert(op < G_N_ELEMENTS(kinds) && kinds[op] != D2S_SPL_EXPR_NULL);
    return kinds[op];
}

static uint32_t measure(D2sSplExpr *expr)
{
    bool has_text = expr->kind >= D2S_SPL_EXPR_STRING && expr->kind <= D2S_SPL_EXPR_CALL;
    bool is_cast = expr->kind == D2S_SPL_EXPR_CAST || expr->kind == D2S_SPL_EXPR_TRY_CAST;
    size_t width = has_text  ? expr->text.len + 2 * (expr->kind != D2S_SPL_EXPR_NAME)
                   : is_cast ? strlen("cast( as json)")
                             : 1;
    for (uint32_t i = 0; i < expr->count; i++) {
        D2sSplExpr *operand = (D2sSplExpr *)expr->args[i];
        width += (operand->least_width ? operand->least_width : measure(operand)) +
                 (i ? strlen(", ") : 0);
    }
    return expr->least_width = MIN(width, UINT16_MAX);
}

static const D2sSplExpr *add_reference(D2sScheduler *s, uint32_t field)
{
    while (s->references.count <= field)
        D2S_PUSH(s->arena, &s->references, NULL);
    D2sSplExpr *name = (D2sSplExpr *)d2s_emit_word(s, D2S_SPL_EXPR_NAME, s->names.items[field]);
    name->is_bare = d2s_spl_name_can_be_bare(name->text);
    return s->references.items[field] = name;
}

static const D2sSplExpr *emit_node(D2sScheduler *s, const D2sPipeline *pipeline, D2sIr *node)
{
    uint32_t count;
    D2sIr *const *operands = d2s_operands(s, node, &count);
    if (operands != node->args)
        return emit(s, pipeline, operands[0]);
    switch (node->op) {
    case D2S_IR_NULL ... D2S_IR_DOUBLE:
        return emit_constant(s, node);
    case D2S_IR_STRING:
    case D2S_IR_TEMPLATE:
        return emit_text(s, pipeline, &node, 1);
    case D2S_IR_CONCAT:
        return emit_text(s, pipeline, operands, count);
    case D2S_IR_PARAMETER:
        return d2s_emit_word(s, D2S_SPL_EXPR_NAME, s->parameters[node->integer]);
    case D2S_IR_LAMBDA:
        return emit_lambda(s, pipeline, node);
    case D2S_IR_IF:
        return emit_choice(s, pipeline, node);
    case D2S_IR_AND:
        return emit_and(s, pipeline, node);
    case D2S_IR_COALESCE:
        return emit_coalesce(s, pipeline, node);
    case D2S_IR_NOT_TRUE: {
        const D2sSplExpr *args[] = {emit(s, pipeline, operands[0]), emit_constant(s, NO)};
        return around(s, D2S_SPL_EXPR_NOT, call_of(s, "coalesce", args, 2));
    }
    case D2S_IR_CAST:
    case D2S_IR_TRY_CAST:
        return cast_of(s, node->op == D2S_IR_CAST ? D2S_SPL_EXPR_CAST : D2S_SPL_EXPR_TRY_CAST,
                       emit(s, pipeline, operands[0]), node->type);
    case D2S_IR_HOLE: {
        const D2sSplExpr *place = d2s_emit_word(s, D2S_SPL_EXPR_STRING, node->text);
        return call_of(s, d2s_ir_ops[node->op].function.ptr, &place, 1);
    }
    default:
        return d2s_ir_ops[node->op].function.len
                   ? emit_call(s, pipeline, node)
                   : with_operands(s, pipeline, operator_of(node->op), node);
    }
}

static G_NO_INLINE const D2sSplExpr *emit_value(D2sScheduler *s, const D2sPipeline *pipeline,
                                                D2sIr *node)
{
    if (s->result.is_too_long)
        return new_expr(s, D2S_SPL_EXPR_NULL, 0);
    D2sSplExpr *expr = (D2sSplExpr *)emit_node(s, pipeline, node);
    measure(expr);
    return expr;
}

/* Half of all operands are fields or plain strings. */
static inline const D2sSplExpr *emit(D2sScheduler *s, const D2sPipeline *pipeline, D2sIr *node)
{
    s->result.is_too_long |= ++s->written > D2S_BYTES_MOST;
    uint32_t field = d2s_holder(pipeline, node);
    if (field != D2S_NO_FIELD)
        return field < s->references.count && s->references.items[field]
                   ? s->references.items[field]
                   : add_reference(s, field);
    if (node->op == D2S_IR_STRING && is_plain(node->text))
        return d2s_emit_word(s, D2S_SPL_EXPR_STRING, node->text);
    return emit_value(s, pipeline, node);
}

const D2sSplExpr *d2s_emit(D2sScheduler *s, const D2sPipeline *pipeline, D2sIr *node)
{
    return emit(s, pipeline, node);
}
