/* The library through its public header, from memory. Under ThreadSanitizer and LeakSanitizer it is
 * also the test of races and leaks; DSL2SPL_TEST_ROUNDS makes it longer. */
#include "api/dsl2spl.h"
#include "unit.h"

#include <errno.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dsl2splRequest, dsl2spl_request_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dsl2splResult, dsl2spl_result_free)

enum {
    THREADS = 8
};

static const char script[] = "e_regex('line', r'(\\w+) (\\d+)', ['verb', 'ms'])\n"
                             "e_json('body', jmes='user.id', output='user')\n"
                             "e_set('day', dt_strftime(dt_fromtimestamp(86400), '%Y-%m-%d'))\n"
                             "e_keep(ct_int(v('ms')) > 5)\n"
                             "e_drop_fields('line', 'body')\n";
static const char events[] = "{\"line\":\"GET 7\",\"body\":{\"user\":{\"id\":\"u1\"}}}\n"
                             "{\"line\":\"GET 3\",\"body\":{}}\n";

static void add(Dsl2splRequest *request, Dsl2splRole role, const char *name, const char *text)
{
    dsl2spl_add(request, role, name, text, strlen(text));
}

static Dsl2splRequest *new_request(void)
{
    Dsl2splRequest *request = dsl2spl_request_new();
    add(request, DSL2SPL_SCRIPT, "job.dsl", script);
    add(request, DSL2SPL_EVENTS, "events", events);
    dsl2spl_set(request, "generate", "20");
    return request;
}

static const char *text_of(Dsl2splResult *result, Dsl2splFormat format)
{
    return dsl2spl_result_render(result, format, NULL);
}

UNIT_TEST(a_result_outlives_its_request)
{
    Dsl2splRequest *request = new_request();
    g_autoptr(Dsl2splResult) result = dsl2spl_run(request);
    dsl2spl_request_free(request);
    assert_int_equal(dsl2spl_result_status(result), DSL2SPL_OK);
    assert_string_equal(text_of(result, DSL2SPL_TEXT),
                        "{\"verb\":\"GET\",\"ms\":\"7\",\"user\":\"u1\",\"day\":\"1970-01-02\"}\n");
}

typedef struct {
    GString *text;
    int parts, most_parts;
} Receiver;

static int receive(void *context, const char *data, size_t size)
{
    Receiver *receiver = context;
    g_string_append_len(receiver->text, data, (gssize)size);
    return ++receiver->parts == receiver->most_parts ? ENOSPC : 0;
}

static Dsl2splRequest *new_fleet(int scripts)
{
    Dsl2splRequest *request = dsl2spl_request_new();
    for (int i = 0; i < scripts; i++) {
        g_autofree char *name = g_strdup_printf("%d.dsl", i);
        add(request, DSL2SPL_SCRIPT, name, i % 50 == 1 ? "e_unknown()" : "e_kv('a')");
    }
    return request;
}

UNIT_TEST(a_long_report_is_sent_in_parts_until_one_fails)
{
    g_autoptr(Dsl2splRequest) request = new_fleet(200);
    g_autoptr(Dsl2splResult) result = dsl2spl_translate(request);
    g_autoptr(GString) text = g_string_new("");
    Receiver whole = {text}, failing = {text, .most_parts = 1};
    assert_int_equal(dsl2spl_result_send(result, DSL2SPL_JSON, receive, &whole), 0);
    assert_true(whole.parts > 1);
    assert_string_equal(text->str, text_of(result, DSL2SPL_JSON));
    assert_int_equal(dsl2spl_result_send(result, DSL2SPL_JSON, receive, &failing), ENOSPC);
    assert_int_equal(failing.parts, 1);
}

UNIT_TEST(a_report_that_is_given_as_it_is_made_is_the_same)
{
    static const int sizes[] = {0, 1, 2, 300};
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        g_autoptr(Dsl2splRequest) request = new_fleet(sizes[i]);
        dsl2spl_set(request, "threads", "3");
        g_autoptr(Dsl2splResult) kept = dsl2spl_translate(request);
        g_autoptr(GString) text = g_string_new("");
        dsl2spl_on_report(request, receive, &(Receiver){text});
        g_autoptr(Dsl2splResult) given = dsl2spl_translate(request);
        assert_string_equal(text->str, text_of(kept, DSL2SPL_JSON));
        assert_int_equal(dsl2spl_result_status(given), dsl2spl_result_status(kept));
        assert_non_null(strstr(text_of(given, DSL2SPL_JSON), "\"scripts\": [],"));
    }
}

UNIT_TEST(a_report_that_cannot_be_given_is_a_failure)
{
    g_autoptr(Dsl2splRequest) request = new_fleet(300);
    g_autoptr(GString) text = g_string_new("");
    Receiver failing = {text, .most_parts = 1};
    dsl2spl_on_report(request, receive, &failing);
    g_autoptr(Dsl2splResult) result = dsl2spl_translate(request);
    assert_int_equal(failing.parts, 1);
    assert_int_equal(dsl2spl_result_status(result), DSL2SPL_FAILED);
    assert_non_null(strstr(text_of(result, DSL2SPL_ERRORS), "No space left"));
}

static void cancel_late(void *request, uint64_t done, uint64_t total)
{
    if (done + 10 == total)
        dsl2spl_cancel(request);
}

UNIT_TEST(a_cancelled_report_is_left_unfinished)
{
    g_autoptr(Dsl2splRequest) request = new_fleet(300);
    g_autoptr(GString) text = g_string_new("");
    dsl2spl_on_report(request, receive, &(Receiver){text});
    dsl2spl_on_progress(request, cancel_late, request);
    g_autoptr(Dsl2splResult) result = dsl2spl_translate(request);
    assert_int_equal(dsl2spl_result_status(result), DSL2SPL_CANCELLED);
    assert_null(strstr(text->str, "\"summary\""));
}

UNIT_TEST(a_wrong_setting_fails_every_operation)
{
    g_autoptr(Dsl2splRequest) request = new_request();
    assert_null(dsl2spl_set(request, "threads", "2"));
    assert_string_equal(dsl2spl_set(request, "thread", "2"), "there is no setting \"thread\"");
    g_autoptr(Dsl2splResult) result = dsl2spl_translate(request);
    assert_int_equal(dsl2spl_result_status(result), DSL2SPL_FAILED);
    assert_non_null(strstr(text_of(result, DSL2SPL_ERRORS), "no setting"));
}

UNIT_TEST(a_buffer_opens_no_file)
{
    g_autoptr(Dsl2splRequest) request = dsl2spl_request_new();
    add(request, DSL2SPL_SCRIPT, "main.tf",
        "resource \"alicloud_log_etl\" \"a\" { script = file(\"Makefile\") }");
    g_autoptr(Dsl2splResult) result = dsl2spl_translate(request);
    assert_int_equal(dsl2spl_result_status(result), DSL2SPL_FINDING);
    assert_non_null(strstr(text_of(result, DSL2SPL_MESSAGES), "cannot read files"));
}

typedef struct {
    Dsl2splRequest *request;
    uint64_t calls, total;
} Watcher;

static void cancel_at_third(void *context, uint64_t done, uint64_t total)
{
    Watcher *watcher = context;
    watcher->calls++;
    watcher->total = total;
    if (done == 3)
        dsl2spl_cancel(watcher->request);
}

UNIT_TEST(progress_is_told_and_work_can_be_cancelled)
{
    g_autoptr(Dsl2splRequest) request = dsl2spl_request_new();
    Watcher watcher = {request};
    for (int i = 0; i < 50; i++)
        add(request, DSL2SPL_SCRIPT, "job.dsl", "e_set('a', 'b')");
    dsl2spl_set(request, "threads", "1");
    dsl2spl_on_progress(request, cancel_at_third, &watcher);
    g_autoptr(Dsl2splResult) result = dsl2spl_check(request);
    assert_int_equal(dsl2spl_result_status(result), DSL2SPL_CANCELLED);
    assert_int_equal(watcher.calls, 3);
    assert_int_equal(watcher.total, 50);
    assert_null(strstr(text_of(result, DSL2SPL_JSON), "\"verdict\": \"agreed\""));
}

static int refuse_output(void *calls, const char *data G_GNUC_UNUSED, size_t size G_GNUC_UNUSED)
{
    ++*(int *)calls;
    return ENOSPC;
}

UNIT_TEST(a_failed_write_ends_a_run)
{
    g_autoptr(Dsl2splRequest) request = new_request();
    int calls = 0;
    for (int i = 0; i < 100; i++)
        add(request, DSL2SPL_EVENTS, "more", events);
    dsl2spl_set(request, "threads", "4");
    dsl2spl_on_output(request, refuse_output, &calls);
    g_autoptr(Dsl2splResult) result = dsl2spl_run(request);
    assert_int_equal(dsl2spl_result_status(result), DSL2SPL_FAILED);
    assert_int_equal(calls, 1);
}

/* Returns: (transfer full): a digest of each operation in each format; NULL if rounds differed. */
static void *use_library(void *request)
{
    Dsl2splResult *(*const operations[])(const Dsl2splRequest *) = {dsl2spl_translate, dsl2spl_run,
                                                                    dsl2spl_check};
    g_autofree char *first = NULL;
    for (gint64 round = g_ascii_strtoll(g_getenv("DSL2SPL_TEST_ROUNDS") ?: "2", NULL, 10);
         round--;) {
        g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA1);
        for (size_t i = 0; i < G_N_ELEMENTS(operations); i++) {
            g_autoptr(Dsl2splResult) result = operations[i](request);
            for (Dsl2splFormat format = DSL2SPL_JSON; format <= DSL2SPL_HTML; format++)
                g_checksum_update(digest, (const guchar *)text_of(result, format), -1);
        }
        first = first ?: g_strdup(g_checksum_get_string(digest));
        if (strcmp(first, g_checksum_get_string(digest)) != 0)
            return NULL;
    }
    return g_steal_pointer(&first);
}

/* It comes first, so that the threads also race for whatever is made on first use. */
UNIT_TEST(threads_share_a_request)
{
    g_autoptr(Dsl2splRequest) request = new_request();
    add(request, DSL2SPL_EVENTS, "more", events);
    dsl2spl_set(request, "links", NULL);
    dsl2spl_set(request, "threads", "2");
    GThread *threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        threads[i] = g_thread_new("test", use_library, request);
    g_autofree char *first = g_thread_join(threads[0]);
    assert_non_null(first);
    for (int i = 1; i < THREADS; i++) {
        g_autofree char *other = g_thread_join(threads[i]);
        assert_string_equal(other ?: "", first);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_share_a_request),
        cmocka_unit_test(a_result_outlives_its_request),
        cmocka_unit_test(a_long_report_is_sent_in_parts_until_one_fails),
        cmocka_unit_test(a_report_that_is_given_as_it_is_made_is_the_same),
        cmocka_unit_test(a_report_that_cannot_be_given_is_a_failure),
        cmocka_unit_test(a_cancelled_report_is_left_unfinished),
        cmocka_unit_test(a_wrong_setting_fails_every_operation),
        cmocka_unit_test(a_buffer_opens_no_file),
        cmocka_unit_test(progress_is_told_and_work_can_be_cancelled),
        cmocka_unit_test(a_failed_write_ends_a_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
