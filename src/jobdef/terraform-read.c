#include "jobdef/module.h"
#include "jobdef/terraform.h"

typedef struct {
    D2sFleet *fleet;
    D2sModule *module;
    json_t *each;
} Reader;

static const D2sHclItem *parse_file(D2sArena *arena, const D2sInput *input, GError **error)
{
    D2sSource source;
    return d2s_input_read(arena, input, D2S_SCRIPT_LIMIT_MB, &source, error)
               ? d2s_hcl_parse(arena, source, error)
               : NULL;
}

/* Terraform reads declarations, then their overrides, then these files of values, in this order. */
static int reading_turn(const char *name)
{
    if (g_str_has_suffix(name, ".tf"))
        return g_str_has_suffix(name, "_override.tf") || strcmp(name, "override.tf") == 0;
    if (strcmp(name, "terraform.tfvars") == 0 || strcmp(name, "terraform.tfvars.json") == 0)
        return 2;
    return g_str_has_suffix(name, ".auto.tfvars") || g_str_has_suffix(name, ".auto.tfvars.json")
               ? 3
               : -1;
}

static bool load_file(D2sFleet *fleet, D2sModule *module, D2sInput input, GError **error)
{
    D2S_PUSH(&fleet->arena, &fleet->files, input);
    if (!g_str_has_suffix(input.name, ".json")) {
        const D2sHclItem *file = parse_file(&fleet->arena, &input, error);
        if (file)
            (g_str_has_suffix(input.name, ".tf") ? d2s_module_declare : d2s_module_assign)(module,
                                                                                           file);
        return file != NULL;
    }
    D2sSource source;
    if (!d2s_input_read(&fleet->arena, &input, D2S_SCRIPT_LIMIT_MB, &source, error))
        return false;
    json_auto_t *values = d2s_doc_parse_all(source.name, source.text, error);
    d2s_module_assign_json(module, json_array_get(values, 0));
    return values != NULL;
}

static bool load_folder(D2sFleet *fleet, D2sModule *module, const char *folder, GError **error)
{
    D2sFolderEntries entries;
    if (!d2s_folder_read(&fleet->arena, folder, &entries, error))
        return false;
    for (int turn = 0; turn < 4; turn++)
        for (uint32_t i = 0; i < entries.count; i++) {
            const char *name = entries.items[i].name;
            if (reading_turn(name) == turn &&
                !load_file(fleet, module, (D2sInput){d2s_path_join(&fleet->arena, folder, name)},
                           error))
                return false;
        }
    return true;
}

static D2sModule *find_module(D2sFleet *fleet, const D2sInput *input, const D2sHclItem *file,
                              GError **error)
{
    g_autofree char *parent = g_path_get_dirname(input->name);
    const char *folder = input->text.ptr ? NULL : d2s_str_copy(&fleet->arena, d2s_str(parent)).ptr;
    if (folder && fleet->module && !g_strcmp0(fleet->module_folder, folder))
        return fleet->module;
    g_clear_pointer(&fleet->module, d2s_module_free);
    fleet->module = d2s_module_new(&fleet->arena, folder, &fleet->files);
    fleet->module_folder = folder;
    d2s_module_declare(fleet->module, file);
    if (folder && !load_folder(fleet, fleet->module, folder, error))
        g_clear_pointer(&fleet->module, d2s_module_free);
    return fleet->module;
}

static const char *text_of(const Reader *reader, const D2sHclItem *block, const char *attribute,
                           D2sOrigin *origin)
{
    return d2s_module_text(reader->module,
                           d2s_module_evaluate(reader->module, d2s_hcl_attribute(block, attribute),
                                               reader->each, origin));
}

/* Returns: NULL if it is unknown or secret. */
static const char *plain_text(const Reader *reader, const D2sHclItem *block, const char *attribute)
{
    D2sOrigin origin = {0};
    const char *text = text_of(reader, block, attribute, &origin);
    return origin.sensitive ? NULL : text;
}

static void copy_texts(const Reader *reader, const D2sHclItem *block, json_t *to)
{
    static const char *const attributes[] = {"name", "project", "logstore"};
    for (size_t i = 0; i < G_N_ELEMENTS(attributes); i++)
        if (d2s_hcl_attribute(block, attributes[i]))
            d2s_doc_set_text(to, attributes[i], plain_text(reader, block, attributes[i]) ?: "");
}

static json_t *read_sinks(const Reader *reader, const D2sHclItem *block, D2sJob *job)
{
    json_t *sinks = json_array();
    for (uint32_t i = 0; i < block->items.count; i++) {
        const D2sHclItem *item = block->items.items[i];
        if (strcmp(item->name, "dynamic") == 0) {
            json_array_clear(sinks);
            d2s_diag_add(&job->diags, D2S_SEVERITY_WARNING, "dynamic-sinks", (D2sSpan){0},
                         "the sinks come from a dynamic block, which is not worked out");
            break;
        }
        if (strcmp(item->name, "etl_sinks") != 0 || item->value)
            continue;
        json_t *sink = json_pack("{si}", "block", i);
        copy_texts(reader, item, sink);
        json_array_append_new(sinks, sink);
    }
    if (json_array_size(sinks) > 1)
        d2s_diag_add(&job->diags, D2S_SEVERITY_WARNING, "sink-order", (D2sSpan){0},
                     "\"%s\" is taken as the default destination, because it comes first",
                     d2s_doc_text(json_array_get(sinks, 0), "name"))
            ->hint =
            "Terraform may send etl_sinks in another order; see the live job's first sink.";
    return sinks;
}

static const char *read_script(const Reader *reader, const D2sHclItem *block, D2sJob *job)
{
    D2sOrigin origin = {0};
    const char *script = text_of(reader, block, "script", &origin);
    if (!script) {
        d2s_diag_error(&job->diags, "unknown-script", (D2sSpan){0},
                       "the script cannot be worked out: %s", origin.unknown ?: "it is not text")
            ->hint = "Set the value in terraform.tfvars, or give the live job's JSON instead.";
    } else if (origin.sensitive) {
        d2s_diag_error(&job->diags, "sensitive-script", (D2sSpan){0},
                       "the script holds %s, which is marked sensitive", origin.sensitive)
            ->hint = "Pass it in the job's parameters, and write $${KEY} in the script.";
    } else if (origin.variable) {
        d2s_diag_add(&job->diags, D2S_SEVERITY_WARNING, "variable-value", (D2sSpan){0},
                     "the SPL holds the value that %s has in this folder", origin.variable)
            ->detail = "That is its default unless a .tfvars file here sets it; the live job may "
                       "have been given another.";
    }
    return job->diags.errors ? "" : script;
}

static void add_job(const Reader *reader, D2sJob job, const D2sHclItem *block)
{
    D2sArena *arena = &reader->fleet->arena;
    bool is_spl = strcmp(block->labels[0], "alicloud_sls_etl") == 0;
    const D2sHclItem *settings = is_spl ? d2s_hcl_item(block, "configuration") : block;
    const char *name = plain_text(reader, block, is_spl ? "job_name" : "etl_name");
    const char *project = plain_text(reader, block, "project");
    D2sResource *resource = D2S_NEW(arena, D2sResource, 1);
    if (reader->each)
        resource->key = d2s_str_copy(arena, d2s_str(d2s_doc_text(reader->each, "key"))).ptr;
    resource->block = block;
    resource->project = project ? d2s_str_copy(arena, d2s_str(project)).ptr : NULL;
    job.resource = resource;
    job.line = block->line;
    job.lang = is_spl ? D2S_LANG_SPL : D2S_LANG_DSL;

    json_t *configuration = json_pack("{ss}", "lang", is_spl ? "SPL" : "");
    d2s_doc_set_text(configuration, "script", read_script(reader, settings, &job));
    copy_texts(reader, settings, configuration);
    json_object_set_new(configuration, "sinks", read_sinks(reader, block, &job));
    json_object_set(configuration, "parameters",
                    d2s_module_evaluate(reader->module, d2s_hcl_attribute(settings, "parameters"),
                                        reader->each, &(D2sOrigin){0}));
    job.record = json_pack("{so}", "configuration", configuration);
    d2s_doc_set_text(job.record, "name", name ?: block->labels[1]);
    d2s_fleet_add_record(reader->fleet, job);
}

static void add_instance(Reader reader, const D2sJob *file, const D2sHclItem *block,
                         const char *key, json_t *value)
{
    json_auto_t *each = json_pack("{sssO}", "key", key ?: "", "value", value);
    reader.each = each;
    add_job(&reader, *file, block);
}

static void add_resource(Reader reader, const D2sJob *file, const D2sHclItem *block)
{
    D2sOrigin origin = {0};
    json_t *all =
        d2s_module_evaluate(reader.module, d2s_hcl_attribute(block, "for_each"), NULL, &origin);
    if (origin.sensitive || !(json_is_array(all) || json_is_object(all))) {
        add_job(&reader, *file, block);
        return;
    }
    const char *key;
    json_t *value;
    json_object_foreach (all, key, value)
        add_instance(reader, file, block, key, value);
    D2S_EACH (item, all)
        add_instance(reader, file, block, json_string_value(item), item);
}

bool d2s_terraform_read(D2sFleet *fleet, const D2sJob *file, GError **error)
{
    const D2sHclItem *body = parse_file(&fleet->arena, &file->file, error);
    Reader reader = {fleet};
    for (uint32_t i = 0; body && i < body->items.count; i++) {
        const D2sHclItem *block = body->items.items[i];
        if (strcmp(block->name, "resource") != 0 ||
            (strcmp(block->labels[0], "alicloud_log_etl") != 0 &&
             strcmp(block->labels[0], "alicloud_sls_etl") != 0))
            continue;
        if (!reader.module && !(reader.module = find_module(fleet, &file->file, body, error)))
            return false;
        add_resource(reader, file, block);
    }
    return body != NULL;
}
