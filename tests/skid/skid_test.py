#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""skid_test.py TRACEGAP [SUBJECT STRIPPED]: profiles loops whose slow instruction is known."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from typing import Any

TRACEGAP, *SUBJECTS = [os.path.abspath(path) for path in sys.argv[1:]]
CANNOT_RUN = ("supports only x86-64", "built without", "not allowed to sample", "perf_event_open")


def skid(*words: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(
        [TRACEGAP, "skid", *words], capture_output=True, text=True, check=False, timeout=100
    )


class Skid(unittest.TestCase):
    def profile(self, *command: str) -> Any:
        """Takes the timer, as its skid is the same with and without a PMU."""
        run = skid("--event", "cpu-clock", "--format", "json", "--", *command)
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        doc = json.loads(run.stdout)
        for rows in doc["instructions"], doc["functions"]:
            for key in "samples", "blamed":
                self.assertEqual(sum(row[key] for row in rows), doc["sampling"]["samples"])
        return doc

    def assert_first(self, doc: Any, mnemonic: str) -> Any:
        first = doc["instructions"][0]
        self.assertTrue(first["text"].startswith(mnemonic), doc["instructions"][:3])
        self.assertLess(first["samples"], first["blamed"] / 2)
        return first

    def test_a_division_comes_first(self) -> None:
        first = self.assert_first(self.profile(SUBJECTS[0], "div"), "div")
        self.assertEqual(first["function"], "divide")
        with open(os.path.join(os.path.dirname(__file__), "subject.c"), encoding="ascii") as file:
            self.assertIn("asm", file.readlines()[first["line"] - 1])

    def test_a_compare_that_misses_comes_first(self) -> None:
        first = self.assert_first(self.profile(SUBJECTS[0], "miss"), "cmp")
        self.assertEqual(first["function"], "miss")

    def test_blame_crosses_a_return_from_a_library(self) -> None:
        doc = self.profile(SUBJECTS[0], "return")
        functions = {row["name"]: row for row in doc["functions"]}
        callee, caller = functions["slow_return"], functions["call_library"]
        self.assertTrue(callee["object"].endswith("libskid-callee.so"))
        self.assertGreater(callee["blamed"], callee["samples"])
        self.assertLess(caller["blamed"], caller["samples"])
        landing = next(
            row["landed"][0]
            for row in doc["instructions"]
            if (row["function"], row["text"]) == ("slow_return", "ret")
        )
        self.assertEqual((landing["edge"], landing["function"]), ("return", "call_library"))
        self.assertEqual(landing["ambiguous"], 0)

    def test_stripped_code_in_a_child_that_is_then_deleted(self) -> None:
        with tempfile.TemporaryDirectory(dir=os.path.dirname(SUBJECTS[1])) as folder:
            copy = shutil.copy(SUBJECTS[1], folder)
            script = 'LD_LIBRARY_PATH="${1%/*}/.." "$1" div; rm "$1"'
            first = self.assert_first(self.profile("sh", "-c", script, "sh", copy), "div")
        self.assertRegex(first["function"], r"^skid-stripped\+0x")

    def test_the_vdso_is_decoded(self) -> None:
        rows = self.profile(SUBJECTS[0], "vdso")["instructions"]
        self.assertTrue(any(row["object"] == "[vdso]" and row["text"] for row in rows))

    def test_generated_code_keeps_its_samples(self) -> None:
        doc = self.profile(SUBJECTS[0], "jit")
        first = doc["instructions"][0]
        self.assertEqual((first["function"], first["address"]), ("[anonymous]", None))
        self.assertEqual(first["unresolved"], first["samples"])
        self.assertIn("JIT", doc["warnings"][0])

    def test_text_names_the_event_and_follows_the_output(self) -> None:
        run = skid("--", "sh", "-c", 'echo first; exec "$0" div', SUBJECTS[0])
        self.assertRegex(run.stdout, r"^first\n`.* in divide ")
        self.assertRegex(run.stdout, r"Event: +(precise cycles|cycles|cpu-clock), every")
        self.assertRegex(run.stdout, r"Correction: +(an estimate|none)")

    def test_exit_status(self) -> None:
        cases: list[tuple[int, list[str]]] = [
            (7, ["sh", "-c", "exit 7"]),
            (143, ["sh", "-c", "kill $$"]),
            (126, ["/dev/null"]),
            (127, ["no-such-program"]),
            (2, []),
            (2, ["--event", "luck", "true"]),
        ]
        for status, words in cases:
            self.assertEqual(skid(*words).returncode, status, words)

    def test_nothing_runs_if_the_report_has_nowhere_to_go(self) -> None:
        run = skid("-o", "/dev/null/report", "echo", "ran")
        self.assertEqual((run.returncode, run.stdout), (125, ""))


if __name__ == "__main__":
    refusal = skid("true").stderr
    if any(reason in refusal for reason in CANNOT_RUN):
        print("skipped:", refusal)
        sys.exit(77)
    unittest.main(argv=sys.argv[:1], verbosity=2)
