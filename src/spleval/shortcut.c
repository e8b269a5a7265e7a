#include "spleval/shortcut.h"

#include "spleval/compare.h"
#include "spleval/json.h"

enum {
    LONGEST_SEARCHED_LIST = 8
};

/* Returns: a set of the candidates of an IN or the keys of a map, if they are constant, and texts
 * or many. */
static const D2sSplSet *index_constants(D2sSplRun *run, const D2sSplOp *op, bool is_list)
{
    if (is_list ? !are_constant(op, 1) : !is_constant(op->args[0]))
        return NULL;
    size_t count = is_list ? op->count - 1 : op->args[0]->constant.count;
    const D2sSplType *type = op->args[1]->type;
    if ((count <= LONGEST_SEARCHED_LIST && type->kind != D2S_SPL_VARCHAR) ||
        d2s_spl_is_floating(type))
        return NULL;
    D2sSplSet set = d2s_spl_set_new(run, type, count);
    for (size_t i = 0; i < count; i++) {
        D2sSplValue value =
            is_list ? op->args[i + 1]->constant : op->args[0]->constant.items[2 * i];
        if (is_missing(value))
            return NULL;
        d2s_spl_set_add(run, &set, value);
    }
    return d2s_arena_copy(&run->arena, &set, sizeof set);
}

/* The op's constant is the text, and its slot is set for <>. */
static D2sSplValue compare_with_text(D2sSplRun *run, const D2sSplOp *op)
{
    D2sSplValue value = evaluate(run, op->first);
    return is_missing(value)
               ? value
               : of_integer(same_text(text_of(value), text_of(op->constant)) != op->slot);
}

/* The same for coalesce(x, t) = t, which is how a script asks whether x is absent or empty. */
static D2sSplValue compare_with_default(D2sSplRun *run, const D2sSplOp *op)
{
    D2sSplValue value = evaluate(run, op->data);
    if (has_failed(value))
        return value;
    return of_integer((is_missing(value) || same_text(text_of(value), text_of(op->constant))) !=
                      op->slot);
}

static bool is_constant_text(const D2sSplOp *op)
{
    return is_constant(op) && !op->constant.state && op->type->kind == D2S_SPL_VARCHAR;
}

static void specialise_equality(D2sSplOp *op)
{
    const D2sSplOp *left = op->args[0];
    op->constant = op->args[1]->constant;
    op->slot = op->body == d2s_spl_fn_not_equal;
    op->eval = compare_with_text;
    if (left->eval == d2s_spl_form_coalesce && left->count == 2 &&
        is_constant_text(left->args[1]) &&
        same_text(text_of(left->args[1]->constant), text_of(op->constant))) {
        op->data = left->args[0];
        op->eval = compare_with_default;
    }
}

/* if(coalesce(old, '') = '' and new <> '', new, old), which is how a script fills a field. */
G_NO_INLINE static D2sSplValue fill(D2sSplRun *run, const D2sSplOp *op)
{
    D2sSplValue old = evaluate(run, op->args[2]);
    if (has_failed(old))
        return old;
    D2sSplValue new = is_missing(old) || !old.count ? evaluate(run, op->args[1]) : D2S_SPL_NULL;
    if (has_failed(new))
        return new;
    bool fills = !is_missing(new) && new.count;
    note_branch(run, op->slot, fills);
    return fills ? new : old;
}

/* The same between two fields, where mostly one is absent and the other has a value. */
static D2sSplValue fill_from_field(D2sSplRun *run, const D2sSplOp *op)
{
    const D2sSplCell *old = &run->cells[op->args[2]->slot], *new = &run->cells[op->args[1]->slot];
    if (!old->type && new->type == op->type &&new->value.count && !run->hook)
        return new->value;
    return fill(run, op);
}

/* if(x <> '', x) and if(x <> '', x, otherwise). */
G_NO_INLINE static D2sSplValue unless_empty(D2sSplRun *run, const D2sSplOp *op)
{
    D2sSplValue value = evaluate(run, op->first);
    if (has_failed(value))
        return value;
    bool has_text = !is_null(value) && value.count;
    note_branch(run, op->slot, has_text);
    return has_text ? value : op->count == 3 ? evaluate(run, op->args[2]) : D2S_SPL_NULL;
}

/* The same for a field, which is mostly absent where a script fills it. */
static D2sSplValue unless_field_is_empty(D2sSplRun *run, const D2sSplOp *op)
{
    if (run->cells[op->first->slot].type || run->hook)
        return unless_empty(run, op);
    return evaluate(run, op->args[2]);
}

static bool tests_emptiness(const D2sSplOp *test, D2sSplEval eval, bool is_negated)
{
    return test->eval == eval && test->slot == is_negated && !test->constant.count;
}

static bool is_fill(const D2sSplOp *op)
{
    if (op->eval != d2s_spl_form_case || op->count != 3)
        return false;
    const D2sSplOp *both = op->args[0];
    return both->eval == d2s_spl_form_and && both->count == 2 &&
           tests_emptiness(both->args[0], compare_with_default, false) &&
           both->args[0]->data == op->args[2] &&
           tests_emptiness(both->args[1], compare_with_text, true) &&
           both->args[1]->args[0] == op->args[1];
}

static bool is_unless_empty(const D2sSplOp *op)
{
    return op->eval == d2s_spl_form_case && op->count <= 3 &&
           tests_emptiness(op->args[0], compare_with_text, true) &&
           op->args[0]->first == op->args[1];
}

static bool is_field(const D2sSplOp *op)
{
    return op->eval == d2s_spl_read_field;
}

static void specialise_unless_empty(D2sSplOp *op)
{
    op->eval = is_field(op->args[1]) && op->count == 3 ? unless_field_is_empty : unless_empty;
    op->first = op->args[1];
}

/* The op's constant has the bit of each text in the list. */
static D2sSplValue is_among_texts(D2sSplRun *run, const D2sSplOp *op)
{
    D2sSplValue text = evaluate(run, op->first);
    const D2sSplSet *set = op->data;
    if (is_missing(text))
        return text;
    return of_integer((op->constant.integer & text_bit(text_of(text))) &&
                      d2s_spl_set_find(run, set, text) < set->count);
}

static void specialise_list(D2sSplRun *run, D2sSplOp *op)
{
    op->data = index_constants(run, op, true);
    if (!op->data || op->args[1]->type->kind != D2S_SPL_VARCHAR)
        return;
    op->eval = is_among_texts;
    for (uint32_t i = 1; i < op->count; i++)
        op->constant.integer |= (int64_t)text_bit(text_of(op->args[i]->constant));
}

static D2sSplValue member_by_text(D2sSplRun *run, const D2sSplOp *op)
{
    D2sSplValue map = evaluate(run, op->first);
    D2sSplValue key = is_missing(map) ? map : evaluate(run, op->args[1]);
    if (is_missing(key))
        return key;
    size_t at = find_text(map.items, map.count, 2, key);
    return at < map.count ? map.items[2 * at + 1] : D2S_SPL_NULL;
}

static void specialise_member(D2sSplRun *run, D2sSplOp *op)
{
    op->data = index_constants(run, op, false);
    if (!op->data && op->args[1]->type->kind == D2S_SPL_VARCHAR)
        op->eval = member_by_text;
}

static bool is_array_of_one(const D2sSplOp *op)
{
    return op->eval == d2s_spl_form_array && op->count == 1;
}

static bool is_map_of_one(const D2sSplOp *op)
{
    return op->body == d2s_spl_fn_map && op->count && is_array_of_one(op->args[0]) &&
           is_array_of_one(op->args[1]);
}

static void specialise_map_of_one(D2sSplOp *op)
{
    op->eval = d2s_spl_map_of_one;
    op->first = op->args[0]->first;
    op->data = op->args[1]->first;
}

static D2sSplValue parse_field(D2sSplRun *run, const D2sSplOp *op)
{
    const D2sSplCell *cell = &run->cells[op->first->slot];
    if (cell->type == &d2s_spl_unwritten)
        return cell->value;
    D2sSplValue text = evaluate(run, op->first);
    return is_missing(text) ? text : op->body(run, op, &text);
}

static D2sSplValue leave_unwritten(D2sSplRun *run, const D2sSplOp *op)
{
    D2sSplValue json = evaluate(run, op->first);
    return is_missing(json) || d2s_spl_json_fits(run, json.json) ? json : fail_limit(run, op);
}

const D2sSplOp *d2s_spl_for_field(D2sArena *arena, const D2sSplTerm *term, const D2sSplOp *op)
{
    if (op->body != d2s_spl_fn_json_format || term->args[0]->kind != D2S_SPL_TERM_CAST ||
        term->args[0]->args[0]->type->kind != D2S_SPL_MAP)
        return op;
    D2sSplOp unwritten = {leave_unwritten, op->args[0], .type = &d2s_spl_unwritten,
                          .span = op->span};
    return d2s_arena_copy(arena, &unwritten, sizeof unwritten);
}

static void specialise_json_search(D2sSplOp *op)
{
    op->body = d2s_spl_fn_regexp_extract_from_json;
    op->first = op->first->first;
}

void d2s_spl_specialise(D2sSplRun *run, D2sSplOp *op)
{
    if (op->eval == d2s_spl_form_in)
        specialise_list(run, op);
    else if (op->body == d2s_spl_fn_map_element)
        specialise_member(run, op);
    else if (op->body == d2s_spl_fn_json_parse && is_field(op->first) &&
             op->first->type == run->varchar)
        op->eval = parse_field;
    else if (is_map_of_one(op))
        specialise_map_of_one(op);
    else if (op->body == d2s_spl_fn_regexp_extract && op->count == 2 &&
             op->first->body == d2s_spl_fn_json_format)
        specialise_json_search(op);
    else if ((op->body == d2s_spl_fn_equal || op->body == d2s_spl_fn_not_equal) &&
             is_constant_text(op->args[1]))
        specialise_equality(op);
    else if (is_fill(op))
        op->eval = is_field(op->args[1]) && is_field(op->args[2]) ? fill_from_field : fill;
    else if (is_unless_empty(op))
        specialise_unless_empty(op);
}
