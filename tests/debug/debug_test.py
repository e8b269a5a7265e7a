"""dsl2spl debug, scripted."""

import json
import unittest

from cli.harness import CommandTest, lines

SPL = """*
| extend
    ms = cast(sec as double) * 1000
| where ms > 500 | project-away sec
| extend ms = cast(ms as bigint)
"""
DSL = """e_set("ms", ct_float(v("sec")) * 1000)
e_if(e_has("never"),
     e_set("a", 1))
e_split("items")
e_output("rest")
"""
EVENTS = lines({"sec": "1", "items": "[1,2]"}, {"sec": "x"}, {"sec": "0.1"})


class Debug(CommandTest):
    def views(self, name, script, *commands):
        files = self.write(name, script), self.write("events.jsonl", EVENTS)
        text = self.call("debug", *files, "--format", "json", stdin="\n".join(commands)).stdout
        return json.loads("[" + text.replace("\n}\n{", "\n},{") + "]")

    def test_lines_and_breakpoints_are_listed(self):
        files = self.write("job.spl", SPL), self.write("events.jsonl", EVENTS)
        commands = "info\nbreak 4\nbreak 5\ndelete 5\nrun\nlist\nhelp\nquit\nno such command\n"
        text = self.call("debug", *files, stdin=commands).stdout
        for line in ("No breakpoints.", "*>  4 | | where ms", "    5 | | extend", "quit, q"):
            self.assertIn(line, text)

    def places(self, *commands):
        views = self.views("job.spl", SPL, *commands)
        return [view["next"]["line"] if "next" in view else view["state"] for view in views]

    def test_moves(self):
        self.assertEqual(self.places("run", "stop"), ["finished", "stopped"])
        self.assertEqual(self.places("start", "n", "n", "n", "back"), [2, 4, 5, "finished", 5])
        self.assertEqual(self.places("start", "s", "s", "s", "back"), [2, 4, 4, 5, 4])
        self.assertEqual(self.places("b 3", "b 5", "r", "c", "rc", "d", "c"), [2, 5, 2, "finished"])

    def test_shows_what_the_last_line_did(self):
        first, second, third = self.views("job.spl", SPL, "next 2", "next", "next")
        self.assertEqual(first["last"], dict(line=2, reached=3, changed=2, dropped=0, raised=1))
        added = {"name": "ms", "change": "added", "value": "1000.0", "type": "double"}
        self.assertEqual(first["events"][0]["fields"][-1], added)
        self.assertIn('"x"', first["events"][1]["error"])
        self.assertEqual([e["state"] for e in second["events"]], ["waiting", "dropped", "dropped"])
        self.assertEqual(second["events"][0]["fields"][-1]["change"], "removed")
        changed = third["events"][0]["fields"][-1]
        self.assertEqual((changed["type"], changed["was"]["type"]), ("bigint", "double"))
        self.assertEqual(third["sinks"], [{"sink": "", "events": 1}])

    def test_going_back_shows_the_same(self):
        script = "* | extend a = rand(), b = now()\n| extend c = 1\n| extend d = 2"
        before, _, after = self.views("job.spl", script, "next 2", "next", "back")
        self.assertEqual(before, after)

    def test_dsl(self):
        views = self.views("job.dsl", DSL, "next 2", "next", "next", "next")
        self.assertEqual([view["last"]["line"] for view in views], [1, 2, 4, 5])
        self.assertEqual((views[0]["last"]["raised"], views[0]["waiting"]), (1, 2))
        pieces = [event["fields"][1]["value"] for event in views[2]["events"][:2]]
        self.assertEqual(pieces, ["1", "2"])
        self.assertEqual({event["state"] for event in views[3]["events"]}, {"sent"})

    def test_print_finds_a_field_by_its_whole_name(self):
        events = lines({"a\0b": "1", "a": "2", "404": "3"}, {"a\0b": "4"})
        files = self.write("job.spl", "* | extend c = 1"), self.write("events.jsonl", events)
        commands = 'p a\np "a\\u0000b"\np "404"\n'
        due = (
            '#1 a = "2" varchar\n#2 a = (absent)\n'
            '#1 "a\\u0000b" = "1" varchar\n#2 "a\\u0000b" = "4" varchar\n'
            '#1 "404" = "3" varchar\n#2 "404" = (absent)\n'
        )
        for move in "start", "finish":
            text = self.call("debug", *files, stdin=f"{move}\n{commands}").stdout
            self.assertEqual(text[-len(due) :], due, move)
            self.assertIn('    "a\\u0000b" = "1" varchar\n', text)

    def test_text_and_mistakes(self):
        files = self.write("job.spl", SPL), self.write("events.jsonl", EVENTS)
        text = self.call("debug", *files, "--ex", "b 4", "--ex", "run", "--ex", "p ms").stdout
        self.assertIn('  + ms = "1000.0" double\n', text)
        self.assertIn("#2 ms = (absent)\n", text)
        for command in ("jump", "break 99", "print", "next x"):
            self.call("debug", *files, "--ex", command, status=2)
        self.call("debug", self.write("bad.spl", "* | where 1"), files[1], status=1)


if __name__ == "__main__":
    unittest.main()
