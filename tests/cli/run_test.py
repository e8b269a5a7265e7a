"""`dsl2spl run`: distribution, threads, and what a failure leaves behind."""

import json
import os
import resource
import signal
import subprocess
import unittest

from cli.harness import PROGRAM, CommandTest, lines, parse_lines

PROJECT = "__tag__:__sls_etl_output_project__"
LOGSTORE = "__tag__:__sls_etl_output_logstore__"
TENANT = {"tenant_id": "t-1001", "service": "user-service"}
TO_PROJECT = f"""| extend "{PROJECT}" = concat('saas-tenant-', tenant_id)"""
TO_LOGSTORE = f"""| extend "{LOGSTORE}" = concat(service, '-logs')"""


def limit(kind, value):
    return lambda: resource.setrlimit(kind, (value, value))


class Distribution(CommandTest):
    def test_tags_replace_the_project_the_logstore_or_both(self):
        for number, (stages, file) in enumerate(
            [
                (TO_PROJECT + TO_LOGSTORE, "saas-tenant-t-1001/user-service-logs.jsonl"),
                (TO_PROJECT, "saas-tenant-t-1001/static.jsonl"),
                (TO_LOGSTORE, "home/user-service-logs.jsonl"),
                ("", "home/static.jsonl"),
            ]
        ):
            self.write("job.spl", "* " + stages)
            self.call(
                "run", "job.spl", "--sink=home/static", "-o", f"{number}", stdin=lines(TENANT)
            )
            self.assertEqual(self.files(f"{number}"), [file])

    def test_each_sink_has_a_file(self):
        self.write("job.dsl", 'e_coutput(name="audit")\ne_coutput(name="default")')
        report = self.report("run", "job.dsl", "--out-dir=out", stdin=lines({"a": "1"}))
        self.assertEqual(self.files("out"), ["@default.jsonl", "audit.jsonl", "default.jsonl"])
        self.assertEqual(self.read("out/audit.jsonl"), '{"a":"1","__sink__":"audit"}\n')
        self.assertEqual((report["read"], report["written"]), (1, 3))

    def test_a_name_that_sls_refuses_is_no_path(self):
        self.write("job.spl", f'* | extend "{LOGSTORE}" = name')
        names = ["../x", "", "/etc", "Upper", "a" * 64, "fine"]
        events = lines(*({"name": name} for name in names))
        done = self.call("run", "job.spl", "--sink=home/x-y", "-o", "out", stdin=events, status=1)
        self.assertEqual(self.files("."), ["job.spl", "out/home/fine.jsonl", "out/rejects.jsonl"])
        kept = parse_lines(self.read("out/rejects.jsonl"))
        self.assertEqual([event["name"] for event in kept], names[:-1])
        self.assertIn("<stdin>:3: an event is kept in rejects.jsonl", done.stderr)

    def test_thousands_of_destinations_need_few_descriptors(self):
        self.write("job.spl", f"""* | extend "{LOGSTORE}" = concat('store-', n)""")
        events = lines(*({"n": str(n % 2000)} for n in range(6000)))
        words = ["run", "job.spl", "--sink=home/x-y", "-o", "out"]
        self.call(*words, stdin=events, preexec_fn=limit(resource.RLIMIT_NOFILE, 32))
        self.assertEqual(len(self.files("out")), 2000)
        self.assertEqual(self.read("out/home/store-7.jsonl").count("\n"), 3)

    def test_a_job_has_at_most_twenty_destinations(self):
        self.write("job.dsl", "\n".join(f'e_coutput(name="s{n}")' for n in range(21)))
        self.assertIn("at most 20", self.call("run", "job.dsl", status=1).stderr)
        sinks = [f"--sink=s{n}=home/store-{n}" for n in range(21)]
        self.assertIn("at most 20", self.call("run", "job.dsl", *sinks, status=2).stderr)
        self.assertIn('"s20"', self.call("run", "job.dsl", *sinks[:20], status=2).stderr)
        self.call("run", "job.dsl", *sinks[:19], "--sink=s19,s20=home/shared")


class Running(CommandTest):
    def test_threads_change_nothing(self):
        self.write("job.dsl", 'e_set("r", op_round(1 / ct_int(v("n"))), "id", str_uuid())')
        self.write("e.jsonl", lines(*({"n": str(n % 1000), "p": "x" * 50} for n in range(20000))))
        one, four = (self.call("run", "job.dsl", "e.jsonl", f"--threads={n}") for n in (1, 4))
        self.assertTrue(one.stdout == four.stdout)
        self.assertEqual(one.stderr, four.stderr)
        self.assertIn("20000 events read, 19980 written, 20 raised", one.stderr)

    def test_a_block_with_much_output_keeps_its_order(self):
        self.write("job.dsl", 'e_split("items")')
        items = [str(n) for n in range(40)]
        self.write(
            "e.jsonl",
            lines(*({"n": str(n), "p": "x" * 200, "items": ",".join(items)} for n in range(1500))),
        )
        got = self.events("job.dsl", "e.jsonl", "--threads=3")
        want = [(str(n), item) for n in range(1500) for item in items]
        self.assertTrue([(event["n"], event["items"]) for event in got] == want)

    def test_a_faulty_script_is_a_finding(self):
        done = self.call("run", self.write("job.dsl", '\ne_sett("a", 1)'), status=1)
        self.assertIn("job.dsl:2:1: error[", done.stderr)
        self.assertIn('  2 | e_sett("a", 1)\n    | ^^^^^^', done.stderr)

    def test_a_job_file_brings_its_parameters_and_destinations(self):
        sinks = [{"name": "main", "project": "home", "logstore": "clean"}]
        settings = {"script": 'e_set("env", "${env}")', "parameters": {"env": "prod"}}
        self.write(
            "j.json", json.dumps({"name": "j", "configuration": settings | {"sinks": sinks}})
        )
        self.call("run", "j.json", "-o", "out", stdin="{}")
        self.assertEqual(self.read("out/home/clean.jsonl"), '{"env":"prod"}\n')
        self.assertEqual(self.events("j.json", "--param=env=测试", stdin="{}"), [{"env": "测试"}])

    def test_wrong_usage(self):
        self.write("job.dsl", "")
        for words in (
            [],
            ["walk"],
            ["run"],
            ["run", "gone.dsl"],
            ["run", "-"],
            ["run", "job.dsl", "--threads=0"],
            ["run", "job.dsl", "--now=today"],
            ["run", "job.dsl", "--format=yaml"],
            ["run", "job.dsl", "--param=hunter2"],
            ["run", "job.dsl", "--password=hunter2"],
        ):
            with self.subTest(words):
                done = self.call(*words, status=2)
                self.assertEqual(done.stdout, "")
                self.assertTrue(done.stderr)
                self.assertNotIn("hunter2", done.stderr)


class Failures(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("job.dsl", 'e_set("b", "2")')
        self.write("e.jsonl", lines({"a": "x" * 100}) * 5000)
        self.write("out/default.jsonl", "good")

    def assert_untouched(self):
        self.assertEqual(os.listdir(self.folder / "out"), ["default.jsonl"])
        self.assertEqual(self.read("out/default.jsonl"), "good")

    def start(self, *words):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen([PROGRAM, "run", "job.dsl", *words], cwd=self.folder, **pipes)

    def test_a_full_disk(self):
        with open("/dev/full", "wb") as full:
            for words in (["run", "job.dsl", "e.jsonl"], ["translate", "job.dsl"], ["--version"]):
                self.assertIn("No space left", self.call(*words, stdout=full, status=2).stderr)
        small = limit(resource.RLIMIT_FSIZE, 100_000)
        self.call("run", "job.dsl", "e.jsonl", "-o", "out", preexec_fn=small, status=2)
        self.assert_untouched()

    def test_a_file_that_fills_at_any_point(self):
        size = len(self.call("run", "job.dsl", "e.jsonl").stdout)
        for room in (100_000, size - 1):
            small = limit(resource.RLIMIT_FSIZE, room)
            with open(self.folder / "full.jsonl", "wb") as to:
                done = self.call("run", "job.dsl", "e.jsonl", stdout=to, preexec_fn=small, status=2)
            self.assertEqual(done.stderr.count("cannot write"), 1, done.stderr)

    def test_a_message_never_splits_a_line_of_the_same_file(self):
        self.write("e.jsonl", (self.read("e.jsonl") + "no event\n") * 3)
        with open(self.folder / "both", "wb") as both:
            words = [PROGRAM, "run", "job.dsl", "e.jsonl"]
            subprocess.run(words, cwd=self.folder, stdout=both, stderr=both, check=False)
        events = [line for line in self.read("both").splitlines() if line.startswith("{")]
        self.assertEqual(parse_lines("\n".join(events)), [{"a": "x" * 100, "b": "2"}] * 15000)

    def test_a_closed_pipe(self):
        with self.start("e.jsonl") as process:
            process.stdout.close()
            self.assertEqual(process.wait(), 2)

    def test_an_interrupt(self):
        with self.start("-o", "out") as process:
            process.stdin.write(b'{"a":"1"}\nno event\n{"a":"2"}\n')
            process.stdin.flush()
            self.assertIn(b"<stdin>:2", process.stderr.readline())
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.wait(), 130)
        self.assert_untouched()

    def test_a_line_from_a_pipe_does_not_wait_for_the_next(self):
        with self.start() as process:
            for value in "12":
                process.stdin.write(lines({"a": value}).encode())
                process.stdin.flush()
                self.assertEqual(json.loads(process.stdout.readline()), {"a": value, "b": "2"})

    def test_no_output_replaces_an_input(self):
        self.write("out/default.jsonl", "{}")
        done = self.call("run", "job.dsl", "out/default.jsonl", "-o", "out", status=2)
        self.assertIn("is also an input", done.stderr)
        self.assertEqual(self.read("out/default.jsonl"), "{}")
        with open(self.folder / "e.jsonl", "ab") as same:
            self.call("run", "job.dsl", "e.jsonl", stdout=same, status=2)


if __name__ == "__main__":
    unittest.main()
