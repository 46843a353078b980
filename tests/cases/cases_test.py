#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""Given tracegap, reports on each trace in cases.jsonl, and compares the JSON with known values.

A case may have an `exit` status. A value of `expect` is exact, or has a `min` and `max`, or `any`
of a list, or `not`. The counts are those that the traced programs planted. A key is one of:

    a.b.0.c               a path into the JSON
    thread(COMM).KEY      KEY within that thread
    count(KIND[,NAME])    how often a cause ran
    sent(KIND,NAME,COMM)  how often one sender set it off
    blocked_by(COMM)      how many blocked waits COMM ended
    chain(COMM)           how many kinds of blocked wait have COMM in their chain
    part(KIND,NAME)       the time of that part of the longest wake-up
    cure(ID)              how often that cure is given
    off_cpu_ns            preempted and sleeping time
    says(TEXT)            how often the text report and its messages have TEXT
"""
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
TESTDATA = HERE.parent.parent / "testdata"


def call_value(report: Any, call: str, words: list[str]) -> int:
    if call == "cure":
        return json.dumps(report).count(f'"cure": {{"id": "{words[0]}"')
    if call == "part":
        return sum(part["total_ns"] for part in report["wakeups"]["longest"][0]["parts"]
                   if [part["kind"], part["name"]] == words)
    blocked = [wait for wait in report["waits"] if wait["blocked"] is not False]
    if call == "chain":
        return sum(words[0] in [link["comm"] for link in wait["chain"]] for wait in blocked)
    if call == "blocked_by":
        rows = [waker for wait in blocked for waker in wait["wakers"] if waker["comm"] == words[0]]
    else:
        wanted = dict(zip(("kind", "name"), words))
        rows = [row for row in report["causes"] if wanted.items() <= row.items()]
    if call == "sent":
        rows = [sender for row in rows for sender in row["senders"] if sender["comm"] == words[2]]
    return sum(row["count"] for row in rows)


def value_of(report: Any, key: str) -> Any:
    if key == "off_cpu_ns":
        return report["time_ns"]["preempted"] + report["time_ns"]["sleeping"]
    if within := re.fullmatch(r"thread\((.*?)\)\.(.*)", key):
        return value_of(next(row for row in report["threads"] if row["comm"] == within[1]),
                        within[2])
    if call := re.fullmatch(r"(\w+)\((.*)\)", key):
        return call_value(report, call[1], call[2].split(","))
    for step in key.split("."):
        report = report[int(step) if step.isdigit() else step]
    return report


def matches(value: Any, expected: Any) -> bool:
    if not isinstance(expected, dict):
        return bool(value == expected)
    if "any" in expected:
        return value in expected["any"]
    if "not" in expected:
        return bool(value != expected["not"])
    return value is not None and expected.get("min", value) <= value <= expected.get("max", value)


def check_sums(report: Any) -> list[str]:
    time = report["time_ns"]
    if time is None:
        return []
    causes = sum(row["total_ns"] or 0 for row in report["causes"] if row["kind"] != "hidden")
    rules = {
        "a time is negative": min(time.values()) >= 0,
        "the times do not sum to the window":
            sum(time.values()) == report["window"]["end_ns"] - report["window"]["start_ns"],
        "the causes do not sum to kernel and preempted time":
            causes == time["kernel"] + time["preempted"],
        "the parts of a wake-up do not sum to it":
            all(sum(part["total_ns"] for part in wakeup["parts"]) == wakeup["duration_ns"]
                for wakeup in (report["wakeups"] or {}).get("longest", [])),
    }
    return [fault for fault, holds in rules.items() if not holds]


def check(tracegap: Path, case: Any) -> list[str]:
    def report_with(*flags: str) -> "subprocess.CompletedProcess[str]":
        command = [tracegap, "report", *flags, *case["args"], *case["files"]]
        return subprocess.run(command, cwd=TESTDATA, capture_output=True, text=True, check=False)

    def times_said(text: str) -> int:
        run = report_with()
        words = " ".join((run.stdout + run.stderr).split())
        return words.replace(case["files"][0], "").lower().count(text.lower())

    run = report_with("--format=json", "-j1")
    if run.returncode != case.get("exit", 0):
        return [f"exit {run.returncode}: {run.stderr}"]
    report = json.loads(run.stdout) if run.returncode < 2 else None
    faults = check_sums(report) if report else []
    for key, expected in case["expect"].items():
        value = times_said(key[5:-1]) if key.startswith("says(") else value_of(report, key)
        if not matches(value, expected):
            faults.append(f"{key} is {value}, not {expected}")
    if report_with("--format=json", "-j5").stdout != run.stdout:
        faults.append("the report depends on -j")
    return faults


def main() -> int:
    cases = [json.loads(line) for line in (HERE / "cases.jsonl").read_text().splitlines()]
    failed = 0
    for case in cases:
        if faults := check(Path(sys.argv[1]).resolve(), case):
            failed += 1
            print(" ".join(case["args"] + case["files"]), *faults, sep="\n    ")
    print(f"cases: {len(cases) - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
