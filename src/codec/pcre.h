/* PCRE2, which runs the DSL's regexes. A compiled pattern may be shared by threads. */
#pragma once

#include "base/str.h"

/* Matches anywhere, and must end a choice and begin an atomic group. PCRE2 10.42's JIT skips a
 * repeat that it believes has failed before, and after those it is wrong: `(a|)b*+a` misses "a"
 * (upstream commits 2b926df8 and f1c31432). Its search for such repeats stops at an assertion. */
#define D2S_PCRE_FENCE "(?=)"

typedef struct D2sPcre D2sPcre;

typedef struct {
    bool utf8; /* else pattern and text are bytes */
    bool whole;
    bool jit; /* dearer to compile, and several times as fast */
} D2sPcreOptions;

/* Returns: (transfer full): NULL, with the reason in `*error` (in `arena`), if it is refused. */
D2sPcre *d2s_pcre_new(D2sStr pattern, D2sPcreOptions options, D2sArena *arena, const char **error);
void d2s_pcre_free(D2sPcre *pcre);

/* Working memory, for one thread. */
typedef struct D2sPcreState D2sPcreState;
/* `step_limit` bounds the backtracking of one search; a long text gets more. */
D2sPcreState *d2s_pcre_state_new(uint32_t step_limit);
void d2s_pcre_state_free(D2sPcreState *state);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(D2sPcreState, d2s_pcre_state_free)

#define D2S_PCRE_UNSET SIZE_MAX

/* Finds the first match at or after byte `from`; with `advance`, not an empty one just there.
 * `*offsets` then has the start and end of each group, until `state` is next used.
 *
 * Returns: how many groups, the whole match among them, have offsets; 0 for no match; less if a
 * limit was reached. */
int d2s_pcre_search(const D2sPcre *pcre, D2sPcreState *state, D2sStr text, size_t from,
                    bool advance, const size_t **offsets);
