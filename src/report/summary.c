/* What a whole fleet comes to. */
#include "report/view.h"

/* A blocker is an error's code with its subject. It counts once for each job that it is in. */
static void count_blockers(json_t *blockers, const json_t *entry)
{
    json_auto_t *own = json_object();
    D2S_EACH (diag, json_object_get(entry, "diagnostics")) {
        const char *subject = d2s_doc_text(diag, "subject");
        g_autofree char *key = g_strconcat(d2s_doc_text(diag, "code"), " ", subject, NULL);
        if (!d2s_doc_is(diag, "severity", "error") || json_object_get(own, key))
            continue;
        if (!json_object_get(blockers, key))
            json_object_set_new(blockers, key,
                                json_pack("{ss ss ss si si}", "code", d2s_doc_text(diag, "code"),
                                          "subject", subject, "message",
                                          d2s_doc_text(diag, "message"), "jobs", 0, "alone", 0));
        json_object_set(own, key, json_object_get(blockers, key));
        d2s_doc_add_int(json_object_get(own, key), "jobs", 1);
    }
    if (json_object_size(own) == 1)
        d2s_doc_add_int(json_object_iter_value(json_object_iter(own)), "alone", 1);
}

static int compare_blockers(const void *left, const void *right, void *unused G_GNUC_UNUSED)
{
    int64_t a = d2s_doc_int(*(json_t *const *)left, "jobs");
    int64_t b = d2s_doc_int(*(json_t *const *)right, "jobs");
    return (a < b) - (a > b);
}

static void add_outcomes(json_t *counts, bool are_verdicts)
{
    for (const char *const *outcome = d2s_view_outcomes(are_verdicts); *outcome; outcome++)
        d2s_doc_set_int(counts, *outcome, 0);
}

D2sSummary d2s_summary_start(bool is_check)
{
    json_t *counts = json_pack("{sisi}", "scripts", 0, "already_spl", 0);
    add_outcomes(counts, false);
    if (is_check) {
        json_object_set_new(counts, "verdicts", json_object());
        add_outcomes(json_object_get(counts, "verdicts"), true);
    }
    return (D2sSummary){counts, json_object()};
}

void d2s_summary_add(D2sSummary *summary, const json_t *entry)
{
    json_t *verdicts = json_object_get(summary->counts, "verdicts");
    d2s_doc_add_int(summary->counts, "scripts", 1);
    if (json_object_get(entry, "status"))
        d2s_doc_add_int(summary->counts, d2s_doc_text(entry, "status"), 1);
    if (verdicts)
        d2s_doc_add_int(verdicts, d2s_doc_text(entry, "verdict"), 1);
    if (strcmp(d2s_view_outcome(entry), "refused") == 0)
        count_blockers(summary->blockers, entry);
}

json_t *d2s_summary_finish(D2sSummary *summary, uint32_t already_spl)
{
    json_auto_t *blockers = g_steal_pointer(&summary->blockers);
    g_autofree json_t **ranked = g_new(json_t *, json_object_size(blockers));
    int count = 0;
    for (void *at = json_object_iter(blockers); at; at = json_object_iter_next(blockers, at))
        ranked[count++] = json_object_iter_value(at);
    g_qsort_with_data(ranked, count, sizeof *ranked, compare_blockers, NULL); /* it is stable */
    json_t *list = d2s_doc_array(summary->counts, "blockers");
    for (int i = 0; i < count; i++)
        json_array_append(list, ranked[i]);
    d2s_doc_set_int(summary->counts, "already_spl", already_spl);
    return g_steal_pointer(&summary->counts);
}
