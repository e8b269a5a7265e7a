/* The last stages of an output: its fields are written or renamed, those that must go are removed,
 * and those named at run time are added. */
#include "translate/ir/escape.h"
#include "translate/rewrite/rewrite.h"
#include "translate/schedule/scheduler.h"

enum {
    MOST_LISTED_SCRATCH = 3,
    MOST_TIME_CHOICES = 12,
};

typedef D2S_LIST(D2sStr) Names;

static bool is_time_or_nothing(const D2sIr *value, const D2sIr *time)
{
    if (value->op == D2S_IR_IF && value->height < MOST_TIME_CHOICES)
        return is_time_or_nothing(value->args[1], time) && is_time_or_nothing(value->args[2], time);
    return value == time || value->op == D2S_IR_NULL;
}

static D2sIr *typed_value(D2sScheduler *s, uint32_t slot, D2sIr *text)
{
    D2sIr *input = s->plan->inputs.items[slot];
    D2sIr *number = d2s_rewrite_typed_source(text);
    /* The tags that choose a destination must be text. */
    if (number && d2s_str_starts_with(s->names.items[slot], D2S_STR("__tag__:__sls_etl_output_")))
        number = NULL;
    D2sIr *value = number && (GRAPH->rewrite || d2s_is_time_field(s, slot)) ? number : text;
    /* Where the DSL removes the time, SPL keeps it. */
    if (d2s_is_time_field(s, slot) && number && is_time_or_nothing(number, input))
        return NULL;
    if (d2s_is_time_field(s, slot) && !number) {
        D2sIr *args[] = {d2s_ir_plain(GRAPH, &(D2sIrCall){D2S_IR_TRY_CAST, input->type, &text, 1}),
                         input};
        value = d2s_ir_plain(GRAPH, &(D2sIrCall){D2S_IR_COALESCE, input->type, args, 2});
    }
    return value;
}

static D2sIr *additions_text(D2sScheduler *s, const D2sOutput *output)
{
    if (!output->rest.additions)
        return NULL;
    D2sIr *json =
        d2s_ir_plain(GRAPH, &(D2sIrCall){D2S_IR_CAST, D2S_TYPE_JSON, &output->rest.additions, 1});
    return HINT(d2s_ir_plain(GRAPH, &(D2sIrCall){D2S_IR_JSON_FORMAT, D2S_TYPE_VARCHAR, &json, 1}),
                "more");
}

D2sWants d2s_wants_of(D2sScheduler *s, const D2sOutput *output)
{
    D2sWants wants = {D2S_NEW(s->arena, D2sIr *, s->plan->inputs.count),
                      .additions = additions_text(s, output)};
    D2sWrites *writes = &wants.writes;
    writes->items = d2s_arena_alloc(s->arena, s->plan->inputs.count * sizeof *writes->items);
    for (uint32_t slot = 0; slot < s->plan->inputs.count; slot++) {
        const D2sAssigned *field = &output->fields[slot];
        if (field->text && field->text->op != D2S_IR_NULL &&
            (wants.values[slot] = typed_value(s, slot, field->text)))
            writes->items[writes->count++] = (D2sWrite){slot, wants.values[slot], field->step};
    }
    return wants;
}

bool d2s_may_move(const D2sPipeline *pipeline, uint32_t field, const D2sIr *value)
{
    const D2sIr *old = pipeline->contents.items[field];
    if (value->type != D2S_TYPE_VARCHAR || old->type != D2S_TYPE_VARCHAR)
        return false;
    for (uint32_t i = 0; value->op == D2S_IR_COALESCE && i < value->count; i++)
        if (value->args[i] == old)
            return true;
    return d2s_facts_present(value) || d2s_facts_absent(old);
}

static inline bool must_go(const D2sScheduler *s, const D2sOutput *output, uint32_t field)
{
    if (field >= s->plan->inputs.count)
        return true;
    const D2sIr *text = output->fields[field].text;
    return !d2s_is_time_field(s, field) &&
           (text ? text->op == D2S_IR_NULL
                 : !d2s_removals_spare(output->rest.removals, s->names.items[field]));
}

static bool is_moved(const D2sRun *run, uint32_t field)
{
    for (uint32_t i = 0; i < run->moves.count; i++)
        if (run->moves.items[i].from == field)
            return true;
    return false;
}

/* Returns: a field that must go anyway and whose renaming gives `slot` its value, if any. */
static uint32_t source_of_move(const D2sScheduler *s, const D2sPipeline *pipeline,
                               const D2sOutput *output, uint32_t slot, const D2sIr *value)
{
    if (!GRAPH->rewrite || !d2s_may_move(pipeline, slot, value))
        return D2S_NO_FIELD;
    uint32_t from = d2s_holder(pipeline, value);
    if (from == D2S_NO_FIELD && value->op == D2S_IR_COALESCE && value->count == 2 &&
        value->args[1] == pipeline->contents.items[slot])
        from = d2s_holder(pipeline, value->args[0]);
    return from != D2S_NO_FIELD && must_go(s, output, from) ? from : D2S_NO_FIELD;
}

static void add_renames(D2sScheduler *s, D2sPipeline *pipeline, const D2sRun *run)
{
    D2sSplStage *stage = NULL;
    for (uint32_t i = 0; i < run->moves.count; i++) {
        const D2sMove *move = &run->moves.items[i];
        stage = stage ? stage : d2s_add_stage(s, pipeline, D2S_SPL_PROJECT_RENAME);
        d2s_add_item(s, stage, s->names.items[move->to],
                     d2s_emit_word(s, D2S_SPL_EXPR_NAME, s->names.items[move->from]));
        d2s_add_anchor(s, pipeline, move->step);
        D2S_SCHEDULE_GUESS(s, SPL_OVERWRITE);
    }
}

typedef struct {
    D2sScheduler *s;
    D2sPipeline *pipeline;
    const D2sOutput *output;
    Names kept;          /* whatever the removals say */
    Names gone, scratch; /* still to be removed by name */
    Names patterns;      /* and by wildcard */
} Leaver;

static bool has_star(const D2sStr *names, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (memchr(names[i].ptr, '*', names[i].len))
            return true;
    return false;
}

static bool has_name(const Names *names, D2sStr name)
{
    for (uint32_t i = 0; i < names->count; i++)
        if (d2s_str_equal(names->items[i], name))
            return true;
    return false;
}

static void forget_removed(Names *names, const D2sRemoval *removal)
{
    uint32_t left = 0;
    for (uint32_t i = 0; i < names->count; i++)
        if (!d2s_removal_takes(removal, names->items[i]))
            names->items[left++] = names->items[i];
    names->count = left;
}

static void add_names(D2sScheduler *s, D2sSplStage *stage, const Names *names)
{
    for (uint32_t i = 0; i < names->count; i++)
        d2s_add_item(s, stage, names->items[i], NULL);
}

static void add_project(Leaver *leaver, const D2sRemoval *removal)
{
    D2sScheduler *s = leaver->s;
    Names names = {0};
    for (uint32_t i = 0; i < removal->wildcard_count; i++) {
        D2sStr name = removal->wildcards[i];
        if (!has_name(&leaver->gone, name) && !d2s_str_is(name, D2S_FIELD_TIME) &&
            !d2s_str_is(name, D2S_FIELD_TIME_NS) && !has_name(&names, name))
            D2S_PUSH(s->arena, &names, name);
    }
    for (uint32_t i = 0; i < leaver->kept.count; i++)
        if (d2s_removal_takes(removal, leaver->kept.items[i]))
            D2S_PUSH(s->arena, &names, leaver->kept.items[i]);
    if (!names.count)
        D2S_PUSH(s->arena, &names, D2S_STR(D2S_FIELD_TIME));
    D2sSplStage *stage = d2s_add_stage(s, leaver->pipeline, D2S_SPL_PROJECT);
    add_names(s, stage, &names);
    forget_removed(&leaver->gone, removal);
    forget_removed(&leaver->scratch, removal);
    if (has_star(removal->wildcards, removal->wildcard_count))
        d2s_add_flag(s, stage, "wildcard", NULL);
    else
        leaver->gone.count = 0;
    d2s_add_anchor(s, leaver->pipeline, removal->step);
}

/* Only pack-fields takes a regex, so the fields are packed and the pack is thrown away. */
static void add_pack_away(Leaver *leaver, const D2sRemoval *removal)
{
    D2sScheduler *s = leaver->s;
    D2sSplStage *stage = d2s_add_stage(s, leaver->pipeline, D2S_SPL_PACK_FIELDS);
    D2sBuf spared = {.arena = s->arena};
    if (removal->keeps)
        d2s_buf_add(&spared, removal->regex);
    else
        d2s_add_flag(s, stage, "include", d2s_emit_word(s, D2S_SPL_EXPR_STRING, removal->regex));
    for (uint32_t i = 0; i < leaver->kept.count; i++)
        if (d2s_removal_takes(removal, leaver->kept.items[i])) {
            d2s_buf_add_text(&spared, spared.len ? "|" : "");
            d2s_re2_escape(&spared, leaver->kept.items[i]);
        }
    if (spared.len)
        d2s_add_flag(s, stage, "exclude",
                     d2s_emit_word(s, D2S_SPL_EXPR_STRING, d2s_buf_str(&spared)));
    uint32_t field = d2s_new_scratch(s, leaver->pipeline, D2S_STR("removed"));
    D2sStr pack = s->names.items[field];
    d2s_add_item(s, stage, pack, NULL);
    D2S_PUSH(s->arena, &leaver->scratch, pack);
    d2s_add_anchor(s, leaver->pipeline, removal->step);
    D2S_SCHEDULE_GUESS(s, SPL_PACK_ALL);
}

static void add_removal(Leaver *leaver, const D2sRemoval *removal)
{
    bool fits = removal->wildcard_count || !removal->regex.len;
    bool is_wild = has_star(removal->wildcards, removal->wildcard_count);
    for (uint32_t i = 0; fits && i < leaver->kept.count; i++)
        if (d2s_removal_takes(removal, leaver->kept.items[i]))
            fits = removal->keeps && !(is_wild && has_star(&leaver->kept.items[i], 1));
    if (!fits) {
        add_pack_away(leaver, removal);
    } else if (removal->keeps) {
        add_project(leaver, removal);
    } else {
        for (uint32_t i = 0; i < removal->wildcard_count; i++)
            if (!has_name(&leaver->patterns, removal->wildcards[i]))
                D2S_PUSH(leaver->s->arena, &leaver->patterns, removal->wildcards[i]);
        forget_removed(&leaver->gone, removal);
    }
}

static void add_project_away(Leaver *leaver, const Names *exact, const Names *patterns)
{
    D2sScheduler *s = leaver->s;
    const D2sOutput *output = leaver->output;
    if (exact->count + patterns->count == 0)
        return;
    D2sSplStage *stage = d2s_add_stage(s, leaver->pipeline, D2S_SPL_PROJECT_AWAY);
    if (patterns->count)
        d2s_add_flag(s, stage, "wildcard", NULL);
    add_names(s, stage, exact);
    add_names(s, stage, patterns);
    for (uint32_t slot = 0; slot < s->plan->inputs.count && exact->count; slot++)
        if (output->fields[slot].text && must_go(s, output, slot))
            d2s_add_anchor(s, leaver->pipeline, output->fields[slot].step);
    for (const D2sRemoval *each = output->rest.removals; each && patterns->count;
         each = each->earlier)
        d2s_add_anchor(s, leaver->pipeline, each->step);
}

static void add_removals(Leaver *leaver, D2sStr additions)
{
    D2sScheduler *s = leaver->s;
    if (additions.len)
        D2S_PUSH(s->arena, &leaver->kept, additions);
    for (const D2sRemoval *each = leaver->output->rest.removals; each; each = each->earlier)
        add_removal(leaver, each);
    bool may_be_wild = !has_star(leaver->gone.items, leaver->gone.count);
    if (additions.len || !may_be_wild) {
        add_project_away(leaver, &(Names){0}, &leaver->patterns);
        leaver->patterns.count = 0;
    }
    if (additions.len) {
        D2sSplStage *stage = d2s_add_stage(s, leaver->pipeline, D2S_SPL_PARSE_JSON);
        D2S_PUSH(s->arena, &stage->operands, d2s_emit_word(s, D2S_SPL_EXPR_NAME, additions));
        D2S_PUSH(s->arena, &leaver->scratch, additions);
        D2S_SCHEDULE_GUESS(s, SPL_OVERWRITE);
    }
    if (may_be_wild && leaver->scratch.count > (leaver->patterns.count ? 0 : MOST_LISTED_SCRATCH))
        D2S_PUSH(s->arena, &leaver->patterns, D2S_STR(D2S_SCRATCH_PREFIX "*"));
    else
        for (uint32_t i = 0; i < leaver->scratch.count; i++)
            D2S_PUSH(s->arena, &leaver->gone, leaver->scratch.items[i]);
    add_project_away(leaver, &leaver->gone, &leaver->patterns);
}

/* A trunk may have computed them already. */
static uint32_t field_for_additions(D2sScheduler *s, D2sPipeline *pipeline, const D2sWay *way,
                                    D2sRun *run)
{
    D2sIr *additions = way->wants.additions;
    if (!additions)
        return D2S_NO_FIELD;
    uint32_t field = d2s_holder(pipeline, additions);
    if (field != D2S_NO_FIELD && field >= s->plan->inputs.count && !is_moved(run, field))
        return field;
    field = d2s_new_scratch(s, pipeline, additions->hint);
    D2S_PUSH(s->arena, &run->writes,
             (D2sWrite){field, additions, way->output->rest.additions->step});
    return field;
}

void d2s_leave(D2sScheduler *s, D2sPipeline *pipeline, const D2sWay *way, D2sIrList conditions)
{
    const D2sOutput *output = way->output;
    D2sRun run = {conditions, .is_last = true};
    for (uint32_t i = 0; i < way->wants.writes.count; i++) {
        const D2sWrite *write = &way->wants.writes.items[i];
        if (d2s_is_written(pipeline, write))
            continue;
        uint32_t from = source_of_move(s, pipeline, output, write->field, write->value);
        if (from != D2S_NO_FIELD && !is_moved(&run, from))
            D2S_PUSH(s->arena, &run.moves, (D2sMove){write->field, from, write->step});
        else
            D2S_PUSH(s->arena, &run.writes, *write);
    }
    uint32_t added = field_for_additions(s, pipeline, way, &run);
    d2s_run_stages(s, pipeline, &run);
    add_renames(s, pipeline, &run);

    Leaver leaver = {s, pipeline, output};
    for (uint32_t field = 0; field < pipeline->contents.count; field++) {
        bool is_input = field < s->plan->inputs.count;
        if (is_input ? !output->fields[field].text || d2s_is_time_field(s, field)
                     : !pipeline->contents.items[field] || field == added)
            continue;
        /* A rename of an absent field leaves nothing behind either. */
        if (!is_moved(&run, field))
            D2S_PUSH(s->arena,
                     !is_input                   ? &leaver.scratch
                     : must_go(s, output, field) ? &leaver.gone
                                                 : &leaver.kept,
                     s->names.items[field]);
    }
    add_removals(&leaver, added == D2S_NO_FIELD ? (D2sStr){0} : s->names.items[added]);
}
