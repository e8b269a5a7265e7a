#include "jobdef/find.h"

#include "jobdef/module.h"
#include "jobdef/terraform.h"

#include <sys/stat.h>

typedef enum {
    FILE_OTHER,
    FILE_SCRIPT,
    FILE_JSON,
    FILE_TERRAFORM,
} FileKind;

typedef struct {
    D2sFleet *fleet;
    const D2sFindOptions *options;
    GHashTable *visited; /* folders, which links may lead back to */
} Search;

static FileKind kind_of(const char *path)
{
    static const struct {
        const char *ending;
        FileKind kind;
    } kinds[] = {{".dsl", FILE_SCRIPT},        {".py", FILE_SCRIPT}, {".txt", FILE_SCRIPT},
                 {".events.json", FILE_OTHER}, {".json", FILE_JSON}, {".tf", FILE_TERRAFORM}};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (d2s_path_has_suffix(path, kinds[i].ending))
            return kinds[i].kind;
    return FILE_OTHER;
}

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static D2sStr without_ending(const char *path)
{
    const char *base = base_name(path), *dot = strrchr(base, '.');
    return dot && dot > base ? (D2sStr){path, (size_t)(dot - path)} : d2s_str(path);
}

/* Returns: `path` with its last part replaced by the job's name, made fit for a file. */
static const char *named_after(D2sArena *arena, const char *path, const char *name)
{
    g_autofree char *part = g_utf8_substring(name, 0, MIN(g_utf8_strlen(name, -1), 64));
    for (char *c = part; *c; c++)
        if ((uint8_t)*c < 0x80 && !g_ascii_isalnum(*c) && (c == part || !strchr("-.", *c)))
            *c = '_';
    return d2s_str_printf(arena, "%.*s%s", (int)(base_name(path) - path), path, *part ? part : "_")
        .ptr;
}

void d2s_fleet_add_record(D2sFleet *fleet, D2sJob job)
{
    job.name = d2s_doc_text(job.record, "name");
    job.stem = named_after(&fleet->arena, job.stem, job.name);
    D2S_PUSH(&fleet->arena, &fleet->jobs, job);
}

static void add_fault(D2sFleet *fleet, const GError *error)
{
    D2S_PUSH(&fleet->arena, &fleet->faults,
             d2s_str_copy(&fleet->arena, d2s_str(error->message)).ptr);
}

typedef struct {
    D2sFleet *fleet;
    const D2sJob *file;
    const char *at; /* in the text, where the latest job's name stands */
    uint32_t line;
    bool is_job_file;
} JsonReader;

static uint32_t find_line(JsonReader *reader, const json_t *record)
{
    g_autofree char *name = g_strdup_printf("\"%s\"", d2s_doc_text(record, "name"));
    const char *found = reader->at ? strstr(reader->at, name) : NULL;
    for (; found && reader->at < found; reader->at++)
        reader->line += *reader->at == '\n';
    reader->at = found;
    return found ? reader->line : 1;
}

static void read_record(JsonReader *reader, json_t *record)
{
    D2sJob job = *reader->file;
    g_autoptr(GError) error = NULL;
    /* The older API also lists exports and scheduled SQL, which have no sinks. */
    if (*d2s_doc_text(record, "type") && !d2s_doc_is(record, "type", "ETL") &&
        !d2s_job_setting(record, "sinks"))
        return;
    if (!*d2s_doc_text(record, "name")) /* an update's body has none */
        d2s_doc_set_text(record, "name", base_name(job.stem));
    if (!d2s_job_lang(record, &job.lang, &error))
        d2s_diag_error(&job.diags, "unknown-language", (D2sSpan){0}, "%s", error->message);
    else if (!json_is_string(d2s_job_setting(record, "script")))
        d2s_diag_error(&job.diags, "unknown-script", (D2sSpan){0},
                       "the job's record has no script");
    job.record = json_incref(record);
    job.line = find_line(reader, record);
    d2s_fleet_add_record(reader->fleet, job);
}

/* One job, an array of them, a list reply, or any of those as an SDK's "body". */
static void read_value(JsonReader *reader, json_t *value)
{
    json_t *results = json_object_get(value, "results");
    int64_t total = d2s_doc_int(value, "total");
    uint32_t before = reader->fleet->jobs.count;
    if (json_is_object(json_object_get(value, "configuration"))) {
        reader->is_job_file = true;
        read_record(reader, value);
    } else if (json_is_array(results)) {
        reader->is_job_file |= !json_array_size(results);
        read_value(reader, results);
    } else if (json_object_get(value, "body")) {
        read_value(reader, json_object_get(value, "body"));
    }
    D2S_EACH (item, value)
        read_value(reader, item);
    if (total > (int64_t)json_array_size(results) && reader->fleet->jobs.count > before)
        d2s_diag_add(&reader->fleet->jobs.items[before].diags, D2S_SEVERITY_WARNING, "partial-list",
                     (D2sSpan){0}, "this file lists %zu of the project's %" G_GINT64_FORMAT " jobs",
                     json_array_size(results), total)
            ->hint = "Give the other pages of the list too.";
}

/* In a folder, JSON that has nothing of a job is passed over. */
static bool read_json(D2sFleet *fleet, const D2sJob *file, bool is_named, GError **error)
{
    g_auto(D2sArena) scratch = {0};
    D2sSource source;
    if (!d2s_input_read(&scratch, &file->file, D2S_SCRIPT_LIMIT_MB, &source, error))
        return false;
    if (!is_named &&
        !(strstr(source.text.ptr, "configuration") && strstr(source.text.ptr, "sinks")))
        return true;
    json_auto_t *values = d2s_doc_parse_all(source.name, source.text, error);
    JsonReader reader = {fleet, file, source.text.ptr, 1};
    read_value(&reader, values);
    return values &&
           (reader.is_job_file || !is_named ||
            d2s_fail(error, D2S_ERROR_INPUT,
                     "%s holds no job: nothing in it has a \"configuration\"", source.name));
}

/* Keeps, of the jobs from `first` on, those of that name. */
static void select_jobs(D2sFleet *fleet, uint32_t first, const char *name)
{
    uint32_t kept = first;
    for (uint32_t i = first; i < fleet->jobs.count; i++) {
        D2sJob *job = &fleet->jobs.items[i];
        if (strcmp(job->name ?: base_name(job->stem), name) == 0)
            fleet->jobs.items[kept++] = *job;
        else
            json_decref(job->record);
    }
    fleet->jobs.count = kept;
}

static void add_file(const Search *search, D2sJob file, FileKind kind, bool is_named)
{
    D2sFleet *fleet = search->fleet;
    g_autoptr(GError) error = NULL;
    uint32_t first = fleet->jobs.count;
    file.diags.arena = &fleet->arena;
    file.stem = d2s_str_copy(&fleet->arena, without_ending(file.stem)).ptr;
    D2S_PUSH(&fleet->arena, &fleet->files, file.file);
    if (kind == FILE_JSON)
        read_json(fleet, &file, is_named, &error);
    else if (kind == FILE_TERRAFORM)
        d2s_terraform_read(fleet, &file, &error);
    else
        D2S_PUSH(&fleet->arena, &fleet->jobs, file);
    if (error)
        add_fault(fleet, error);
    if (search->options->job)
        select_jobs(fleet, first, search->options->job);
}

static void add_folder(const Search *search, const char *path, const char *place)
{
    D2sArena *arena = &search->fleet->arena;
    g_autoptr(GError) error = NULL;
    if (!g_hash_table_add(search->visited, realpath(path, NULL) ?: strdup(path)))
        return;
    D2sFolderEntries entries;
    if (!d2s_folder_read(arena, path, &entries, &error))
        add_fault(search->fleet, error);
    for (uint32_t i = 0; i < entries.count; i++) {
        const char *name = entries.items[i].name;
        D2sJob file = {{d2s_path_join(arena, path, name)}, d2s_path_join(arena, place, name)};
        FileKind kind = kind_of(name);
        struct stat status;
        /* Reading a broken link will say what it is. */
        if ((entries.items[i].is_plain_file && kind != FILE_JSON) || stat(file.file.name, &status))
            status = (struct stat){.st_mode = S_IFREG};
        if (S_ISDIR(status.st_mode))
            add_folder(search, file.file.name, file.stem);
        else if (kind != FILE_OTHER && S_ISREG(status.st_mode) &&
                 (kind != FILE_JSON || status.st_size <= D2S_SCRIPT_LIMIT_MB * 1000 * 1000))
            add_file(search, file, kind, false);
    }
}

/* For text that comes without a telling name. No script starts as JSON does. */
static FileKind guess_kind(D2sStr text)
{
    const char *first = text.ptr + strspn(text.ptr, " \t\r\n");
    if (*first == '{' || *first == '[')
        return FILE_JSON;
    return strstr(first, "resource \"alicloud_") ? FILE_TERRAFORM : FILE_OTHER;
}

void d2s_fleet_add(D2sFleet *fleet, const D2sInput *input, const D2sFindOptions *options)
{
    Search search = {fleet, options};
    if (!input->text.ptr && !d2s_input_is_stdin(input) &&
        g_file_test(input->name, G_FILE_TEST_IS_DIR)) {
        fleet->has_folder = true;
        search.visited = g_hash_table_new_full(g_str_hash, g_str_equal, free, NULL);
        add_folder(&search, input->name, "");
        g_hash_table_unref(search.visited);
        return;
    }
    D2sJob file = {*input, d2s_input_is_stdin(input) ? "stdin" : base_name(input->name)};
    FileKind kind = kind_of(input->name);
    file.lang = options->lang_is_set                       ? options->lang
                : d2s_path_has_suffix(input->name, ".spl") ? D2S_LANG_SPL
                                                           : D2S_LANG_DSL;
    if (!d2s_input_is_lasting(input)) {
        g_autoptr(GError) error = NULL;
        D2sSource source;
        if (!d2s_input_read(&fleet->arena, input, D2S_SCRIPT_LIMIT_MB, &source, &error)) {
            add_fault(fleet, error);
            return;
        }
        D2S_PUSH(&fleet->arena, &fleet->files, *input);
        file.file = (D2sInput){source.name, source.text};
        kind = kind == FILE_OTHER && !options->lang_is_set ? guess_kind(source.text) : kind;
    }
    add_file(&search, file, kind, true);
}

void d2s_fleet_clear(D2sFleet *fleet)
{
    for (uint32_t i = 0; i < fleet->jobs.count; i++)
        json_decref(fleet->jobs.items[i].record);
    g_clear_pointer(&fleet->module, d2s_module_free);
    d2s_arena_clear(&fleet->arena);
}

bool d2s_job_source(D2sArena *arena, const D2sJob *job, D2sSource *source, GError **error)
{
    if (!job->record)
        return d2s_input_read(arena, &job->file, D2S_SCRIPT_LIMIT_MB, source, error);
    const char *script = json_string_value(d2s_job_setting(job->record, "script"));
    *source = (D2sSource){d2s_str_printf(arena, "%s(%s)", job->file.name, job->name).ptr,
                          d2s_str(script ?: "")};
    return true;
}

bool d2s_job_companion(D2sArena *arena, const D2sJob *job, const char *ending, D2sInput *found)
{
    if (job->file.text.ptr)
        return false;
    D2sStr stem = job->name ? d2s_str(named_after(arena, job->file.name, job->name))
                            : without_ending(job->file.name);
    *found = (D2sInput){d2s_str_printf(arena, "%.*s%s", D2S_STR_ARG(stem), ending).ptr};
    return d2s_input_is_lasting(found);
}
