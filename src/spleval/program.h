/* A prepared script. */
#pragma once

#include "spleval/compile.h"
#include "spleval/stage.h"

typedef struct D2sSplFlow D2sSplFlow;
typedef D2S_LIST(const D2sSplFlow *) D2sSplFlows;

/* A statement. Its result is kept under its index for those that read it. */
struct D2sSplFlow {
    uint32_t index, source; /* index 0 is the input */
    bool is_sole_reader;    /* of the row that it works on, which it may then change in place */
    bool borrows;           /* it changes a row that others read, so it works on a copy */
    bool is_output;
    D2sStr sink;
    uint32_t point; /* of an output with no stages */
    const D2sSplPrepared *stages;
    uint32_t stage_count;
    /* If it has expand-values: the statements that descend from it, to run for each piece. */
    D2sSplFlows followers;
};

typedef struct {
    D2sProgram base;
    D2sSplCompiler compiler;
    D2sSplNames names;
    uint32_t parameter_count, flow_count;
    D2sSplFlows flows; /* those that are not followers */
} D2sSplProgram;

D2sWorker *d2s_spl_worker_new(const D2sProgram *base, const D2sHook *hook);
