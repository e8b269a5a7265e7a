/* JSON text inside fields: parsed once an event, and followed along paths. */
#pragma once

#include "spleval/eval.h"

typedef struct {
    D2sStr key;
    int64_t index; /* the key as a position in an array, or -1 */
} D2sSplPathStep;

typedef D2S_LIST(D2sSplPathStep) D2sSplPath;

/* Returns: NULL unless all of `text` is JSON. */
const D2sJson *d2s_spl_json_parse(D2sSplRun *run, D2sStr text);
/* Returns: NULL if `json` (nullable) has nothing at the path. Of equal keys, the first counts. */
const D2sJson *d2s_spl_json_follow(const D2sJson *json, const D2sSplPath *path);
/* As Presto does, reads broken text as far as the end of the value that the path names. */
const D2sJson *d2s_spl_json_salvage(D2sSplRun *run, D2sStr text, const D2sSplPath *path);
D2sStr d2s_spl_json_text(D2sSplRun *run, const D2sJson *json);
/* The same for what an unwritten cell holds. */
D2sStr d2s_spl_json_write_once(D2sSplRun *run, const D2sJson *object);
/* Whether that text is within the limits. */
bool d2s_spl_json_fits(D2sSplRun *run, const D2sJson *json);

static inline bool d2s_spl_json_is_scalar(const D2sJson *json)
{
    return json->kind != D2S_JSON_ARRAY && json->kind != D2S_JSON_OBJECT;
}

bool d2s_spl_json_is_integer(D2sStr number);
