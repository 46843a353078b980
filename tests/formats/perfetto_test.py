#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""perfetto_test.py TRACEGAP: checks the Trace Event file against the report of the same trace."""
import json
import unittest
from collections import Counter, defaultdict
from decimal import Decimal
from typing import Any

from harness import TESTDATA, Cpu, captures, hostile_trace, main, output, run

# A state stays one slice with an NMI in it.
AROUND_NMI = {"nmi-in-gap.txt": "user", "nmi-handlers.txt": "unknown"}


def events_of(*words: object, trace: str = "") -> list[Any]:
    text = output("report", "--format=perfetto", *words, trace=trace)
    return list(json.loads(text, parse_float=Decimal)["traceEvents"])


class Perfetto(unittest.TestCase):
    def assert_nested(self, slices: list[Any]) -> None:
        ends: dict[int, list[Decimal]] = defaultdict(list)
        for event in sorted(slices, key=lambda event: (event["ts"], -event["dur"])):
            stack, end = ends[event["tid"]], event["ts"] + event["dur"]
            while stack and stack[-1] <= event["ts"]:
                stack.pop()
            self.assertLessEqual(end, stack[-1] if stack else end, event)
            stack.append(end)

    def test_slices_nest_and_sum_to_the_report(self) -> None:
        for path in captures():
            report = json.loads(output("report", "--format=json", path))
            if not report["time_ns"] or not any(report["time_ns"].values()):
                continue
            with self.subTest(path=path.name):
                slices = [event for event in events_of(path) if event["ph"] == "X"]
                self.assert_nested(slices)
                # The target has the first row, with a track of states and one of causes.
                first = min(event["tid"] for event in slices if event["cat"] == "state")
                slices = [event for event in slices if first <= event["tid"] <= first + 1]
                time: Counter[str] = Counter()
                for event in slices:
                    if event["cat"] == "state":
                        time[event["name"]] += int(event["dur"] * 1000)
                    elif around := AROUND_NMI.get(path.name):
                        time[around] -= event["args"]["own_ns"]
                        time["kernel"] += event["args"]["own_ns"]
                self.assertEqual(+time, +Counter(report["time_ns"]))
                self.assertEqual(report["verdict"]["disturbed_ns"] or 0,
                                 sum(event["args"]["own_ns"] or 0 for event in slices
                                     if event.get("args", {}).get("interruption")))

    def test_arrows_lead_from_sender_to_victim(self) -> None:
        events = events_of(TESTDATA / "recording-v1.dat")
        names = {(event["tid"], event["ts"]): event["name"] for event in events
                 if event["ph"] == "X"}
        starts = {event["id"]: event for event in events if event["ph"] == "s"}
        arrows = [(starts[end["id"]], end) for end in events
                  if end["ph"] == "f" and names[end["tid"], end["ts"]] == "IPI flush_tlb_func"]
        self.assertEqual(len(arrows), 5)
        for start, end in arrows:
            self.assertRegex(names[start["tid"], start["ts"]], "^sibling .* in munmap")
            self.assertLess(start["ts"], end["ts"])
            self.assertNotEqual(start["pid"], end["pid"])

    def test_each_thread_has_a_row_and_an_arrow_from_its_waker(self) -> None:
        events = events_of(TESTDATA / "team/6.12-chain-3.txt.xz")
        rows = {event["tid"]: event["args"]["name"].split()[0] for event in events
                if event["name"] == "thread_name" and "(pid" in event["args"]["name"]}
        self.assertEqual(sorted(rows.values()), ["feeder", "holder", "loop"])
        starts = {event["id"]: event["tid"] for event in events if event["ph"] == "s"}
        arrows = Counter((rows.get(starts[end["id"]]), rows[end["tid"]]) for end in events
                         if end["ph"] == "f" and end["name"] == "woke")
        self.assertEqual(arrows["feeder", "holder"], 3)
        self.assertGreaterEqual(arrows["holder", "loop"], 3)

    def test_the_parts_fill_the_worst_wakeup(self) -> None:
        events = events_of(TESTDATA / "team/6.12-outrank-3.txt.xz")
        worst = max((event for event in events if event.get("cat") == "late"),
                    key=lambda event: Decimal(event["dur"]))
        parts: dict[str, Decimal] = defaultdict(Decimal)
        for event in events:
            if event.get("cat") == "part" and event["tid"] == worst["tid"] and \
                    0 <= event["ts"] - worst["ts"] < worst["dur"]:
                parts[event["name"]] += event["dur"]
        self.assertEqual((sum(parts.values()), parts["task hog"]), (worst["dur"], 30260))

    def test_all_cpus_share_one_file(self) -> None:
        trace = "".join(cpu.start() + cpu.irq(5, 2, "eth0") + cpu.end(90)
                        for cpu in (Cpu(0), Cpu(5)))
        self.assertEqual([event["args"]["name"] for event in events_of("--all", "-", trace=trace)
                          if event["name"] == "process_name"], ["CPU 0", "CPU 5"])

    def test_names_stay_text(self) -> None:
        text = output("report", "--format=perfetto", "-", trace=hostile_trace("bench"))
        self.assertRegex(text, "^[ -~\n]*$")
        self.assertIn("task a\\xffb", [event["name"] for event in json.loads(text)["traceEvents"]])

    def test_it_says_what_it_leaves_out(self) -> None:
        cpu = Cpu()
        flood = "".join(cpu.irq(10 * i, 5, "eth0") for i in range(1, 90_000))
        done = run("report", "--format=perfetto", "-",
                   trace=cpu.start() + flood + cpu.irq(10**6, 2, "rare") + cpu.end(10**7))
        self.assertRegex(done.stderr, b"left out 0 interruptions and 20001 other slices")
        self.assertIn(b'"left_out":"left out 0', done.stdout[:200])
        self.assertEqual(done.stdout.count(b'"IRQ rare"'), 1)

    def test_ticks_are_never_taken_for_seconds(self) -> None:
        ticks = TESTDATA / "captures/6.12-events-tscclock.txt"
        for path, words in (ticks, b"--clock-hz"), \
                           (TESTDATA / "threads/graph-without-time.txt", b"no timestamps"):
            done = run("report", "--format=perfetto", path)
            self.assertEqual((done.returncode, done.stdout), (2, b""))
            self.assertIn(words, done.stderr)
        self.assertTrue(events_of("--clock-hz=2000000000", ticks))


if __name__ == "__main__":
    main()
