"""The DSL's regex functions against CPython's `re`, on seeded random patterns."""

import json
import os
import random
import re
import unittest
import warnings

from cli.harness import CommandTest, lines

ROUNDS = int(os.environ.get("DSL2SPL_ROUNDS", "400"))
SEED = int(os.environ.get("DSL2SPL_SEED", "1"))

ATOMS = r"""a b A k 1 \x20 \n é É 中 . \w \W \d \D \s \S [ab] [^a] [a-z] [^\W\d] []a] [a\-] [\d\s]
    [\u4e00-\u9fa5] [^\x00-\x7f] [à-ÿ] [^\Wa] [\W1] \. \141 \0 { } x{,} a{1 ]
    \N{HYPHEN-MINUS}""".split()
ASSERTIONS = r"\b ^ $ \A \Z (?<!a) (?<=\w) (?<!\d\s) (?!\d) (?=a|$) (?#note)".split()
OPENINGS = ["(", "(", "(?:", "(?i:", "(?s:", "(?m:", "(?x: ", "(?=", "(?!"]
COUNTS = [""] * 6 + "+ * ? +? *? ?? {2} {1,2} {,2} {2,}".split()
FLAGS = [""] * 6 + "(?i) (?s) (?m) (?a) (?ai) (?x)".split()
LETTERS = [*"aaabbAk11  \n-.]éÉ中１\u3000\u212a²_", "ab"]


def pattern(rng, depth):
    text = ""
    for _ in range(rng.randint(1, 3)):
        kind = rng.random()
        if kind < 0.2:
            text += rng.choice(ASSERTIONS)
        elif kind < 0.75 or not depth:
            text += rng.choice(ATOMS) + rng.choice(COUNTS)
        else:
            # Engines differ on what an empty turn of a loop captures, so none is made.
            first = rng.choice(ATOMS[:16])
            text += f"{rng.choice(OPENINGS)}{first}{pattern(rng, depth - 1)}){rng.choice(COUNTS)}"
    return text + ("|" + rng.choice(ATOMS[:16]) + pattern(rng, 0) if rng.random() < 0.2 else "")


def compiled(text):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return re.compile(text)
        except re.error:
            return None


def expected(regex, text):
    return [
        bool(regex.search(text)),
        bool(regex.fullmatch(text)),
        regex.findall(text),
        regex.split(text),
        regex.sub(r"<\g<0>\n>", text),
        regex.sub("#", text, count=2),
    ]


CALLS = """[regex_match(S, P), regex_match(S, P, full=True), regex_findall(S, P), regex_split(S, P),
    regex_replace(S, P, r"<\\g<0>\\n>"), regex_replace(S, P, "#", count=2)]"""
SCRIPT = "e_set('r', " + CALLS.replace("S", "v('s')").replace("P", "v('p')") + ")"


class Regexes(CommandTest):
    def compare(self, cases):
        self.write("job.dsl", SCRIPT)
        events = [{"p": regex.pattern, "s": text} for regex, text in cases]
        results = self.events("job.dsl", "-", stdin=lines(*events))
        self.assertEqual([e["p"] for e in results], [e["p"] for e in events])
        for (regex, text), result in zip(cases, results, strict=True):
            wanted = json.loads(json.dumps(expected(regex, text)))
            self.assertEqual(json.loads(result["r"]), wanted, (regex.pattern, text))

    def test_random_patterns(self):
        rng = random.Random(SEED)
        regexes = [compiled(rng.choice(FLAGS) + pattern(rng, 2)) for _ in range(ROUNDS)]
        self.compare(
            [
                (regex, "".join(rng.choices(LETTERS, k=rng.randint(0, 7))))
                for regex in filter(None, regexes)
                for _ in range(15)
            ]
        )

    def test_references_and_conditions(self):
        patterns = [r"(a|b)\1", r"(?i)(?P<x>\w)(?P=x)", r"(<)?a(?(1)>|;)", r"a\B", r"(?x) a b # c"]
        texts = ["aa", "ab", "aA", "éÉ", "<a>", "a;", "<a;", "a中"]
        self.compare([(re.compile(p), text) for p in patterns for text in texts])

    def test_a_repeat_after_a_choice_is_tried_from_each_place(self):
        """Only a constant pattern is compiled to machine code."""
        cases = [(r"(?:x|a|)[a-z]*aa", "b aab"), (r"(?:a|)b*a", "中 a"), (r"(?>a*|)a|b", "aaab")]
        for regex, text in cases:
            self.write("job.dsl", f"e_set('r', regex_replace(v('s'), {regex!r}, '#'))")
            [event] = self.events("job.dsl", "-", stdin=lines({"s": text}))
            self.assertEqual(event["r"], re.sub(regex, "#", text), regex)

    def test_what_cpython_rejects_is_rejected(self):
        for text in r"( ) a** * [a [b-a] \q (?P<1>a) (?z) a{2,1} \1 (?P=x) \x1 \777 ^*".split():
            self.assertIsNone(compiled(text), text)
            self.write("job.dsl", f"e_keep(regex_match(v('s'), {text!r}))")
            self.assertIn("the regex", self.call("run", "job.dsl", "-", status=1).stderr, text)

    def test_endless_backtracking_discards_one_event(self):
        self.write("job.dsl", r"e_set('m', regex_match(v('s'), r'^(a+)+\1$'))")
        done = self.call("run", "job.dsl", "-", stdin=lines({"s": "a" * 60 + "b"}, {"s": "aa"}))
        self.assertEqual(json.loads(done.stdout), {"s": "aa", "m": "true"})
        self.assertIn("backtracks", done.stderr)


if __name__ == "__main__":
    unittest.main()
