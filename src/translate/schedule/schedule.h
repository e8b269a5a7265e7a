/* A plan as SPL. Only this folder knows stages, scratch fields and data sets. */
#pragma once

#include "spl/tree.h"
#include "translate/ir/plan.h"
#include "translate/translate.h"

/* The vendor's limits: the later, tighter pair is aimed at, and the earlier one never passed. */
enum {
    D2S_STAGES_ADVISED = 16,
    D2S_BYTES_ADVISED = 10 * 1000,
    D2S_STAGES_MOST = 64,
    D2S_BYTES_MOST = 128 * 1000,
    D2S_DESTINATIONS_MOST = 20,
};

/* Where the work of a step shows: an item of a stage, a stage, or else a statement. */
typedef struct {
    uint32_t step;
    D2sSplStatement *statement;
    D2sSplStage *stage;
    uint32_t stage_number; /* in the whole script, from 0 */
    int32_t item;          /* or -1 */
} D2sAnchor;

typedef struct {
    D2sSplScript script;
    D2S_LIST(D2sAnchor) anchors;
    uint32_t stages;
    uint32_t
        least_stages; /* that any style needs: to choose an output, and to add fields by name */
    bool is_too_long; /* it was given up */
    bool writes_default;
    D2S_LIST(D2sStr) data_sets;
    D2S_LIST(D2sStr) destinations;
    D2sGuessSet guesses;
} D2sSchedule;

/* Each repeats more text than the one before, to save stages. */
typedef enum {
    D2S_STYLE_USUAL,
    D2S_STYLE_FEW_BRANCHES,
    D2S_STYLE_FEW_FIELDS,
} D2sStyle;

D2sSchedule d2s_schedule(D2sIrGraph *ir, const D2sPlan *plan, D2sStyle style, uint32_t most_stages);

/* Puts each of the script's comments above the work of the step that it speaks of. */
void d2s_schedule_comments(D2sArena *arena, D2sSchedule *schedule, const D2sDslScript *script);
