#include "api/request.h"

#include "codec/stream.h"

#include <sched.h>

enum {
    MOST_THREADS = 1024,
    MOST_GENERATED = 100 * 1000 * 1000,
};

const char *dsl2spl_version(void)
{
    return PACKAGE_VERSION;
}

static uint32_t count_cores(void)
{
    cpu_set_t usable;
    return sched_getaffinity(0, sizeof usable, &usable) ? 1 : (uint32_t)CPU_COUNT(&usable);
}

Dsl2splRequest *dsl2spl_request_new(void)
{
    Dsl2splRequest *request = g_new0(Dsl2splRequest, 1);
    request->environment.params = g_hash_table_new(g_str_hash, g_str_equal);
    request->environment.resources = g_hash_table_new(g_str_hash, g_str_equal);
    request->translate.environment = &request->environment;
    request->threads = count_cores();
    request->generate = D2S_CHECK_DEFAULT_GENERATE;
    return request;
}

void dsl2spl_request_free(Dsl2splRequest *request)
{
    if (!request)
        return;
    g_hash_table_unref(request->environment.params);
    g_hash_table_unref(request->environment.resources);
    d2s_arena_clear(&request->arena);
    g_free(request);
}

static char *keep(Dsl2splRequest *request, const char *text)
{
    return (char *)d2s_str_copy(&request->arena, d2s_str(text)).ptr;
}

static void add_input(Dsl2splRequest *request, Dsl2splRole role, const char *name, D2sStr text)
{
    if (!name || (unsigned)role >= D2S_ROLE_COUNT)
        request->error = request->error ?: "an input needs a name and a known role";
    else
        D2S_PUSH(&request->arena, &request->inputs[role], (D2sInput){keep(request, name), text});
}

void dsl2spl_add(Dsl2splRequest *request, Dsl2splRole role, const char *name, const char *data,
                 size_t size)
{
    add_input(request, role, name, d2s_str_copy(&request->arena, (D2sStr){data, size}));
}

void dsl2spl_add_path(Dsl2splRequest *request, Dsl2splRole role, const char *path)
{
    add_input(request, role, path, (D2sStr){0});
}

/* The functions below return NULL, or what the value must be. */

static const char *read_number(Dsl2splRequest *request, const char *text, uint32_t least,
                               uint32_t most, uint32_t *number)
{
    guint64 value;
    if (!g_ascii_string_to_unsigned(text, 10, least, most, &value, NULL))
        return d2s_str_printf(&request->arena, "a whole number from %u to %u", least, most).ptr;
    *number = (uint32_t)value;
    return NULL;
}

static const char *read_choice(Dsl2splRequest *request, const char *text, const char *no,
                               const char *yes, bool *choice)
{
    *choice = g_ascii_strcasecmp(text, yes) == 0;
    if (*choice || g_ascii_strcasecmp(text, no) == 0)
        return NULL;
    return d2s_str_printf(&request->arena, "%s or %s", no, yes).ptr;
}

static const char *read_pair(Dsl2splRequest *request, const char *text, GHashTable *table,
                             const char *form)
{
    char *key = keep(request, text), *equals = strchr(key, '=');
    if (!equals || equals == key)
        return form;
    *equals = '\0';
    g_hash_table_insert(table, key, equals + 1);
    return NULL;
}

static const char *read_clock(const char *text, D2sEnvironment *environment)
{
    static const guint64 last_second = 253402300799; /* of the year 9999 */
    g_auto(GStrv) parts = g_strsplit(*text ? text : ".", ".", 2);
    g_autofree char *fraction = g_strconcat(parts[1] ?: "", "000000", NULL);
    guint64 seconds, microseconds;
    fraction[MAX(strlen(parts[1] ?: ""), 6)] = '\0';
    if (!g_ascii_string_to_unsigned(parts[0], 10, 0, last_second, &seconds, NULL) ||
        strlen(fraction) > 6 ||
        !g_ascii_string_to_unsigned(fraction, 10, 0, G_USEC_PER_SEC, &microseconds, NULL))
        return "seconds since 1970, such as 1700000000";
    environment->clock_fixed = true;
    environment->now_us = (int64_t)(seconds * G_USEC_PER_SEC + microseconds);
    return NULL;
}

static const char *read_lang(Dsl2splRequest *request, const char *text)
{
    bool is_spl;
    const char *form = read_choice(request, text, "dsl", "spl", &is_spl);
    request->find.lang = is_spl ? D2S_LANG_SPL : D2S_LANG_DSL;
    request->find.lang_is_set = true;
    return form;
}

static const char *read_text(Dsl2splRequest *request, const char *text, const char **setting)
{
    *setting = keep(request, text);
    return *text ? NULL : "a name";
}

static const char *read_seed(const char *text, uint64_t *seed)
{
    return g_ascii_string_to_unsigned(text, 10, 0, G_MAXUINT64, seed, NULL) ? NULL
                                                                            : "a whole number";
}

/* Returns: as above, or "" for an unknown name. */
static const char *set_value(Dsl2splRequest *request, D2sStr name, const char *value)
{
    D2sEnvironment *environment = &request->environment;
    if (d2s_str_is(name, "param"))
        return g_utf8_validate(value, -1, NULL)
                   ? read_pair(request, value, environment->params, "KEY=VALUE")
                   : "UTF-8 text";
    if (d2s_str_is(name, "resource"))
        return read_pair(request, value, environment->resources, "NAME=FILE");
    if (d2s_str_is(name, "now"))
        return read_clock(value, environment);
    if (d2s_str_is(name, "seed"))
        return read_seed(value, &environment->seed);
    if (d2s_str_is(name, "lang"))
        return read_lang(request, value);
    if (d2s_str_is(name, "spl-zone"))
        return read_choice(request, value, "+08:00", "UTC", &environment->spl_zone_utc);
    if (d2s_str_is(name, "events-format"))
        return read_choice(request, value, "json", "csv", &request->csv);
    if (d2s_str_is(name, "threads"))
        return read_number(request, value, 1, MOST_THREADS, &request->threads);
    if (d2s_str_is(name, "generate"))
        return read_number(request, value, 0, MOST_GENERATED, &request->generate);
    if (d2s_str_is(name, "split-items"))
        return read_number(request, value, 1, 1000000, &request->translate.shapes.split_items);
    if (d2s_str_is(name, "geoip"))
        return read_text(request, value, &environment->geoip_path);
    if (d2s_str_is(name, "out-dir"))
        return read_text(request, value, &request->out_dir);
    if (d2s_str_is(name, "project"))
        return read_text(request, value, &request->project);
    if (d2s_str_is(name, "job"))
        return read_text(request, value, &request->find.job);
    return "";
}

static bool *find_switch(Dsl2splRequest *request, D2sStr name)
{
    return d2s_str_is(name, "draft")              ? &request->translate.draft
           : d2s_str_is(name, "no-rewrite")       ? &request->translate.no_rewrite
           : d2s_str_is(name, "inline-resources") ? &request->translate.inline_resources
           : d2s_str_is(name, "links")            ? &request->links
           : d2s_str_is(name, "hide-values")      ? &request->hide_values
                                                  : NULL;
}

/* No message repeats the value, which may be a password. */
static bool set(Dsl2splRequest *request, const char *name, const char *value, GError **error)
{
    bool *is_on = find_switch(request, d2s_str(name));
    if (is_on) {
        *is_on = true;
        return !value || d2s_fail(error, D2S_ERROR_INPUT, "--%s takes no value", name);
    }
    if (strcmp(name, "sink") == 0)
        return d2s_destinations_add(&request->destinations, &request->arena, value ?: "", error);
    const char *form = set_value(request, d2s_str(name), value ?: "");
    if (form && !*form)
        return d2s_fail(error, D2S_ERROR_INPUT, "there is no setting \"%s\"", name);
    return !form || d2s_fail(error, D2S_ERROR_INPUT, "--%s takes %s", name, form);
}

const char *dsl2spl_set(Dsl2splRequest *request, const char *name, const char *value)
{
    g_autoptr(GError) error = NULL;
    if (set(request, name ?: "", value, &error))
        return NULL;
    const char *message = keep(request, error->message);
    request->error = request->error ?: message;
    return message;
}

void dsl2spl_on_progress(Dsl2splRequest *request, Dsl2splProgress progress, void *context)
{
    request->progress = progress;
    request->progress_context = context;
}

void dsl2spl_on_output(Dsl2splRequest *request, Dsl2splOutput output, void *context)
{
    request->output = output;
    request->output_context = context;
}

void dsl2spl_on_report(Dsl2splRequest *request, Dsl2splOutput report, void *context)
{
    request->report = report;
    request->report_context = context;
}

void dsl2spl_on_fault(Dsl2splRequest *request, Dsl2splFault fault, void *context)
{
    request->fault = fault;
    request->fault_context = context;
}

void dsl2spl_cancel(Dsl2splRequest *request)
{
    g_atomic_int_set(&request->cancelled, 1);
}

bool d2s_request_is_usable(const Dsl2splRequest *request, GError **error)
{
    uint32_t from_stdin = 0;
    for (int role = 0; role < D2S_ROLE_COUNT; role++)
        for (uint32_t i = 0; i < request->inputs[role].count; i++)
            from_stdin += d2s_input_is_stdin(&request->inputs[role].items[i]);
    if (request->error)
        return d2s_fail(error, D2S_ERROR_INPUT, "%s", request->error);
    if (from_stdin > 1)
        return d2s_fail(error, D2S_ERROR_INPUT, "only one input can come from standard input");
    return d2s_may_continue(&request->cancelled, error);
}
