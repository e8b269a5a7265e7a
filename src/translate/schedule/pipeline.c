/* A statement's stages, and which field holds which value after them. */
#include "translate/schedule/scheduler.h"

enum {
    LONGEST_HINT = 24,
    MOST_TRIED = 10, /* small numbers, before one that is surely free */
};

void d2s_hold(D2sScheduler *s, D2sPipeline *pipeline, uint32_t field, D2sIr *node)
{
    bool is_faithful = !d2s_is_time_field(s, field) || node == s->plan->inputs.items[field];
    if (is_faithful && !d2s_ir_is_constant(node) && d2s_holder(pipeline, node) == D2S_NO_FIELD)
        node->holder = field;
    pipeline->contents.items[field] = node;
}

static bool is_in_use(const D2sScheduler *s, const D2sPipeline *pipeline, D2sStr name)
{
    for (uint32_t i = s->plan->inputs.count; i < pipeline->contents.count; i++)
        if (pipeline->contents.items[i] && d2s_str_equal(s->names.items[i], name))
            return true;
    return false;
}

uint32_t d2s_new_scratch(D2sScheduler *s, D2sPipeline *pipeline, D2sStr hint)
{
    D2sBuf name = {.arena = s->arena};
    d2s_buf_add_text(&name, D2S_SCRATCH_PREFIX);
    for (size_t i = 0; i < MIN(hint.len, LONGEST_HINT); i++)
        if (g_ascii_isalnum(hint.ptr[i]))
            d2s_buf_add_byte(&name, hint.ptr[i]);
        else if (name.ptr[name.len - 1] != '_' && i + 1 < hint.len &&
                 g_ascii_isalnum(hint.ptr[i + 1]))
            d2s_buf_add_byte(&name, '_');
    size_t stem = name.len;
    bool has_hint = stem > strlen(D2S_SCRATCH_PREFIX);
    for (uint32_t number = 1 + has_hint;
         name.len == strlen(D2S_SCRATCH_PREFIX) || is_in_use(s, pipeline, d2s_buf_str(&name));
         number++) {
        name.len = stem;
        d2s_buf_add_text(&name, has_hint ? "_" : "");
        d2s_buf_add_int(&name, number < MOST_TRIED ? number : number + s->names.count);
    }
    while (pipeline->contents.count < s->names.count)
        D2S_PUSH(s->arena, &pipeline->contents, NULL);
    D2S_PUSH(s->arena, &s->names, d2s_buf_str(&name));
    D2S_PUSH(s->arena, &pipeline->contents, NO_TEXT);
    return s->names.count - 1;
}

D2sSplStage *d2s_add_stage(D2sScheduler *s, D2sPipeline *pipeline, D2sSplInstruction instruction)
{
    D2sSplStage *stage = D2S_NEW(s->arena, D2sSplStage, 1);
    stage->instruction = instruction;
    D2S_PUSH(s->arena, &pipeline->statement->stages, stage);
    s->result.is_too_long |= ++s->result.stages > s->most_stages;
    return stage;
}

void d2s_add_item(D2sScheduler *s, D2sSplStage *stage, D2sStr name, const D2sSplExpr *value)
{
    D2S_PUSH(s->arena, &stage->items, (D2sSplItem){name, value});
}

void d2s_add_flag(D2sScheduler *s, D2sSplStage *stage, const char *name, const D2sSplExpr *value)
{
    D2S_PUSH(s->arena, &stage->flags, (D2sSplFlag){d2s_str(name), value});
}

void d2s_add_anchor(D2sScheduler *s, const D2sPipeline *pipeline, uint32_t step)
{
    D2sSplStatement *statement = pipeline->statement;
    D2sSplStage *stage = statement->stages.items[statement->stages.count - 1];
    int32_t item = stage->instruction == D2S_SPL_EXTEND ? (int32_t)stage->items.count - 1 : -1;
    D2S_PUSH(s->arena, &s->result.anchors,
             (D2sAnchor){step, statement, stage, s->result.stages - 1, item});
}
