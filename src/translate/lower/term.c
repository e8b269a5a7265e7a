#include "translate/lower/lower.h"

D2sTerm d2s_term_of_kind(D2sKind kind, D2sIr *value)
{
    D2sTerm term = {0};
    if (kind != D2S_KIND_NONE)
        term.as[kind] = value;
    return term;
}

D2sTerm d2s_term_bool(D2sLower *lw, D2sIr *condition)
{
    return D2S_TERM(BOOL, IR(IF, condition, YES, NO));
}

D2sIr *d2s_term_holds(D2sLower *lw, D2sIr *boolean)
{
    if (boolean->op != D2S_IR_IF)
        return boolean;
    D2sIr *condition = boolean->args[0], *then = d2s_term_holds(lw, boolean->args[1]);
    D2sIr *otherwise = d2s_term_holds(lw, boolean->args[2]);
    if (then == YES)
        return otherwise == NO ? d2s_facts_settle(GRAPH, condition) : IR(OR, condition, otherwise);
    if (d2s_facts_truth(otherwise) == D2S_NO)
        return IR(AND, condition, then);
    if (d2s_facts_truth(then) == D2S_NO)
        return IR(AND, UNLESS(condition), otherwise);
    return otherwise == YES ? IR(OR, UNLESS(condition), then) : IR(IF, condition, then, otherwise);
}

D2sTerm d2s_term_fixed(D2sLower *lw, D2sDslKind kind, const D2sTerm *items, uint32_t count)
{
    D2sFixed fixed = {kind, count, items};
    return (D2sTerm){.as[D2S_KIND_FIXED] = YES, d2s_arena_copy(lw->arena, &fixed, sizeof fixed)};
}

static bool may_have(const D2sTerm *term, D2sKind kind)
{
    return term->as[kind] && !d2s_facts_absent(term->as[kind]);
}

static bool surely_has(const D2sTerm *term, D2sKind kind)
{
    return term->as[kind] && kind != D2S_KIND_JSON && d2s_facts_present(term->as[kind]);
}

D2sIr *d2s_term_only(const D2sTerm *term, D2sKind kind)
{
    for (D2sKind other = 0; other < D2S_KIND_NONE; other++) {
        if (other == kind && surely_has(term, kind))
            break;
        if (other != kind && may_have(term, other))
            return NULL;
    }
    return term->as[kind];
}

const D2sFixed *d2s_term_only_fixed(const D2sTerm *term)
{
    return d2s_term_only(term, D2S_KIND_FIXED) && surely_has(term, D2S_KIND_FIXED) ? term->fixed
                                                                                   : NULL;
}

static D2sIr *has_value(D2sLower *lw, const D2sTerm *term, D2sKind kind)
{
    return kind == D2S_KIND_JSON ? d2s_json_is_value(lw, term->as[kind]) : PRESENT(term->as[kind]);
}

D2sIr *d2s_term_is_none(D2sLower *lw, D2sTerm term)
{
    D2sIrList tests = {0};
    for (D2sKind kind = 0; kind < D2S_KIND_NONE; kind++)
        if (term.as[kind] && !(kind == D2S_KIND_INT && term.float_covers_int))
            D2S_PUSH(lw->arena, &tests, UNLESS(has_value(lw, &term, kind)));
    return IR_LIST(AND, tests);
}

/* Two containers cannot share the one place that a term has for them. */
static D2sTerm without_fixed(D2sLower *lw, D2sTerm term)
{
    D2sIr *json = d2s_term_json(
        lw, d2s_term_fixed(lw, term.fixed->kind, term.fixed->items, term.fixed->count));
    json = ONLY_IF(term.as[D2S_KIND_FIXED], json);
    for (D2sKind kind = D2S_KIND_FIXED - 1; kind >= D2S_KIND_JSON; kind--)
        if (term.as[kind])
            json = IR(IF, has_value(lw, &term, kind),
                      kind == D2S_KIND_JSON ? term.as[kind] : d2s_ir_null(GRAPH, json->type), json);
    term.as[D2S_KIND_JSON] = json;
    term.as[D2S_KIND_FIXED] = NULL;
    term.fixed = NULL;
    return term;
}

static D2sIr *choose_node(D2sLower *lw, D2sIr *condition, D2sIr *then, D2sIr *otherwise)
{
    if (!then && !otherwise)
        return NULL;
    if (!then)
        return ONLY_IF(UNLESS(condition), otherwise);
    return IR(IF, condition, then, otherwise ? otherwise : d2s_ir_null(GRAPH, then->type));
}

D2sTerm d2s_term_choose(D2sLower *lw, D2sIr *condition, D2sTerm then, D2sTerm otherwise)
{
    D2sKnown known = d2s_facts_truth(condition);
    if (known != D2S_UNKNOWN)
        return known == D2S_YES ? then : otherwise;
    if (then.fixed && otherwise.fixed && then.fixed != otherwise.fixed)
        return d2s_term_choose(lw, condition, without_fixed(lw, then),
                               without_fixed(lw, otherwise));
    D2sTerm chosen = {.fixed = then.fixed ? then.fixed : otherwise.fixed};
    chosen.utc_offset = choose_node(lw, condition, then.utc_offset, otherwise.utc_offset);
    /* Once a side surely has a kind, the later kinds need not be kept from it. */
    bool then_is_settled = false, otherwise_is_settled = false;
    for (D2sKind kind = 0; kind < D2S_KIND_NONE; kind++) {
        chosen.as[kind] = then_is_settled ? otherwise_is_settled ? NULL : otherwise.as[kind]
                          : otherwise_is_settled
                              ? then.as[kind]
                              : choose_node(lw, condition, then.as[kind], otherwise.as[kind]);
        uint32_t mark = d2s_facts_mark(GRAPH);
        d2s_facts_assume(GRAPH, condition, true);
        then_is_settled |= surely_has(&then, kind);
        d2s_facts_undo(GRAPH, mark);
        otherwise_is_settled |= surely_has(&otherwise, kind);
    }
    return chosen;
}

D2sTerm d2s_term_or(D2sLower *lw, D2sTerm term, D2sTerm fallback)
{
    D2sKind last = 0, first = D2S_KIND_NONE;
    for (D2sKind kind = 0; kind < D2S_KIND_NONE; kind++) {
        last = term.as[kind] ? kind : last;
        first = fallback.as[kind] ? MIN(first, kind) : first;
    }
    if (first == D2S_KIND_NONE)
        return term;
    if (last > first || (last == first && last >= D2S_KIND_JSON))
        return d2s_term_choose(lw, d2s_term_is_none(lw, term), fallback, term);
    /* The order of the kinds already puts the fallback last. */
    for (D2sKind kind = 0; kind <= last; kind++)
        if (term.as[kind])
            fallback.as[kind] =
                fallback.as[kind] ? IR(COALESCE, term.as[kind], fallback.as[kind]) : term.as[kind];
    fallback.fixed = term.fixed ? term.fixed : fallback.fixed;
    fallback.utc_offset = term.as[D2S_KIND_DATETIME] ? term.utc_offset : fallback.utc_offset;
    fallback.float_covers_int = false;
    return fallback;
}

D2sTerm d2s_term_join(D2sLower *lw, D2sBranch *branch, D2sTerm then, D2sTerm otherwise)
{
    d2s_branch_end(lw, branch);
    if (branch->sides[0].is_dead || branch->sides[1].is_dead)
        return branch->sides[0].is_dead ? otherwise : then;
    return d2s_term_choose(lw, branch->condition, then, otherwise);
}

D2sTerm d2s_term_raise(D2sLower *lw)
{
    d2s_path_require(lw, NO);
    return D2S_TERM_NONE;
}

typedef struct D2sOpenCase {
    D2sBranch branch;
    D2sTerm result;
} OpenCase;

D2sCases d2s_cases_of(D2sLower *lw, D2sTerm term)
{
    D2sIr *json = term.as[D2S_KIND_JSON];
    if (json) {
        D2sTerm earlier = {0}, later = term;
        for (D2sKind kind = 0; kind <= D2S_KIND_JSON; kind++) {
            earlier.as[kind] = kind < D2S_KIND_JSON ? term.as[kind] : NULL;
            later.as[kind] = NULL;
        }
        D2sTerm unpacked = d2s_term_or(lw, d2s_json_unpack(lw, json), later);
        term = d2s_term_or(lw, earlier, unpacked);
    }
    return (D2sCases){.lw = lw, .term = term};
}

static bool present_case(D2sCases *cases, D2sKind kind)
{
    D2sLower *lw = cases->lw;
    cases->kind = kind;
    cases->value = kind == D2S_KIND_NONE ? NULL : d2s_facts_narrow(GRAPH, cases->term.as[kind]);
    cases->one = d2s_term_of_kind(kind, kind == D2S_KIND_FIXED ? YES : cases->value);
    cases->one.fixed = kind == D2S_KIND_FIXED ? cases->term.fixed : NULL;
    cases->one.utc_offset = kind == D2S_KIND_DATETIME ? cases->term.utc_offset : NULL;
    cases->result = D2S_TERM_NONE;
    if (cases->value)
        d2s_facts_assume_present(GRAPH, cases->value);
    return true;
}

static bool open_case(D2sCases *cases, D2sKind kind)
{
    D2sLower *lw = cases->lw;
    D2sIr *value = cases->term.as[kind];
    if (d2s_facts_present(value)) {
        cases->next = D2S_KIND_NONE + 1;
        return present_case(cases, kind);
    }
    if (!cases->opened)
        cases->opened = d2s_arena_alloc(lw->arena, D2S_KIND_NONE * sizeof(OpenCase));
    d2s_branch_then(lw, &cases->opened[cases->open++].branch, PRESENT(value));
    return present_case(cases, kind);
}

bool d2s_cases_next(D2sCases *cases)
{
    D2sLower *lw = cases->lw;
    for (D2sKind kind = 0; cases->next && kind < D2S_KIND_NONE && !d2s_path_is_dead(lw); kind++)
        cases->doubtful |= (uint32_t)!surely_has(&cases->result, kind) << kind;
    OpenCase *latest = cases->open ? &cases->opened[cases->open - 1] : NULL;
    if (latest && !latest->branch.opposite) {
        latest->result = cases->result;
        if (!d2s_branch_else(lw, &latest->branch))
            cases->next = D2S_KIND_NONE + 1;
    }
    while (cases->next <= D2S_KIND_NONE) {
        D2sKind kind = cases->next++;
        if (kind == D2S_KIND_NONE)
            return present_case(cases, kind);
        if (may_have(&cases->term, kind))
            return open_case(cases, kind);
    }
    while (cases->open) {
        OpenCase *open = &cases->opened[--cases->open];
        cases->result = d2s_term_join(lw, &open->branch, open->result, cases->result);
    }
    /* The joins forget what each side knew of its result. */
    D2sKind first = 0;
    while (first < D2S_KIND_NONE && !cases->result.as[first])
        first++;
    if (first < D2S_KIND_NONE && !(cases->doubtful >> first & 1))
        d2s_facts_assume_present(GRAPH, cases->result.as[first]);
    return false;
}
