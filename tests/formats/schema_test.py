#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""schema_test.py TRACEGAP: holds each command's JSON to docs/schema.json.

For readers the schema admits any new key. Here it admits none, so that each gets described.
"""
import json
import os
import re
import subprocess
import unittest
from typing import Any

from harness import ROOT, TESTDATA, TRACEGAP, captures, hostile_trace, main, output, run, skip

try:
    from jsonschema import Draft202012Validator as Validator  # type: ignore
except ImportError:
    skip("needs python3-jsonschema")


def close(node: dict[str, Any]) -> dict[str, Any]:
    return node | {"additionalProperties": False} if "properties" in node else node


SCHEMA = json.loads((ROOT / "docs/schema.json").read_text())
CLOSED = json.loads(json.dumps(SCHEMA), object_hook=close)
CANNOT_RUN = "supports only|built without|not allowed to sample|perf_event_open|no housekeeping"
CPU = min(os.sched_getaffinity(0))


def faults(kind: str, document: Any) -> list[str]:
    validator = Validator({"$ref": f"#/$defs/{kind}", "$defs": CLOSED["$defs"]})
    return [f"{list(cause.absolute_path)}: {cause.message[:200]}"
            for error in validator.iter_errors(document) for cause in error.context or [error]]


class Schema(unittest.TestCase):
    def check(self, kind: str, lines: str) -> None:
        self.assertTrue(lines)
        for document in map(json.loads, lines.splitlines()):
            self.assertEqual(faults(kind, document), [])
            Validator(SCHEMA).validate(document)

    def check_command(self, kind: str, *flags: object, trace: str = "") -> None:
        with self.subTest(flags=flags):
            self.check(kind, output(kind, "--format=json", *flags, trace=trace))

    def check_if_able(self, kind: str, *flags: object) -> None:
        """Only a refusal that names what this machine lacks is a skip."""
        done = run(kind, "--format=json", *flags)
        said = done.stderr.decode()
        if done.returncode in (2, 125) and re.search(CANNOT_RUN, said):
            self.skipTest(said)
        self.assertEqual(done.returncode, 0, said)
        self.check(kind, done.stdout.decode())

    def test_the_schema_is_valid_and_has_every_command(self) -> None:
        Validator.check_schema(SCHEMA)
        commands = re.findall(r"^  (\w+)  ", output("--help"), re.MULTILINE)
        self.assertIn("report", commands)
        for command in set(commands) - {"record"}:
            if "--format" in output(command, "--usage"):
                self.assertIn(command, SCHEMA["$defs"])

    def test_an_undescribed_key_fails_here_but_not_for_readers(self) -> None:
        document = json.loads(output("report", "--format=json", TESTDATA / "recording-v1.dat"))
        document["causes"][0]["novelty"] = 1
        self.assertIn("novelty", faults("report", document)[0])
        Validator(SCHEMA).validate(document)

    def test_report(self) -> None:
        for path in captures():
            self.check_command("report", "--all", path)
        self.check_command("report", "--expected=1ms", "-", trace=hostile_trace("a\udcffb"))
        self.check_command("report", "--runtime=1ms", "-", trace=hostile_trace("bench"))
        for path in (TESTDATA / "runs").glob("*.dat.xz"):
            self.check_command("report", path)

    def test_contrast(self) -> None:
        for count in 1, 6:
            self.check("contrast", output("compare", "--format=json", "--repeat", count,
                                          "--run", "true", "true"))

    def test_compare(self) -> None:
        for a, b in (("counters/good.txt", "counters/bad.txt"),
                     ("counters/full-clock.txt", "counters/only-elapsed.txt"),
                     ("captures/6.12-both-quiet.txt", "captures/6.12-both-shootdown.txt")):
            self.check_command("compare", TESTDATA / a, TESTDATA / b)

    def test_untraced(self) -> None:
        # By its descriptor, as the folders above the program may be closed to that user.
        with open(TRACEGAP, "rb") as program:
            self.check("untraced", subprocess.check_output(
                [f"/proc/self/fd/{program.fileno()}", "record", "--format=json", "--report=-",
                 "/bin/true"], pass_fds=[program.fileno()], cwd="/", text=True,
                user=None if os.geteuid() else 65534))

    def test_watch(self) -> None:
        self.check("watch", (TESTDATA / "watch/lines.jsonl").read_text())

    def test_doctor(self) -> None:
        self.check_command("doctor", "-c", CPU)

    def test_tune(self) -> None:
        self.check_if_able("tune", "-c", max(os.sched_getaffinity(0)))

    def test_explain(self) -> None:
        self.check_command("explain", "vmstat_updat", "-", trace=output("explain", "--list"))

    def test_skid(self) -> None:
        self.check_if_able("skid", "--event=cpu-clock", "--", "sh", "-c",
                           "i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done")

    def test_spikes(self) -> None:
        self.check_if_able("spikes", "-c", CPU, "-d", "50ms", "--no-trace")


if __name__ == "__main__":
    main()
