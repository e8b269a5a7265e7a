/* The passes, in order: lower (inferring and rewriting as nodes are made), schedule, print. */
#include "spl/print.h"
#include "translate/lower/lower.h"
#include "translate/schedule/schedule.h"

typedef struct {
    D2sSchedule schedule;
    D2sStr text;
    D2sSpan *places; /* of the stages */
} Writing;

static Writing write_spl(D2sLower *lw, const D2sDslScript *script, D2sSchedule schedule)
{
    Writing writing = {schedule};
    if (writing.schedule.is_too_long)
        return writing;
    d2s_schedule_comments(lw->arena, &writing.schedule, script);
    writing.places = D2S_NEW(lw->arena, D2sSpan, writing.schedule.stages);
    D2sBuf text = d2s_buf_sized(lw->arena, D2S_BYTES_ADVISED);
    d2s_spl_print(&text, &writing.schedule.script, writing.places);
    writing.text = d2s_buf_str(&text);
    return writing;
}

static bool fits(const Writing *writing, uint32_t stages, size_t bytes)
{
    return !writing->schedule.is_too_long && writing->schedule.stages <= stages &&
           writing->text.len <= bytes;
}

/* Sharing makes a script short, but costs stages. */
static Writing best_writing(D2sLower *lw, const D2sDslScript *script)
{
    uint32_t most = 2 * D2S_STAGES_MOST;
    Writing best = write_spl(lw, script, d2s_schedule(GRAPH, &lw->plan, D2S_STYLE_USUAL, most));
    bool must_shrink = !fits(&best, D2S_STAGES_MOST, D2S_BYTES_MOST);
    /* Less sharing seldom saves half of the stages, or any bytes. */
    bool may_fit = fits(&best, 2 * D2S_STAGES_ADVISED, D2S_BYTES_ADVISED) &&
                   best.schedule.least_stages <= D2S_STAGES_ADVISED;
    if (best.schedule.stages <= D2S_STAGES_ADVISED || !(must_shrink || may_fit))
        return best;
    most = must_shrink ? most : D2S_STAGES_ADVISED;
    /* Far over the limit, the flattest style shows whether the others are worth a try. */
    D2sSchedule flattest = {0};
    if (best.schedule.stages > D2S_STAGES_ADVISED + D2S_STAGES_ADVISED / 4)
        flattest = d2s_schedule(GRAPH, &lw->plan, D2S_STYLE_FEW_FIELDS, most);
    if (!must_shrink && flattest.stages > D2S_STAGES_ADVISED)
        return best;
    for (D2sStyle style = D2S_STYLE_FEW_BRANCHES;
         style <= D2S_STYLE_FEW_FIELDS && best.schedule.stages > D2S_STAGES_ADVISED; style++) {
        D2sSchedule schedule = style == D2S_STYLE_FEW_FIELDS && flattest.stages
                                   ? flattest
                                   : d2s_schedule(GRAPH, &lw->plan, style, most);
        if (!must_shrink && schedule.stages > D2S_STAGES_ADVISED)
            continue;
        Writing flatter = write_spl(lw, script, schedule);
        if (must_shrink || fits(&flatter, D2S_STAGES_ADVISED, D2S_BYTES_ADVISED))
            best = flatter;
        must_shrink = !fits(&best, D2S_STAGES_MOST, D2S_BYTES_MOST);
    }
    return best;
}

static bool check_length(const Writing *writing, D2sSpan where, D2sDiags *diags)
{
    const char *hint = "Divide the script between two jobs, or make its tables smaller.";
    if (!fits(writing, D2S_STAGES_MOST, D2S_BYTES_MOST)) {
        d2s_diag_error(diags, "too-long", where,
                       "the SPL would be past the service's limit of %d stages or %d KB",
                       D2S_STAGES_MOST, D2S_BYTES_MOST / 1000)
            ->hint = hint;
        return false;
    }
    if (!fits(writing, D2S_STAGES_ADVISED, D2S_BYTES_ADVISED)) {
        D2sDiag *diag = d2s_diag_add(diags, D2S_SEVERITY_WARNING, "long", where,
                                     "the SPL has %u stages and %zu bytes",
                                     writing->schedule.stages, writing->text.len);
        diag->detail = "The vendor's later pages allow 16 stages and 10 KB; the earlier ones, 64 "
                       "and 128 KB.";
        diag->hint = hint;
    }
    return true;
}

static bool check_destinations(const D2sLower *lw, const D2sSchedule *schedule, D2sSpan where)
{
    uint32_t count = schedule->writes_default;
    for (uint32_t i = 0; i < schedule->destinations.count; i++) {
        uint32_t first = 0;
        while (!d2s_str_equal(schedule->destinations.items[first], schedule->destinations.items[i]))
            first++;
        count += first == i;
    }
    /* The default destination may also be one of the named ones. */
    if (count - schedule->writes_default <= D2S_DESTINATIONS_MOST)
        return true;
    d2s_diag_error(lw->diags, "too-many-destinations", where,
                   "the job would have %u destinations, and the service allows %d", count,
                   D2S_DESTINATIONS_MOST)
        ->hint = "Let e_output compute a logstore instead, or divide the script between two jobs.";
    return false;
}

static void add_links(D2sArena *arena, D2sTranslation *translation, const Writing *writing,
                      const D2sDslScript *script)
{
    const D2sAnchor *latest = NULL;
    for (uint32_t i = 0; i < writing->schedule.anchors.count; i++) {
        const D2sAnchor *anchor = &writing->schedule.anchors.items[i];
        if (!anchor->stage || anchor->step >= script->steps.count ||
            (latest && latest->stage == anchor->stage && latest->step == anchor->step))
            continue;
        D2S_PUSH(arena, &translation->links,
                 (D2sLink){script->steps.items[anchor->step]->span,
                           writing->places[anchor->stage_number]});
        latest = anchor;
    }
}

const D2sTranslation *d2s_translate(D2sArena *arena, const D2sDslScript *script,
                                    const D2sTranslateOptions *options, D2sDiags *diags)
{
    D2sTranslation *translation = D2S_NEW(arena, D2sTranslation, 1);
    translation->status = D2S_TRANSLATION_REFUSED;
    D2sIrGraph graph;
    d2s_ir_graph_init(&graph, arena, !options->no_rewrite);
    D2sLower lower = {arena, &graph, options, .diags = diags};
    d2s_lower_script(&lower, script);
    if (lower.is_abandoned || (lower.is_refused && !options->draft))
        return translation;

    Writing writing = best_writing(&lower, script);
    const D2sSchedule *schedule = &writing.schedule;
    D2sSpan start = script->steps.count ? script->steps.items[0]->span : (D2sSpan){0};
    if (!check_length(&writing, start, diags) || !check_destinations(&lower, schedule, start))
        return translation;

    if (!lower.is_refused)
        translation->status =
            lower.conditions ? D2S_TRANSLATION_CONDITIONAL : D2S_TRANSLATION_EXACT;
    translation->spl = writing.text;
    translation->conditions = lower.conditions;
    translation->guesses = lower.guesses | schedule->guesses;
    translation->stages = schedule->stages;
    translation->writes_default = schedule->writes_default;
    for (uint32_t i = 0; i < schedule->data_sets.count; i++) {
        D2S_PUSH(arena, &translation->data_sets, schedule->data_sets.items[i]);
        D2S_PUSH(arena, &translation->destinations, schedule->destinations.items[i]);
    }
    add_links(arena, translation, &writing, script);
    return translation;
}
