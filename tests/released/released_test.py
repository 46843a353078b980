#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""released_test.py TRACEGAP: what was written against version 0.1.0 still works.

The files beside this one are that version's, and do not change. tests/unit/regions.c runs its
header against the recorder, and tests/header compiles that version's API against today's header.
"""
import json
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any

try:
    from jsonschema import Draft202012Validator as Validator  # type: ignore
except ImportError:
    print("skipped: needs python3-jsonschema")
    sys.exit(77)

HERE = Path(__file__).resolve().parent
TRACEGAP = Path(sys.argv.pop(1)).resolve()


def admit_new_values(node: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in node.items() if key != "enum"}


SCHEMA = json.loads((HERE / "schema.json").read_text(), object_hook=admit_new_values)


def run(words: list[str]) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([str(TRACEGAP), *words], cwd=HERE.parents[1] / "testdata", text=True,
                          capture_output=True, check=False)


def faults(kind: str, lines: str) -> list[str]:
    validator = Validator({"$ref": f"#/$defs/{kind}", "$defs": SCHEMA["$defs"]})
    return [f"{list(error.absolute_path)}: {error.message[:200]}"
            for line in lines.splitlines() or ["null"]
            for error in validator.iter_errors(json.loads(line))]


def keys(node: Any) -> set[str]:
    """The name of each key that a schema describes, at any depth."""
    if isinstance(node, dict):
        return set(node.get("properties", ())) | keys(list(node.values()))
    return {key for item in node for key in keys(item)} if isinstance(node, list) else set()


class Released(unittest.TestCase):
    def test_calls_keep_their_status_and_keys(self) -> None:
        for line in (HERE / "calls").read_text().splitlines():
            if line.startswith("#"):
                continue
            status, *words = line.split()
            with self.subTest(line):
                done = run(words)
                self.assertEqual(done.returncode, int(status), done.stderr)
                if "json" in line and "--help" not in line:
                    self.assertEqual(faults(words[0], done.stdout), [])

    def test_a_missing_key_would_show(self) -> None:
        report = json.loads(run(["report", "--format=json", "recording-v1.dat"]).stdout)
        del report["causes"][0]["total_ns"]
        self.assertIn("total_ns", faults("report", json.dumps(report))[0])

    def test_no_key_has_left_the_schema(self) -> None:
        """Other tests hold record, spikes and skid, which need a machine, to today's schema."""
        today = json.loads((HERE.parents[1] / "docs/schema.json").read_text())
        self.assertEqual(keys(SCHEMA) - keys(today), set())

    def test_a_recording_opens_whole(self) -> None:
        report = json.loads(run(["report", "--format=json", "recording-v1.dat"]).stdout)
        stored: dict[str, dict[str, Any]] = {
            "input": {"records": 31271, "skipped_lines": 0, "lost_records": 0,
                      "cpus": [0, 1, 2, 3], "functions": True, "warnings": []},
            "recording": {"command": "subject shootdown 5", "exit_status": 0},
            "machine": {"kernel": "6.1.0-59-amd64", "arch": "x86_64"},
            "target": {"cpu": 3, "comm": "subject"},
        }
        for part, values in stored.items():
            self.assertEqual({key: report[part][key] for key in values}, values)
        shootdowns = next(row for row in report["causes"] if row["name"] == "flush_tlb_func")
        self.assertGreaterEqual(shootdowns["count"], 5)


if __name__ == "__main__":
    unittest.main()
