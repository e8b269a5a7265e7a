/* dsl2spl translate and dsl2spl check. */
#include "cli/cli.h"

#include <errno.h>
#include <unistd.h>

static const GOptionEntry translation_options[] = {
    CLI_SWITCH("no-rewrite", "Give lowering's output, without the rewrites that shorten it"),
    CLI_SWITCH("inline-resources", "Write the --resource snapshots into the SPL"),
    CLI_SETTING("split-items", "N", "Let a split give at least this many events"),
    CLI_SETTING("threads", "N", "Threads to use (default: one for each core)"),
    {0},
};

#define FORMATS "text|json|sarif|junit|html"

static int write_report(void *failure, const char *data, size_t size)
{
    return *(int *)failure = cli_write_part(stdout, data, size);
}

static int stream_translations(Dsl2splRequest *request)
{
    int failure = 0;
    dsl2spl_on_report(request, write_report, &failure);
    g_autoptr(Dsl2splResult) result = cli_perform(dsl2spl_translate, request);
    /* Flushed first, as both streams may go to one file. */
    int last_failure = fflush(stdout) ? errno : 0;
    if (failure == EPIPE || last_failure == EPIPE) /* as after "| head", which needs no message */
        return CLI_FAILED;
    cli_print(result, DSL2SPL_ERRORS, stderr);
    if (last_failure && !failure)
        return cli_fail("cannot write the report: %s", g_strerror(last_failure));
    return cli_status(result);
}

static int perform(CliUsage usage, Dsl2splResult *(*operation)(const Dsl2splRequest *), int argc,
                   char **argv)
{
    g_autofree char *format_name = NULL, *out_dir = NULL;
    g_autofree char *junit = NULL, *sarif = NULL, *html = NULL;
    const GOptionEntry outputs[] = {
        CLI_TEXT("out-dir", 'o', &out_dir, "DIR",
                 "Write DIR/NAME.spl, and each new job definition"),
        CLI_TEXT("format", 0, &format_name, "FORMAT", "Print " FORMATS),
        CLI_TEXT("junit", 0, &junit, "FILE", "Also write JUnit XML"),
        CLI_TEXT("sarif", 0, &sarif, "FILE", "Also write SARIF"),
        CLI_TEXT("html", 0, &html, "FILE", "Also write a report as one web page"),
        {0},
    };
    usage.options[1] = operation == dsl2spl_translate ? outputs : outputs + 1;
    usage.options[2] = translation_options;
    usage.options[3] = cli_script_options;
    g_autoptr(Dsl2splRequest) request = dsl2spl_request_new();
    Dsl2splFormat format;
    if (!cli_parse(&usage, cli_set_request, request, &argc, argv) ||
        !cli_format(format_name, FORMATS, &format))
        return CLI_FAILED;
    for (int i = 1; i < argc; i++)
        dsl2spl_add_path(request, DSL2SPL_SCRIPT, argv[i]);
    if (out_dir)
        dsl2spl_set(request, "out-dir", out_dir);
    if (html || format == DSL2SPL_HTML)
        dsl2spl_set(request, "links", NULL);

    cli_buffer_output();
    /* Only another view needs the whole report in memory. On a terminal, the bar is in the way. */
    if (format == DSL2SPL_JSON && operation == dsl2spl_translate && !junit && !sarif && !html &&
        !isatty(STDOUT_FILENO))
        return stream_translations(request);

    g_autoptr(Dsl2splResult) result = cli_perform(operation, request);
    const char *const paths[] = {
        [DSL2SPL_SARIF] = sarif, [DSL2SPL_JUNIT] = junit, [DSL2SPL_HTML] = html};
    for (Dsl2splFormat saved = 0; saved < G_N_ELEMENTS(paths); saved++)
        if (paths[saved] && dsl2spl_result_status(result) != DSL2SPL_CANCELLED)
            dsl2spl_result_save(result, saved,
                                strcmp(paths[saved], "-") ? paths[saved] : "/dev/stdout");
    return cli_report(result, format);
}

int cli_translate(int argc, char **argv)
{
    static const GOptionEntry options[] = {
        CLI_SETTING("events", "FILE", "Samples that widen a shape (default: NAME.events.jsonl)"),
        CLI_SWITCH("draft", "For a refused script, write SPL with marked holes"),
        CLI_SETTING("project", "NAME", "The project of the jobs in job JSON"),
        {0},
    };
    CliUsage usage = {
        "dsl2spl translate",
        "PATH...",
        1,
        -1,
        "Translate DSL to SPL. A path is a script, a folder, a job's JSON or a Terraform file.\n"
        "For one script and no -o, the SPL alone is printed.",
        "dsl2spl translate jobs/ -o spl/",
        {options},
    };
    return perform(usage, dsl2spl_translate, argc, argv);
}

int cli_check(int argc, char **argv)
{
    static const GOptionEntry options[] = {
        CLI_SETTING("spl", "PATH", "Compare with this SPL file, or with those in this folder"),
        CLI_SETTING("events", "FILE", "Your own events (default: NAME.events.jsonl)"),
        CLI_SETTING("generate", "N", "Events to generate (default: by the size of the script)"),
        CLI_SETTING("expected", "FILE", "What the live DSL job wrote for those events"),
        CLI_SETTING("accept", "FILE", "Differences that you accept (default: NAME.accept)"),
        CLI_SWITCH("hide-values", "Keep the values of events out of every report"),
        {0},
    };
    CliUsage usage = {
        "dsl2spl check",
        "PATH...",
        1,
        -1,
        "Run each DSL script and its SPL on given and generated events, and show where they "
        "differ.\n"
        "To check against the service's own engine, see \"dsl2spl check --endpoint HOST --help\".",
        "dsl2spl check jobs/ --junit check.xml --html check.html",
        {options},
    };
    return perform(usage, dsl2spl_check, argc, argv);
}
