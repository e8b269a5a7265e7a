/* Pairs of a name and a value, found in a text, as one map. */
#include "translate/lower/fn/match.h"

static D2sIr *gathered(D2sLower *lw, D2sIr *marked, const char *name_regex, D2sStr prefix,
                       D2sStr suffix, bool skips_empty, bool last_wins)
{
    D2sIr *piece = PARAMETER("x", D2S_TYPE_VARCHAR);
    D2sIr *is_pair = IR(REGEXP_LIKE, piece,
                        TEXTF("^%s" D2S_KEY_MARK "[^" D2S_KEY_MARK "]%c" D2S_KEY_MARK, name_regex,
                              skips_empty ? '+' : '*'));
    D2sIr *pairs = IR(FILTER, IR(SPLIT, marked, TEXT(D2S_ITEM_MARK)), LAMBDA(piece, is_pair));
    D2sIr *map = PARAMETER("m", D2S_TYPE_TEXT_MAP), *pair = PARAMETER("x", D2S_TYPE_VARCHAR);
    D2sIr *name = IR(CONCAT, STR(prefix), d2s_match_cell(lw, pair, 0), STR(suffix));
    D2sIr *entry = IR(MAP, IR(ARRAY, name), IR(ARRAY, d2s_match_cell(lw, pair, 1)));
    D2sIr *grown = last_wins ? IR(MAP_CONCAT, map, entry) : IR(MAP_CONCAT, entry, map);
    return d2s_ir_reduce(GRAPH, pairs, EMPTY_MAP(D2S_TYPE_TEXT_MAP), LAMBDA(map, pair, grown));
}

D2sIr *d2s_pairs_map(D2sLower *lw, D2sIr *marked, const char *name_regex, D2sStr prefix,
                     D2sStr suffix, D2sDslMode mode)
{
    D2S_REST_ON_GUESS(lw, DSL_NAME_CHECK);
    D2S_STATE_CONDITION(lw, RARE_CHARACTER);
    lw->is_reordered |= !mode.if_filled;
    D2sIr *map = gathered(lw, marked, name_regex, prefix, suffix, mode.skips_empty, mode.if_filled);
    /* Under "fill" an empty value gives way to the first later one that is not. */
    if (mode.if_empty && !mode.if_filled && !mode.skips_empty)
        map = IR(MAP_CONCAT, map, gathered(lw, marked, name_regex, prefix, suffix, true, false));
    map->traits |= mode.skips_empty && map->op == D2S_IR_REDUCE ? D2S_TRAIT_NOT_EMPTY : 0;
    return map;
}
