/* Tests of fields: e_search's queries and e_match. */
#include <math.h>

#include "dsl/search.h"
#include "translate/lower/fn/match.h"
#include "translate/regex/analyse.h"

static D2sIr *glob_test(D2sLower *lw, D2sIr *text, const D2sGlob *glob)
{
    D2sNames parts = {0};
    D2sBuf part = {.arena = lw->arena};
    for (uint32_t i = 0; i <= glob->count; i++) {
        if (i == glob->count || glob->items[i].kind == D2S_GLOB_RUN) {
            D2S_PUSH(lw->arena, &parts, d2s_buf_str(&part));
            part = (D2sBuf){.arena = lw->arena};
        } else if (glob->items[i].kind == D2S_GLOB_ONE) {
            d2s_buf_add_byte(&part, D2S_ANY_CHARACTER);
        } else {
            d2s_buf_add(&part, glob->items[i].text);
        }
    }
    return d2s_text_like(lw, text, parts.items, parts.count);
}

static D2sIr *bound_value(D2sLower *lw, const D2sSearchBound *bound)
{
    const double largest_exact = 9007199254740992.0;
    if (!isfinite(bound->value))
        d2s_lower_refuse(lw, "Use a smaller number.", "a bound is too large for a float");
    bool is_whole = fabs(bound->value) < largest_exact && bound->value == trunc(bound->value);
    return is_whole ? INT((int64_t)bound->value) : REAL(bound->value);
}

static D2sIr *range_test(D2sLower *lw, D2sIr *text, const D2sSearch *term)
{
    const D2sSearchBound *low = &term->low, *high = &term->high;
    D2sIr *number = d2s_lower_read_float(lw, text);
    if (number->op == D2S_IR_CAST && number->args[0]->type == D2S_TYPE_BIGINT)
        number = number->args[0];
    if (low->is_set && high->is_set && low->value == high->value && !low->is_strict &&
        !high->is_strict)
        return IR(EQ, number, bound_value(lw, low));
    D2sIr *above = low->is_set ? IR_TYPED(low->is_strict ? D2S_IR_GT : D2S_IR_GE, 0, number,
                                          bound_value(lw, low))
                               : PRESENT(number);
    D2sIr *below = high->is_set ? IR_TYPED(high->is_strict ? D2S_IR_LT : D2S_IR_LE, 0, number,
                                           bound_value(lw, high))
                                : YES;
    return IR(AND, above, below);
}

static D2sIr *value_test(D2sLower *lw, D2sIr *text, const D2sSearch *term)
{
    return term->kind == D2S_SEARCH_TEXT    ? glob_test(lw, text, &term->glob)
           : term->kind == D2S_SEARCH_REGEX ? d2s_match_test(lw, text, term->regex, false)
                                            : range_test(lw, text, term);
}

static D2sIr *query_test(D2sLower *lw, const D2sSearch *query)
{
    if (query->kind == D2S_SEARCH_NOT)
        return UNLESS(query_test(lw, query->items.items[0]));
    if (query->kind == D2S_SEARCH_OR || query->kind == D2S_SEARCH_AND) {
        D2sIrList tests = {0};
        for (uint32_t i = 0; i < query->items.count; i++)
            D2S_PUSH(lw->arena, &tests, query_test(lw, query->items.items[i]));
        return query->kind == D2S_SEARCH_OR ? IR_LIST(OR, tests) : IR_LIST(AND, tests);
    }
    if (query->field.len)
        return value_test(lw, d2s_field_get(lw, query->field), query);
    D2sIr *values = IR(MAP_VALUES, d2s_others_whole_event(lw));
    D2sIr *value = PARAMETER("x", D2S_TYPE_VARCHAR);
    return IR(ANY_MATCH, values, LAMBDA(value, value_test(lw, value, query)));
}

D2sIr *d2s_lower_query(D2sLower *lw, D2sStr text)
{
    const char *fault;
    const D2sSearch *query = d2s_search_parse(lw->arena, text, &fault);
    if (!query)
        d2s_lower_refuse(lw, "Correct the query.", "its query is faulty: %s", fault);
    D2S_REST_ON_GUESS(lw, DSL_SEARCH);
    if (d2s_search_mixes_operators(query))
        d2s_diag_add(lw->diags, D2S_SEVERITY_WARNING, "query-precedence", lw->call->span,
                     "a query mixes \"and\" with \"or\"; \"and\" is taken to bind first")
            ->hint = "The vendor gives no precedence. Add brackets to say what you mean.";
    return query_test(lw, query);
}

D2sTerm d2s_lower_search(D2sLower *lw, const D2sDslNode *call)
{
    return d2s_term_bool(
        lw, d2s_lower_query(lw, d2s_constant_text_of(lw, d2s_dsl_arg(call, "query"), "query")));
}

static D2sIr *field_matches(D2sLower *lw, const D2sDslNode *field, const D2sDslNode *pattern)
{
    D2sIr *text = d2s_others_named(lw, d2s_term_need(lw, d2s_lower_expr(lw, field), D2S_KIND_STR));
    D2sStr source = d2s_constant_text_of(lw, pattern, "regex");
    bool whole = CONSTANT_FLAG("full");
    if (d2s_regex_is_literal(source))
        return whole ? IR(EQ, text, STR(source)) : d2s_text_contains(lw, text, STR(source));
    return d2s_match_test(lw, text, d2s_constant_regex(lw, source), whole);
}

D2sTerm d2s_lower_match(D2sLower *lw, const D2sDslNode *call)
{
    return d2s_term_bool(lw, field_matches(lw, d2s_dsl_arg(call, "field"), ARG_NODE("pattern")));
}

D2sTerm d2s_lower_match_several(D2sLower *lw, const D2sDslNode *call)
{
    D2sIrList tests = {0};
    for (uint32_t i = 0; i < call->count; i += 2)
        D2S_PUSH(lw->arena, &tests, field_matches(lw, call->items[i], call->items[i + 1]));
    return d2s_term_bool(lw, IS_CALL_OF(e_match_all) ? IR_LIST(AND, tests) : IR_LIST(OR, tests));
}
