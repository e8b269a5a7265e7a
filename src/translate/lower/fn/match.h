/* Python regexes applied to text in the IR. Each refuses a regex that RE2 cannot express. */
#pragma once

#include "translate/lower/lower.h"
#include "translate/regex/convert.h"

G_NORETURN void d2s_match_refuse(D2sLower *lw, const char *refusal);
/* re.search, or re.fullmatch if `whole`. */
D2sIr *d2s_match_test(D2sLower *lw, D2sIr *text, const D2sRegex *regex, bool whole);
/* The `wanted` groups of the first match, NULL for one that took no part. With `empty_is_absent`,
 * the caller treats '' and NULL alike, and may get either. */
D2sIr **d2s_match_groups(D2sLower *lw, D2sIr *text, const D2sRegex *regex, const uint32_t *wanted,
                         uint32_t count, bool empty_is_absent);

/* re.sub. */
D2sIr *d2s_match_replace(D2sLower *lw, D2sIr *text, const D2sRegex *regex,
                         const D2sTemplate *template, bool first_only);

/* Every match, marked in the text. A match has a cell for each of `count` templates. */
D2sIr *d2s_match_mark_all(D2sLower *lw, D2sIr *text, const D2sRegex *regex,
                          const D2sTemplate *cells, uint32_t count);
/* The same for d2s_pairs_map. What follows a match stays in its piece, which halves the pieces. */
D2sIr *d2s_match_mark_pairs(D2sLower *lw, D2sIr *text, const D2sRegex *regex,
                            const D2sTemplate *cells, uint32_t count);
const D2sTemplate *d2s_match_template(D2sLower *lw, const D2sRegex *regex, D2sStr text);
D2sTemplate d2s_match_group_template(D2sLower *lw, uint32_t group);
/* The marked matches as an array, and one of them by its number from 0. */
D2sIr *d2s_match_all(D2sLower *lw, D2sIr *marked);
D2sIr *d2s_match_numbered(D2sLower *lw, D2sIr *marked, int64_t number);
D2sIr *d2s_match_cell(D2sLower *lw, D2sIr *match, uint32_t cell);

/* pairs.c: marked matches whose two cells are a name and a value. Names that `name_regex` does not
 * match, or without one those that are empty, are left out. Of equal names the mode picks one, as
 * if they were written in turn. */
D2sIr *d2s_pairs_map(D2sLower *lw, D2sIr *marked, const char *name_regex, D2sStr prefix,
                     D2sStr suffix, D2sDslMode mode);
/* RE2 for D2S_DSL_NAME_PATTERN. */
#define D2S_RE2_NAME "_*[a-zA-Z\\x{800}-\\x{9fa5}][\\pL\\pN_.\\x{800}-\\x{9fa5}-]*"
