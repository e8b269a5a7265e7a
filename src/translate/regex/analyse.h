/* What can be told about a Python regex without running it on an event. */
#pragma once

#include "dsl/regex.h"

/* Literal parts with any run of characters between each two: one part is an exact text. */
typedef D2S_LIST(D2sStr) D2sWildcard;
typedef D2S_LIST(D2sWildcard) D2sWildcards;

typedef enum {
    D2S_REGEX_ON_VALUES, /* a search in any text */
    D2S_REGEX_ON_WHOLE_VALUES,
    /* A whole match of field names, which are taken to hold no newline. `.+` counts as `.*` at the
     * end of a name that has nothing else, or after "__tag__:", since no name or tag is empty. */
    D2S_REGEX_ON_NAMES,
} D2sRegexSubject;

/* Whether the texts that match are just those of at most `limit` wildcards. `a|b` gives two exact
 * texts on whole values, and *a* and *b* as a search. */
bool d2s_regex_as_wildcards(D2sArena *arena, const D2sRegex *regex, D2sRegexSubject subject,
                            uint32_t limit, D2sWildcards *wildcards);

typedef enum {
    D2S_REGEX_NO,
    D2S_REGEX_YES,
    D2S_REGEX_UNKNOWN, /* too much work */
} D2sRegexAnswer;

/* re.search, or re.fullmatch if `whole`, on a constant. */
D2sRegexAnswer d2s_regex_matches(const D2sRegex *regex, D2sStr text, bool whole);

typedef struct {
    D2sCharSet characters; /* all that it can hold */
    uint32_t min_length, max_length;
    bool may_be_absent;
    bool only_digits; /* of \d, which takes non-ASCII digits too */
} D2sRegexGroupFacts;

/* Group 0 is the whole match. */
D2sRegexGroupFacts d2s_regex_group_facts(D2sArena *arena, const D2sRegex *regex, uint32_t group);
