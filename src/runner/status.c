/* Views of a job. */
#include "runner/status.h"

#include "completeness/completeness.h"
#include "dsl/tree.h"

enum {
    MOST_COUNTED = 1000000
};

json_t *d2s_job_summary(const D2sLiveJob *job)
{
    return json_pack("{ss++ ss ss ss ss++}", "job", job->place.project, "/", job->place.name,
                     "lang", d2s_lang_name(job->lang), "host", job->hosted ? "sls" : "runner",
                     "status", d2s_doc_text(job->record, "status"), "source", job->source.project,
                     "/", job->source.name);
}

static void hide_script_secrets(json_t *record)
{
    const json_t *text = d2s_job_setting(record, "script");
    g_auto(D2sArena) arena = {0};
    D2sStr copy = d2s_str_copy(&arena, d2s_doc_str(text));
    D2sDiags diags = {.arena = &arena};
    const D2sDslScript *script =
        d2s_dsl_parse(&arena, (D2sSource){"", copy}, &(D2sEnvironment){0}, &diags);
    for (uint32_t i = 0; script && i < script->secrets.count; i++) {
        D2sSpan span = script->secrets.items[i];
        for (char *at = (char *)copy.ptr + span.start; at < copy.ptr + span.end; at++)
            if (!strchr("#\"'\n", *at))
                *at = '*';
    }
    json_object_set_new(json_object_get(record, "configuration"), "script",
                        json_stringn(copy.ptr, copy.len));
}

json_t *d2s_job_public_record(const D2sLiveJob *job)
{
    json_t *record = json_deep_copy(job->record);
    d2s_job_hide_secrets(record, "***");
    if (job->lang == D2S_LANG_DSL)
        hide_script_secrets(record);
    return record;
}

json_t *d2s_job_show(const D2sLiveJob *job)
{
    json_t *view = d2s_job_summary(job);
    json_object_update_missing_new(view, d2s_job_public_record(job));
    return view;
}

bool d2s_job_unconverted(const json_t *record, D2sPlace *logstore)
{
    D2S_EACH (sink, d2s_job_setting(record, "sinks"))
        if (d2s_doc_contains(json_object_get(sink, "datasets"), D2S_SINK_UNCONVERTED))
            return d2s_place_set(logstore, d2s_doc_text(sink, "project"),
                                 d2s_doc_text(sink, "logstore"), NULL);
    return false;
}

D2sGroup d2s_job_replay_group(const D2sLiveJob *job, const D2sPlace *unconverted)
{
    D2sGroup group = d2s_live_job_own_group(job, "replay");
    group.logstore = *unconverted;
    return group;
}

static bool count_on(void *context, const D2sEvent *event G_GNUC_UNUSED)
{
    return ((D2sScan *)context)->events < MOST_COUNTED;
}

json_t *d2s_job_count_unconverted(const D2sSite *site, const D2sLiveJob *job,
                                  const D2sPlace *unconverted, GError **error)
{
    D2sGroup group = d2s_job_replay_group(job, unconverted);
    g_autoptr(GError) failure = NULL;
    json_auto_t *replayed = d2s_line_of_group(site->logs, &group, NULL, &failure);
    d2s_store_forgive(&failure, D2S_STORE_NOT_FOUND);
    if (!d2s_pass_on(&failure, error))
        return NULL;
    json_auto_t *ends = d2s_line_at(site->logs, unconverted, D2S_FROM_END, error);
    D2sScan waiting = {site->logs, unconverted, count_on, &waiting};
    D2sScan done = {site->logs, unconverted, count_on, &done};
    if (!ends || !d2s_scan_between(&waiting, replayed, ends, error) ||
        !d2s_scan_between(&done, NULL, replayed, error))
        return NULL;
    return json_pack("{ss++ sI sI sb}", "logstore", unconverted->project, "/", unconverted->name,
                     "events", (json_int_t)waiting.events + (json_int_t)done.events, "waiting",
                     (json_int_t)waiting.events, "at_least", waiting.stopped || done.stopped);
}

static bool add_lag(json_t *view, const D2sSite *site, const D2sLiveJob *job, const D2sGroup *group,
                    GError **error)
{
    int64_t now = D2S_STORE(site->logs, now);
    json_auto_t *position = d2s_group_position(site->logs, group, job->from, error);
    json_auto_t *goal = position ? d2s_live_job_end(site, job, error) : NULL;
    json_t *shards = goal ? d2s_line_lag(site->logs, &job->source, position, goal, error) : NULL;
    int64_t groups = 0, seconds = 0;
    D2S_EACH (shard, shards) {
        groups += d2s_doc_int(shard, "lag_groups");
        seconds = MAX(seconds, d2s_doc_int(shard, "lag_seconds"));
    }
    json_object_update_new(view, json_pack("{ss so* sI sI sb}", "group", group->name, "shards",
                                           shards, "lag_groups", (json_int_t)groups, "lag_seconds",
                                           (json_int_t)seconds, "finished",
                                           job->to && now >= job->to && groups == 0));
    return shards != NULL;
}

static bool add_counts(json_t *view, const D2sSite *site, const D2sLiveJob *job, GError **error)
{
    json_t *counts = d2s_site_read(site, D2S_DOCUMENT_COUNTS, &job->place, error);
    D2S_EACH (shard, json_object_get(view, "shards")) {
        g_autofree char *id = g_strdup_printf("%d", (int)d2s_doc_int(shard, "shard"));
        const json_t *held = json_object_get(json_object_get(counts, "held"), id);
        if (held && d2s_doc_int(shard, "lag_groups"))
            d2s_doc_set_text(shard, "held", d2s_doc_text(held, "reason"));
    }
    json_object_del(counts, "held");
    json_object_set_new(view, "counts", counts);
    d2s_doc_set_int(view, "instances", d2s_site_count_locks(site, &job->place, D2S_LOCK_INSTANCE));
    return counts != NULL;
}

static bool fill_status(json_t *view, const D2sSite *site, const D2sLiveJob *job,
                        const char *named_group, GError **error)
{
    D2sGroup group;
    g_autoptr(GError) failure = NULL;
    if (d2s_live_job_group(site, job, named_group, &group, &failure))
        add_lag(view, site, job, &group, &failure);
    else if (g_error_matches(failure, D2S_ERROR, D2S_ERROR_REFUSED))
        d2s_doc_set_text(view, "lag_unknown", failure->message);
    if (!json_object_get(view, "lag_unknown") && !d2s_pass_on(&failure, error))
        return false;
    D2sPlace unconverted;
    bool exists = false;
    if (d2s_job_unconverted(job->record, &unconverted) &&
        (!d2s_store_has_logstore(site->logs, &unconverted, &exists, error) ||
         (exists &&
          json_object_set_new(view, "unconverted",
                              d2s_job_count_unconverted(site, job, &unconverted, error)))))
        return false;
    return job->hosted || add_counts(view, site, job, error);
}

json_t *d2s_job_status(const D2sSite *site, const D2sLiveJob *job, const char *named_group,
                       GError **error)
{
    json_auto_t *view = d2s_job_summary(job);
    return fill_status(view, site, job, named_group, error) ? json_incref(view) : NULL;
}
