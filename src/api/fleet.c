/* translate and check: find the jobs, share them among threads, gather the entries in order. */
#include "api/result.h"
#include "api/task.h"
#include "codec/document.h"
#include "codec/stream.h"

#include <pthread.h>
#include <unistd.h>

typedef struct {
    D2sPlan plan;
    Dsl2splResult *result;
    D2sFleet found;
    D2S_LIST(D2sTask) tasks;
    D2S_LIST(int) spools;
    int next;             /* task */
    pthread_mutex_t lock; /* over `done` and the progress callback */
    uint32_t done;
} Fleet;

/* Makes sure that each input can be opened, and that it can be read more than once if it must. */
static bool settle_inputs(Fleet *fleet, Dsl2splRole role, D2sInputs *settled, GError **error)
{
    const Dsl2splRequest *request = fleet->plan.request;
    D2sArena *arena = &fleet->found.arena;
    for (uint32_t i = 0; i < request->inputs[role].count; i++) {
        D2sInput input = request->inputs[role].items[i];
        if (!d2s_input_is_lasting(&input)) {
            int spool = d2s_stream_spool(arena, &input, &request->cancelled, error);
            if (spool < 0)
                return false;
            D2S_PUSH(arena, &fleet->spools, spool);
        }
        D2S_PUSH(arena, settled, input);
    }
    return true;
}

/* Names that differ only in case are one file on some systems. */
static const char *unique_stem(GHashTable *taken, D2sJob *job, bool warns)
{
    const char *stem = job->stem;
    g_autofree char *key = g_ascii_strdown(stem, -1);
    size_t uses = GPOINTER_TO_SIZE(g_hash_table_lookup(taken, key)) + 1;
    g_hash_table_insert(taken, g_steal_pointer(&key), GSIZE_TO_POINTER(uses));
    if (uses == 1)
        return stem;
    job->stem = d2s_str_printf(job->diags.arena, "%s~%zu", stem, uses).ptr;
    if (warns)
        d2s_diag_add(&job->diags, D2S_SEVERITY_WARNING, "same-name", (D2sSpan){0},
                     "an earlier script is also named %s, so this one's files are named %s", stem,
                     job->stem);
    return unique_stem(taken, job, false);
}

static bool find_tasks(Fleet *fleet, GError **error)
{
    const Dsl2splRequest *request = fleet->plan.request;
    const D2sInputs *scripts = &request->inputs[DSL2SPL_SCRIPT];
    D2sFleet *found = &fleet->found;
    for (uint32_t i = 0; i < scripts->count; i++)
        d2s_fleet_add(found, &scripts->items[i], &request->find);
    for (uint32_t i = 0; i < found->files.count; i++)
        d2s_result_note_input(fleet->result, &found->files.items[i]);
    for (uint32_t i = 0; i < found->faults.count; i++)
        d2s_result_add_error(fleet->result, found->faults.items[i]);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (uint32_t i = 0; i < found->jobs.count; i++) {
        D2sJob *job = &found->jobs.items[i];
        if (job->lang == D2S_LANG_DSL)
            D2S_PUSH(&found->arena, &fleet->tasks,
                     (D2sTask){job, unique_stem(taken, job, request->out_dir != NULL)});
        else if (!job->record && (scripts->count == 1 || fleet->plan.is_check))
            return d2s_fail(error, D2S_ERROR_INPUT, "%s is SPL, and a DSL script is needed%s",
                            d2s_input_label(&job->file),
                            fleet->plan.is_check ? "; give the SPL with --spl" : "");
    }
    if (!found->jobs.count && !found->faults.count)
        return d2s_fail(error, D2S_ERROR_INPUT,
                        request->find.job ? "there is no job of that name"
                                          : "no script or job was found; in a folder, the files "
                                            "read are .dsl, .py, .txt, .json and .tf");
    return true;
}

static bool make_plan(Fleet *fleet, GError **error)
{
    D2sPlan *plan = &fleet->plan;
    const D2sInputs *spl = &plan->request->inputs[DSL2SPL_SPL];
    if (!find_tasks(fleet, error))
        return false;
    if (spl->count && !spl->items->text.ptr && g_file_test(spl->items->name, G_FILE_TEST_IS_DIR))
        plan->spl_folder = spl->items->name;
    if (spl->count > 1 || (spl->count && !plan->spl_folder && fleet->tasks.count > 1))
        return d2s_fail(error, D2S_ERROR_INPUT,
                        "--spl takes one file for one script, or a folder for several");
    if (plan->request->inputs[DSL2SPL_EXPECTED].count && fleet->tasks.count > 1)
        return d2s_fail(error, D2S_ERROR_INPUT, "--expected is for one script");
    plan->threads = fleet->tasks.count == 1 ? plan->request->threads : 1;
    return settle_inputs(fleet, DSL2SPL_EVENTS, &plan->events, error) &&
           settle_inputs(fleet, DSL2SPL_EXPECTED, &plan->expected, error);
}

static void *work(void *context)
{
    Fleet *fleet = context;
    const Dsl2splRequest *request = fleet->plan.request;
    g_auto(D2sArena) arena = {0};
    g_autoptr(D2sRegexCache) regexes = d2s_regex_cache_new();
    g_autoptr(D2sDslVetter) vetter = d2s_dsleval_vetter_new(&request->environment);
    for (uint32_t i; d2s_may_continue(&request->cancelled, NULL) &&
                     (i = (uint32_t)g_atomic_int_add(&fleet->next, 1)) < fleet->tasks.count;) {
        d2s_task_perform(&fleet->tasks.items[i], &fleet->plan,
                         &(D2sTools){&arena, regexes, vetter});
        d2s_arena_reset(&arena);
        if (request->progress) {
            pthread_mutex_lock(&fleet->lock);
            request->progress(request->progress_context, ++fleet->done, fleet->tasks.count);
            pthread_mutex_unlock(&fleet->lock);
        }
    }
    return NULL;
}

static void perform_tasks(Fleet *fleet)
{
    uint32_t count = MIN(fleet->plan.request->threads, fleet->tasks.count);
    GThread **threads = D2S_NEW(&fleet->found.arena, GThread *, count);
    for (uint32_t i = 1; i < count; i++)
        threads[i] = g_thread_try_new("dsl2spl-fleet", work, fleet, NULL);
    work(fleet);
    for (uint32_t i = 1; i < count; i++)
        if (threads[i])
            g_thread_join(threads[i]);
}

static void write_file(Fleet *fleet, const D2sTask *task, const char *ending, D2sStr text)
{
    if (!text.ptr)
        return;
    g_auto(D2sBuf) whole = {0};
    d2s_buf_add(&whole, text);
    if (!d2s_str_ends_with(text, D2S_STR("\n")))
        d2s_buf_add_byte(&whole, '\n');
    g_autofree char *name = g_strconcat(task->stem, ending, NULL);
    const char *path = d2s_path_join(&fleet->found.arena, fleet->plan.request->out_dir, name);
    if (d2s_result_write(fleet->result, path, d2s_buf_str(&whole)))
        d2s_doc_append_text(d2s_doc_array(task->entry, "written"), "%s", path);
}

static D2sStr text_of(const json_t *entry, const char *key)
{
    return d2s_doc_str(json_object_get(entry, key));
}

static void write_files(Fleet *fleet, const D2sTask *task)
{
    write_file(fleet, task, ".spl", text_of(task->entry, "spl"));
    write_file(fleet, task, ".draft.spl", text_of(task->entry, "draft"));
    if (task->definition)
        write_file(fleet, task, task->job->resource ? ".job.tf" : ".job.json",
                   d2s_str(task->definition));
}

static bool gather(Fleet *fleet, GError **error)
{
    const Dsl2splRequest *request = fleet->plan.request;
    Dsl2splResult *result = fleet->result;
    bool writes = request->out_dir && !fleet->plan.is_check;
    for (uint32_t i = 0; i < fleet->tasks.count; i++)
        D2S_EACH (path, fleet->tasks.items[i].files)
            d2s_result_note_input(result, &(D2sInput){json_string_value(path)});
    /* A check that was cut short must not pass for one that agreed. */
    for (uint32_t i = 0; d2s_may_continue(&request->cancelled, error); i++) {
        if (i == fleet->tasks.count)
            return true;
        const D2sTask *task = &fleet->tasks.items[i];
        D2S_EACH (message, task->errors)
            d2s_result_add_error(result, json_string_value(message));
        if (!task->entry)
            continue;
        json_array_append(json_object_get(result->document, "scripts"), task->entry);
        if (fleet->plan.is_check ? !d2s_doc_is(task->entry, "verdict", "agreed")
                                 : d2s_doc_is(task->entry, "status", "refused"))
            d2s_result_worsen(result, DSL2SPL_FINDING);
        if (writes)
            write_files(fleet, task);
    }
    return false;
}

static void clear(Fleet *fleet)
{
    for (uint32_t i = 0; i < fleet->tasks.count; i++) {
        D2sTask *task = &fleet->tasks.items[i];
        json_decref(task->entry);
        json_decref(task->errors);
        json_decref(task->files);
        g_free(task->definition);
    }
    for (uint32_t i = 0; i < fleet->spools.count; i++)
        close(fleet->spools.items[i]);
    json_decref(fleet->plan.assumptions);
    d2s_fleet_clear(&fleet->found);
}

static Dsl2splResult *perform(const Dsl2splRequest *request, bool is_check)
{
    Dsl2splResult *result = d2s_result_new(is_check ? "check" : "translate", request);
    Fleet fleet = {
        {request, is_check, d2s_report_assumptions()}, result, .lock = PTHREAD_MUTEX_INITIALIZER};
    GError *error = NULL;
    d2s_doc_array(result->document, "scripts");
    if (request->out_dir && !is_check)
        d2s_doc_set_text(result->document, "out_dir", request->out_dir);
    if (result->status == DSL2SPL_OK && make_plan(&fleet, &error)) {
        perform_tasks(&fleet);
        bool is_whole = gather(&fleet, &error);
        d2s_doc_set_flag(result->document, "fleet",
                         is_whole && fleet.found.jobs.count &&
                             (fleet.found.has_folder || fleet.tasks.count != 1 ||
                              request->inputs[DSL2SPL_SCRIPT].count > 1));
    }
    d2s_report_summarise(result->document, fleet.found.jobs.count - fleet.tasks.count);
    d2s_result_take_error(result, error);
    clear(&fleet);
    return result;
}

Dsl2splResult *dsl2spl_translate(const Dsl2splRequest *request)
{
    return perform(request, false);
}

Dsl2splResult *dsl2spl_check(const Dsl2splRequest *request)
{
    return perform(request, true);
}
