#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""cures_test.py TRACEGAP: the cures that real traces get, as a reader sees them."""

import functools
import json
import re
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import Any

TRACEGAP = sys.argv.pop(1)
TESTDATA = Path(__file__).parents[2] / "testdata"
TRACES = [*sorted(TESTDATA.glob("captures/*")), TESTDATA / "runs/ci-noisy.dat.xz",
          TESTDATA / "threads/dmesg-dump.txt", TESTDATA / "threads/late-wakeup.txt"]


@functools.cache
def report(trace: Path, *flags: str) -> str:
    return subprocess.check_output([TRACEGAP, "report", *flags, trace], text=True,
                                   stderr=subprocess.DEVNULL)


def cures_in(node: Any) -> Iterator[Any]:
    if isinstance(node, dict):
        if node.get("cure"):
            yield node["cure"]
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        yield from cures_in(child)


def cures(trace: Path, *flags: str) -> list[Any]:
    return list(cures_in(json.loads(report(trace, "--format=json", *flags).splitlines()[0])))


def flatten(text: str) -> str:
    """Without the wrapping and the marks of any format."""
    return re.sub(r"[\s\\`>]", "", text)


class EveryTrace(unittest.TestCase):
    def check_shown(self, cure: Any, text: str) -> bool:
        """Whether the cure is in the text. It must then be there whole."""
        if flatten(cure["text"].split(": `")[0]) not in flatten(text):
            return False
        lines = [line.strip() for line in text.splitlines()]
        for line in (cure["command"] or "").splitlines():
            # Causes that share a cure's words may differ in their pids.
            if not re.search(r"taskset|/proc/irq", line):
                self.assertIn(line, lines)
        self.assertIn(flatten(cure["risk"] or ""), flatten(text))
        return True

    def test_a_cure_comes_with_its_whole_command_and_its_risk(self) -> None:
        shown = set()
        for trace in TRACES:
            found = cures(trace)
            for flags in "--format=text", "-v", "--format=markdown":
                with self.subTest(trace=trace.name, flags=flags):
                    text = report(trace, flags)
                    shown |= {cure["id"] for cure in found if self.check_shown(cure, text)}
        self.assertLessEqual({"rt-throttling", "task", "device-irq"}, shown)

    def test_a_command_has_no_blank_and_no_pattern_for_tasks(self) -> None:
        commands = {cure["command"] for trace in TRACES for cure in cures(trace)} - {None}
        self.assertIn("taskset -pc 0 90", commands)
        for command in commands:
            self.assertNotRegex(command, r"pgrep|pkill|pidof|\b(PID|N)\b|[{}]")
            subprocess.run(["sh", "-nc", command], check=True)


class OneTrace(unittest.TestCase):
    def test_a_neighbour_is_moved_by_its_pid(self) -> None:
        for flag in "--format=text", "--redact":
            self.assertIn(" taskset -pc 0 90\n", report(TESTDATA / "threads/late-wakeup.txt", flag))

    def test_a_neighbour_that_has_exited_is_not(self) -> None:
        cure = cures(TESTDATA / "captures/6.12-events-competitor.txt")[0]
        self.assertEqual((cure["id"], cure["command"]), ("task", None))
        self.assertIn("has exited", cure["text"])

    def test_a_cause_without_an_action_has_no_cure(self) -> None:
        trace = TESTDATA / "captures/6.12-events-competitor.txt"
        found = [cause["cure"] for cause in json.loads(report(trace, "--format=json"))["causes"]
                 if cause["name"] in ("nohz_full_kick_func", "irq_work")]
        self.assertEqual(set(found), {None})
        self.assertNotIn("cure the", report(TESTDATA / "captures/6.12-both-quiet.txt", "-v"))

    def test_any_shell_finds_each_interrupt_of_a_handler(self) -> None:
        command = cures(TESTDATA / "threads/dmesg-dump.txt")[0]["command"]
        for shell in "sh", "bash":
            with tempfile.TemporaryDirectory() as root:
                for irq, name in ("24", "ahci[0000:00:1f.2]"), ("25", "ahci[0000:00:1f.2]"), \
                                 ("26", "ahci0"):
                    Path(root, irq, name).mkdir(parents=True)
                    Path(root, irq, "smp_affinity_list").write_text("1\n")
                subprocess.check_output([shell, "-c", command.replace("/proc/irq", root)])
                self.assertEqual([path.read_text() for path in sorted(Path(root).glob("*/smp*"))],
                                 ["0\n", "0\n", "1\n"])

    def test_the_fair_server_is_known_by_its_timer(self) -> None:
        switch = ("{0}-{1} [003] d.... {6}: sched_switch: prev_comm={0} prev_pid={1} prev_prio={2} "
                  "prev_state=R ==> next_comm={3} next_pid={4} next_prio={5}\n").format
        timer = ("<idle>-0 [001] d.h.. 1.499900: hrtimer_expire_entry: hrtimer=1 "
                 "function=dl_task_timer now=1499900000\n")
        for evidence, command in (timer, "taskset -pc 0-1 90"), ("", None):
            with tempfile.NamedTemporaryFile("w") as trace:
                trace.write(switch("sh", 7, 120, "rt", 9, 98, "1.000000") + evidence +
                            switch("rt", 9, 98, "sh", 7, 120, "1.500000") +
                            switch("sh", 7, 120, "hog", 90, 120, "1.505000") +
                            switch("hog", 90, 120, "rt", 9, 98, "1.550000") +
                            switch("rt", 9, 98, "sh", 7, 120, "2.000000"))
                trace.flush()
                text = report(Path(trace.name), "--format=json", "--pid=9")
            cause = json.loads(text)["causes"][0]
            self.assertEqual((cause["name"], cause["cure"] and cause["cure"]["command"]),
                             ("hog", command))

    def test_lifting_the_real_time_limit_warns_of_a_hang(self) -> None:
        for name in "text", "markdown":
            text = report(TESTDATA / "captures/6.1-events-rtthrottle.txt", "--format", name)
            self.assertRegex(flatten(text), "sched_rt_runtime_us=-1.{0,120}hangthemachine")


unittest.main()
