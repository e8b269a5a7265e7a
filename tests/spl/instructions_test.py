"""SPL's instructions and data sets, as docs/spl.md gives them, and what the binder rejects."""

import json
import unittest

from cli.harness import CommandTest, lines

# A script, one input, and its outputs.
RUNS = [
    ("", {"a": "1"}, {"a": "1"}),
    ("* | where a = '1' or b = '1'", {"a": "1"}, {"a": "1"}),
    ("* | where not b = '1'", {"a": "1"}),
    ("* | extend a = b, b = a, c = null", {"a": "1", "b": "2", "c": "3"}, {"a": "2", "b": "1"}),
    (
        "* | extend n = length(a) | extend n = n * 2 -- typed\n// end",
        {"a": "x"},
        {"a": "x", "n": "2"},
    ),
    ("* | extend __time__ = __time__ + 1", {"__time__": "7"}, {"__time__": "8"}),
    ("* | extend __time__ = -1, __time_ns_part__ = null", {"__time__": "7"}, {"__time__": "7"}),
    ("* | project c = b", {"a": "1", "b": "2", "__time__": "7"}, {"c": "2", "__time__": "7"}),
    ('* | project -wildcard "a*c"', {"ac": "1", "abc": "2", "acb": "3"}, {"ac": "1", "abc": "2"}),
    ('* | project-away "a*"', {"a*": "1", "ab": "2"}, {"ab": "2"}),
    ('* | project-away -wildcard "*"', {"a": "1", "__time__": "7"}, {"__time__": "7"}),
    ("* | project-rename a = b, b = a", {"a": "1", "b": "2"}, {"a": "2", "b": "1"}),
    ("* | project-rename a = b", {"a": "1"}, {"a": "1"}),
    ("* | project-rename a = b", {"a": "1", "b": "2"}, {"a": "2"}),
    ("* | extend n = 1 | project-rename m = n | extend m = m + 1", {}, {"m": "2"}),
    ("* | parse-regexp a, '(x)?(y)' as b, a", {"a": "y"}, {"a": "y", "b": ""}),
    ("* | parse-regexp a, '(x)' as b", {"a": "y", "b": "1"}, {"a": "y", "b": "1"}),
    ("* | parse-regexp a, '(.)(?P<b>.)'", {"a": "xy"}, {"a": "xy", "b": "y"}),
    ("* | parse-csv a as a, b, c", {"a": '"1,2"'}, {"a": '"1', "b": '2"', "c": ""}),
    ("""* | parse-csv -quote='"' a as a, b""", {"a": '"1,""",2,3'}, {"a": '1,"', "b": "2"}),
    ("* | parse-csv -strict a as b", {"a": "1,2"}, {"a": "1,2"}),
    (r"* | parse-csv -delim='\t' a as a, b", {"a": "1\t2"}, {"a": "1", "b": "2"}),
    ("* | parse-csv -delim='^_^' a as a, b", {"a": "1^2^_^3"}, {"a": "1^2", "b": "3"}),
    (
        "* | parse-json -path='$.x' -prefix='p' a | project-away a",
        {"a": '{"x": {"s": "\\u4e2d", "n": 1.50, "o": [1, {}], "z": null, "s": "last"}}'},
        {"ps": "last", "pn": "1.50", "po": "[1,{}]"},
    ),
    ("* | parse-json a", {"a": '{"b": 1'}, {"a": '{"b": 1'}),
    (
        "* | extend n = 5 | parse-json -mode='preserve' a | project-away a",
        {"a": '{"b": 1, "c": 2, "n": 3, "__time__": 4}', "b": ""},
        {"b": "", "c": "2", "n": "5"},
    ),
    ("* | parse-kv a, '&', '='", {"a": "a=1=2&x&=3&b="}, {"a": "1=2", "b": ""}),
    ("* | parse-kv -mode='preserve' a, '&', '='", {"a": "b=1&b=2"}, {"a": "b=1&b=2", "b": "2"}),
    ("* | parse-kv -greedy a, ' ', '='", {"a": "a=1 2 b=3"}, {"a": "1 2", "b": "3"}),
    (r"* | parse-kv -regexp a, '(\w):(\d)'", {"a": "a:1 b:2 b:3"}, {"a": "1", "b": "3"}),
    ("* | expand-values a as b", {"a": '["x", [1]]'}, {"b": "x"}, {"b": "[1]"}),
    ("* | expand-values a", {"a": '{"x": 1, "y": 2}'}, {"a": '{"x":1}'}, {"a": '{"y":2}'}),
    ("* | expand-values -limit=1 -keep a as b", {"a": "[1,2]"}, {"a": "[1,2]", "b": "1"}),
    (
        "* | expand-values a | extend b = json_extract_scalar(a, '$.x') | parse-json a",
        {"a": '{"x": 1, "y": 2}'},
        {"a": '{"x":1}', "b": "1", "x": "1"},
        {"a": '{"y":2}', "y": "2"},
    ),
    ("* | expand-values a", {"a": "[]"}),
    ("* | expand-values a", {"a": str(list(range(12)))}, *({"a": str(i)} for i in range(10))),
    (
        "* | extend pn = 1 | pack-fields -ltrim='p' -include='p.' -exclude='pc' as o",
        {"pa": '"', "pab": "2", "pc": "3"},
        {"pab": "2", "pc": "3", "pn": "1", "o": '{"a":"\\""}'},
    ),
    (
        ".let a = * | extend n = 1 | project-away x; $a | extend n = n + 1; * | where true; $a;",
        {"x": "0"},
        {"n": "2"},
        {"x": "0"},
        {"n": "1", "__sink__": "a"},
    ),
    (
        ".let a = * | expand-values x; $a; -- destination: keep-3d\n$a | extend y = x;",
        {"x": "[1,2]"},
        {"x": "1", "__sink__": "keep-3d"},
        {"x": "1", "y": "1"},
        {"x": "2", "__sink__": "keep-3d"},
        {"x": "2", "y": "2"},
    ),
]

# A script, the code of its error, and the text under the caret.
REJECTED = [
    ("* | where status > 300", "wrong-types", "status > 300"),
    ("* | where a", "wrong-types", "a"),
    ("* | extend __time__ = a", "wrong-types", "a"),
    ("* | extend a = cast(a as array(varchar))", "wrong-types", "cast(a as array(varchar))"),
    ("* | extend a = filter(array[1], x -> x)", "wrong-types", "filter(array[1], x -> x)"),
    ("* | extend a = uper(a)", "unknown-function", "uper(a)"),
    ("* | extend a = typeof(a)", "unsupported-function", "typeof(a)"),
    ("* | extend a = ip_to_city(a)", "missing-resource", "ip_to_city(a)"),
    ("* | where regexp_like(a, '(?=x)')", "bad-regex", "'(?=x)'"),
    ("* | parse-regexp a, '(x)' as b, c", "bad-regex", "'(x)'"),
    ("* | extend a = json_extract(a, '$.*')", "bad-argument", "'$.*'"),
    ("* | extend a = 1, a = 2", "bad-instruction", "a = 2"),
    ("* | project-rename a = c, b = c", "bad-instruction", "b = c"),
    ("* | parse-kv -delims='&' a", "bad-instruction", "-delims='&'"),
    ("* | parse-csv -delim='abcd' a as b", "bad-instruction", "-delim='abcd'"),
    ("* | expand-values -limit=11 a", "bad-instruction", "-limit=11"),
    ("$a;", "unknown-data-set", "$a"),
    (".let a = *; .let a = *;", "repeated-data-set", ".let a = *"),
    ("*" + "\n| where true" * 64 + "\n| where false", "too-many-stages", "where false"),
    ("* --" + "x" * 128 * 1024, "script-too-long", ""),
]


class Instructions(CommandTest):
    def test_runs(self):
        for script, event, *outputs in RUNS:
            with self.subTest(script):
                found = self.events(self.write("job.spl", script), stdin=lines(event))
                self.assertEqual(found, outputs)

    def test_rejections(self):
        for script, code, excerpt in REJECTED:
            with self.subTest(script[:60]):
                done = self.call("run", self.write("job.spl", script), "--format", "json", status=1)
                errors = [
                    (found["code"], found.get("excerpt", ["", ""])[1])
                    for found in json.loads(done.stderr)["diagnostics"]
                    if found["severity"] == "error"
                ]
                self.assertEqual(errors, [(code, excerpt)])

    def test_a_written_object_is_text_to_every_reader(self):
        text = '{"a":"x\\""}'
        readers = {
            "where true": {"o": text},
            "extend n = length(o), u = upper(o)": {"o": text, "n": "11", "u": text.upper()},
            "extend o = json_extract_scalar(json_parse(o), '$.a')": {"o": 'x"'},
            "extend p = json_extract_scalar(o, '$.a'), o = if(o <> '', o, 'p')": {
                "o": text,
                "p": 'x"',
            },
            "parse-regexp o, '\"(.)\"' as o": {"o": "a"},
            "parse-csv -delim=':' o as o": {"o": '{"a"'},
            "parse-json o": {"o": text, "a": 'x"'},
            "expand-values o": {"o": text},
            "pack-fields as p": {"p": json.dumps({"o": text}, separators=(",", ":"))},
            "extend p = 'old' | project-rename p = o": {"p": text},
            "extend p = 'new' | project-rename o = p": {"o": "new"},
            "extend p = 1 | project-rename p = o": {"p": "1"},
            "extend p = 'o=new' | parse-kv p, '&', '=' | project o": {"o": "new"},
        }
        for writer in (
            "pack-fields as o",
            "extend o = json_format(cast(map(array['a'], array[a]) as json)) | project o",
        ):
            for reader, expected in readers.items():
                with self.subTest(writer=writer, reader=reader):
                    script = self.write("job.spl", f"* | {writer} | {reader}")
                    self.assertEqual(self.events(script, stdin=lines({"a": 'x"'})), [expected])

    def test_a_pack_past_the_limit_fails(self):
        copies = ", ".join(f"c{i} = a" for i in range(40))
        script = self.write("job.spl", f"* | extend {copies} | pack-fields as o")
        done = self.call("run", script, stdin=lines({"a": "x" * 4_000_000}))
        self.assertEqual(done.stdout, "{}\n")
        self.assertIn("512 MiB", done.stderr)

    def test_a_wildcard_finds_a_field_wherever_it_was_added(self):
        script = '* | extend x1 = a | parse-json a | extend y = a | project-away -wildcard "x*", a'
        event = {"x0": "0", "a": '{"x2":2,"z":3}'}
        found = self.events(self.write("job.spl", script), stdin=lines(event))
        self.assertEqual(found, [{"z": "3", "y": event["a"]}])

    def test_many_extracted_names(self):
        members = {f"k{i}": str(i) for i in range(3000)}
        script = self.write("job.spl", "* | parse-json a | parse-json a | project-away a")
        event = {"k7": "old", "a": json.dumps(members)}
        self.assertEqual(self.events(script, stdin=lines(event)), [members])

    def test_a_data_set_never_changes_what_another_reads(self):
        script = """
            .let src = * | extend n = 1 | project-away gone;
            .let passed = $src | where a = 'x';
            .let changed = $passed | extend a = 'y' | project-away b;
            .let kept = $src | where b = 'z';
            $changed; $kept; $src;"""
        found = self.events(self.write("job.spl", script), stdin='{"gone":"","a":"x","b":"z"}')
        whole = {"a": "x", "b": "z", "n": "1"}
        self.assertEqual(
            found,
            [
                {"a": "y", "n": "1", "__sink__": "changed"},
                whole | {"__sink__": "kept"},
                whole | {"__sink__": "src"},
            ],
        )

    def test_nothing_carries_over_between_events(self):
        script = self.write("job.spl", "* | extend b = concat(upper(a), upper(a)) | project b")
        found = self.events(script, stdin=lines({"a": "x"}, {}, {"a": "y"}))
        self.assertEqual(found, [{"b": "XX"}, {}, {"b": "YY"}])


if __name__ == "__main__":
    unittest.main()
