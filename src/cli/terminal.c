/* Messages, colour, progress and the exit status. */
#include "cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 30,
    BAR_DELAY_US = 400 * 1000,
    BAR_PERIOD_US = 100 * 1000,
};

/* A process has one terminal. */
static struct {
    gint64 due_us; /* when it is next drawn; 0 before the work starts */
    bool is_shown;
} bar;

/* GLib would recode the help for the locale, and print "?" for what that lacks. */
static void print_help(const char *text)
{
    g_autoptr(GString) plain = g_string_new(text);
    g_string_replace(plain, "\u2026", "...", 0);
    /* GLib exits with 0 after it, whatever became of it. */
    if (fputs(plain->str, stdout) < 0 || fflush(stdout))
        exit(cli_finish(CLI_FINE));
}

void cli_start(void)
{
    g_set_print_handler(print_help);
    /* Each then shows as a failed write, after which unfinished files are removed. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

int cli_finish(int status)
{
    /* The signal may have shown as a failed read or write. */
    if (status == CLI_FAILED && cli_was_interrupted())
        status = CLI_INTERRUPTED;
    bool has_failed = ferror(stdout);
    if ((fclose(stdout) || has_failed) && status < CLI_FAILED)
        return errno == EPIPE ? CLI_FAILED
                              : cli_fail("cannot write to standard output: %s", g_strerror(errno));
    return status;
}

static bool has_colour(int descriptor)
{
    return !*(g_getenv("NO_COLOR") ?: "") && g_strcmp0(g_getenv("TERM"), "dumb") != 0 &&
           isatty(descriptor);
}

static void hide_bar(void)
{
    if (bar.is_shown)
        fprintf(stderr, "\r%*s\r", BAR_WIDTH + 7, "");
    bar.is_shown = false;
}

int cli_fail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    for (char *c = message; *c; c++)
        if (g_ascii_iscntrl(*c) && *c != '\n')
            *c = '?';
    hide_bar();
    fprintf(stderr, "dsl2spl: %s %s\n",
            has_colour(STDERR_FILENO) ? "\033[31merror:\033[0m" : "error:", message);
    return CLI_FAILED;
}

/* A bar on standard error, if that is a terminal and the work lasts. */
static void show_bar(void *unused G_GNUC_UNUSED, uint64_t done, uint64_t total)
{
    gint64 now = g_get_monotonic_time();
    if (!bar.due_us)
        bar.due_us = isatty(STDERR_FILENO) ? now + BAR_DELAY_US : G_MAXINT64;
    if (now < bar.due_us || !total)
        return;
    double share = MIN((double)done / (double)total, 1);
    g_autofree char *filled = g_strnfill((gsize)(share * BAR_WIDTH), '#');
    fprintf(stderr, "\r[%-*s] %3d%%", BAR_WIDTH, filled, (int)(share * 100));
    bar.due_us = now + BAR_PERIOD_US;
    bar.is_shown = true;
}

static void cancel_request(void *request)
{
    dsl2spl_cancel(request);
}

Dsl2splResult *cli_perform(Dsl2splResult *(*operation)(const Dsl2splRequest *),
                           Dsl2splRequest *request)
{
    /* Events that go to the terminal would run through the bar. */
    if (isatty(STDERR_FILENO) && (operation != dsl2spl_run || !isatty(STDOUT_FILENO)))
        dsl2spl_on_progress(request, show_bar, NULL);
    cli_on_interrupt(cancel_request, request, CLI_GRACE_SECONDS);
    Dsl2splResult *result = operation(request);
    cli_on_interrupt(NULL, NULL, 0);
    hide_bar();
    return result;
}

bool cli_buffer_output(void)
{
    /* The page cache takes writes that are this large, and aligned, in half the time. */
    static char buffer[256 * 1024];
    return setvbuf(stdout, buffer, _IOFBF, sizeof buffer) == 0;
}

int cli_write_part(void *to, const char *data, size_t size)
{
    return fwrite(data, 1, size, to) == size ? 0 : errno;
}

void cli_print(Dsl2splResult *result, Dsl2splFormat format, FILE *to)
{
    format |= has_colour(fileno(to)) ? DSL2SPL_COLOUR : 0;
    dsl2spl_result_send(result, format, cli_write_part, to);
    fflush(to);
}

int cli_status(const Dsl2splResult *result)
{
    Dsl2splStatus status = dsl2spl_result_status(result);
    return status == DSL2SPL_CANCELLED ? CLI_INTERRUPTED : (int)status;
}

int cli_report(Dsl2splResult *result, Dsl2splFormat format)
{
    cli_print(result, format == DSL2SPL_TEXT ? DSL2SPL_MESSAGES : DSL2SPL_ERRORS, stderr);
    if (dsl2spl_result_status(result) != DSL2SPL_CANCELLED)
        cli_print(result, format, stdout);
    return cli_status(result);
}
