/* Expected texts are CPython's json.dumps(json.loads(text), ensure_ascii=False), made compact,
 * but for numbers and repeated keys, which are kept as written. */
#include "codec/json.h"
#include "unit.h"

static const char *rewritten(D2sArena *arena, const char *text)
{
    g_autoptr(D2sJsonParser) parser = d2s_json_parser_new();
    const D2sJson *json = d2s_json_parse(parser, arena, d2s_str(text));
    if (!json)
        return NULL;
    D2sBuf out = {.arena = arena};
    d2s_json_write(&out, json);
    return d2s_buf_str(&out).ptr;
}

UNIT_TEST(valid_text_is_kept)
{
    static const char *const cases[][2] = {
        {" { \"a\" : [ 1 , -0.50e+3 , true , null ] , \"a\" : { } } ",
         "{\"a\":[1,-0.50e+3,true,null],\"a\":{}}"},
        {"123456789012345678901234567890", "123456789012345678901234567890"},
        {"[\"\", \"\\\\\", \"x\"]", "[\"\",\"\\\\\",\"x\"]"},
        {"\"\\u4E2d\\ud83d\\ude00\\/\\u0000\\u001f\\n\x7f\"", "\"中😀/\\u0000\\u001f\\n\x7f\""},
        {"\"a long text before the \\\"quote\\\" and a long text after it\"",
         "\"a long text before the \\\"quote\\\" and a long text after it\""},
        {"\"\\ud83d!\"", "\"\xef\xbf\xbd!\""},
    };
    g_auto(D2sArena) arena = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_string_equal(rewritten(&arena, cases[i][0]), cases[i][1]);
}

/* Each escape at each place of a vector, among escaped quotes, and at each distance from the end.
 */
UNIT_TEST(an_escape_is_decoded_wherever_it_stands)
{
    static const char *const escapes[][2] = {
        {"\\\"", "\""}, {"\\\\", "\\"}, {"\\\\\\\"", "\\\""}, {"\\n", "\n"}, {"\\u4e2d", "中"}};
    g_autoptr(D2sJsonParser) parser = d2s_json_parser_new();
    g_auto(D2sArena) arena = {0};
    g_autofree char *plain = g_strnfill(200, 'x');
    for (size_t i = 0; i < G_N_ELEMENTS(escapes); i++)
        for (int before = 0; before < 40; before++)
            for (int after = 0; after < 200; after += after < 20 ? 1 : 45) {
                D2sStr text =
                    d2s_str_printf(&arena, "[\"\\\"%.*s%s%.*s\\\"\",\"%.*s\\t\"]", before, plain,
                                   escapes[i][0], after, plain, before % 3 * 9, plain);
                D2sStr expected = d2s_str_printf(&arena, "\"%.*s%s%.*s\"", before, plain,
                                                 escapes[i][1], after, plain);
                assert_str_equal(d2s_json_parse(parser, &arena, text)->first->text, expected.ptr);
            }
}

UNIT_TEST(invalid_text_is_rejected)
{
    static const char *const cases[] = {
        "",          " ",        "{",   "[1,]",   "{\"a\"}", "{\"a\":}", "{1:2}",
        "01",        "1.",       "-",   "1e",     "+1",      "NaN",      "tru",
        "nullx",     "1 2",      "\"a", "\"\t\"", "\"\\x\"", "\"a\"b",   "1\"a\"",
        "\"\\u12\"", "\"\xff\"", "[1}", "[\f1]",  "'a'",     "[,]",      "{}{}",
    };
    g_auto(D2sArena) arena = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        if (rewritten(&arena, cases[i]))
            fail_msg("accepted: %s", cases[i]);
}

UNIT_TEST(nesting_is_limited)
{
    g_auto(D2sArena) arena = {0};
    for (size_t depth = 1000; depth <= 1001; depth++) {
        g_autofree char *text = g_strnfill(2 * depth, ']');
        memset(text, '[', depth);
        assert_int_equal(rewritten(&arena, text) != NULL, depth == 1000);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(valid_text_is_kept),
        cmocka_unit_test(an_escape_is_decoded_wherever_it_stands),
        cmocka_unit_test(invalid_text_is_rejected),
        cmocka_unit_test(nesting_is_limited),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
