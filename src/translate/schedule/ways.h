/* What several outputs have in common, and which of them are worth doing together. */
#pragma once

#include "translate/schedule/scheduler.h"

/* Without those that the others imply. */
D2sIrList d2s_ways_simplified(D2sScheduler *s, const D2sPipeline *pipeline, D2sIrList conditions);
/* Where a = '2', it need not be said that a <> '1'. What every way demands is left, to be shared.
 */
void d2s_ways_drop_implied(D2sScheduler *s, const D2sPipeline *pipeline, D2sWay *ways,
                           uint32_t count);
/* Takes from the ways what they all demand. */
D2sRun d2s_ways_common_run(D2sScheduler *s, const D2sPipeline *pipeline, D2sWay *ways,
                           uint32_t count);
/* Tells the run what a way will still need after it. */
void d2s_ways_add_later(D2sScheduler *s, const D2sPipeline *pipeline, D2sRun *run,
                        const D2sWay *way, uint32_t branch);
/* Returns: where the group that begins at `first` ends. Those past the next split stay together, so
 * that each product goes through all of them before the next. */
uint32_t d2s_ways_end_of_group(D2sScheduler *s, const D2sPipeline *pipeline, const D2sRun *run,
                               const D2sWay *ways, uint32_t first, uint32_t count);
