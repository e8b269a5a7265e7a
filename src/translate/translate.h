/* A DSL script to SPL text, or a refusal. */
#pragma once

#include "base/guess.h"
#include "dsl/tree.h"
#include "translate/regex/cache.h"

typedef enum {
    D2S_TRANSLATION_EXACT,
    D2S_TRANSLATION_CONDITIONAL,
    D2S_TRANSLATION_REFUSED,
} D2sTranslationStatus;

/* The largest shapes that samples showed where the script meets them; zero for the defaults. */
typedef struct {
    uint32_t split_items; /* events that one e_split made */
} D2sShapes;

typedef struct {
    const D2sEnvironment *environment;
    D2sShapes shapes;
    bool no_rewrite;
    bool draft;             /* write SPL with holes for what is refused */
    bool inline_resources;  /* write the environment's snapshots of outside tables into the SPL */
    D2sRegexCache *regexes; /* nullable */
} D2sTranslateOptions;

/* A stage of the SPL and a step of the script that it comes from. */
typedef struct {
    D2sSpan dsl, spl;
} D2sLink;

typedef struct {
    D2sTranslationStatus status;
    D2sStr spl; /* empty if refused, unless a draft was asked for */
    D2sConditionSet conditions;
    D2sGuessSet guesses;
    uint32_t stages;
    bool writes_default;           /* the unnamed data set, for the job's first destination */
    D2S_LIST(D2sStr) data_sets;    /* the named outputs */
    D2S_LIST(D2sStr) destinations; /* for each, who takes it; one may take several */
    D2S_LIST(D2sLink) links;
} D2sTranslation;

/* `script` has no errors. Returns: the result, in `arena`. A refusal adds its errors to `diags`. */
const D2sTranslation *d2s_translate(D2sArena *arena, const D2sDslScript *script,
                                    const D2sTranslateOptions *options, D2sDiags *diags);

typedef struct {
    const char *conditions; /* when it translates, or NULL for always */
    const char *refusal;    /* what SPL lacks, or NULL if it translates */
} D2sSupport;

D2sSupport d2s_translate_support(const D2sDslFunction *function);
