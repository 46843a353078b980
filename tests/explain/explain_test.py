#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""explain_test.py TRACEGAP: names as people type them, and text as they paste it."""

import base64
import gzip
import json
import quopri
import subprocess
import sys
import unittest
from pathlib import Path
from typing import Any

TRACEGAP = sys.argv.pop(1)
CAPTURES = Path(__file__).parents[2] / "testdata/captures"

POST = """Hi, my time to sleep is odd. On the isolated CPU I see vmstat_update
and kworker/3:1, and this stack:
 flush_tlb_func+0x1c/0x50
 my_own_function+0x10/0x20 [mine]
I have set /proc/sys/kernel/numa_balancing.
Thanks
"""
IN_POST = ["vmstat", "bound-worker", "tlb-shootdown", "numa-balancing"]


def run(*words: str, text: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
    return subprocess.run([TRACEGAP, *words], input=text, capture_output=True, timeout=60)


def explain(*names: str, text: bytes = b"") -> Any:
    done = run("explain", "--format=json", "--", *names, text=text)
    data = json.loads(done.stdout)
    assert done.returncode == (0 if data["entries"] else 1), done.stderr
    return data


def ids(*names: str, text: bytes = b"") -> list[str]:
    return [entry["id"] for entry in explain(*names, text=text)["entries"]]


class Names(unittest.TestCase):
    def test_each_spelling(self) -> None:
        for name, kind, rule in (
            ("vmstat_update", "work", "vmstat"),
            ("vmstat_update.isra.0+0x1c/0x50 [mod]", "work", "vmstat"),
            ("flush_tlb_func()", "ipi", "tlb-shootdown"),
            ("tlb-shootdown", "ipi", "tlb-shootdown"),
            ("tick_nohz_handler", "tick", "tick"),
            ("local_timer_entry", "timer", "timer-interrupt"),
            ("asm_sysvec_call_function_single", "ipi", "unnamed-ipi"),
            ("__x64_sys_mprotect", "syscall", "tlb-protect"),
            ("kworker/u8:2", "task", "unbound-worker"),
            ("khugepaged", "task", "thp-collapse"),
            ("vtime_user_enter", "function", "user-markers"),
            ("hrtimer_expire_entry: function=watchdog_timer_fn", "timer", "soft-watchdog"),
            ("vm.stat_interval=120", "setting", "vmstat"),
            ("vm.stat_refresh", "setting", "vmstat-refresh"),
            ("/sys/kernel/mm/ksm/run", "setting", "ksm"),
            ("/proc/irq/24/smp_affinity_list", "setting", "device-irq"),
            ("msr/smi/", "counter", "smi"),
            ("AVX-512", "hidden", "avx-licence"),
        ):
            with self.subTest(name):
                entry = explain(name)["entries"][-1]
                self.assertEqual((entry["kind"], entry["id"]), (kind, rule))

    def test_it_knows_all_that_it_lists_and_leaves_no_blank_in_a_command(self) -> None:
        names = run("explain", "--list").stdout.decode().split()
        data = explain(*names)
        self.assertEqual(data["unknown"], [])
        self.assertEqual([entry["name"] for entry in data["entries"]], names)
        for cure in (entry["cure"] for entry in data["entries"] if entry["cure"]):
            self.assertNotRegex(cure["command"] or "", r"[{}]|\bN\b")
            self.assertNotIn("{", cure["text"])

    def test_it_agrees_with_a_report(self) -> None:
        report = run("report", "--format=json", str(CAPTURES / "6.12-both-shootdown.txt"))
        cause = next(cause for cause in json.loads(report.stdout)["causes"]
                     if cause["name"] == "flush_tlb_func")
        entry = explain("flush_tlb_func")["entries"][0]
        self.assertEqual(entry["cure"], cause["cure"])
        self.assertIn("munmap", entry["sent_by"])

    def test_a_risk_comes_with_its_command(self) -> None:
        text = run("explain", "rt-throttling").stdout.decode()
        self.assertRegex(text, r"\n +sysctl kernel.sched_rt_runtime_us=-1\n *risk: ")

    def test_what_it_does_not_know(self) -> None:
        data = explain("vmstat_updaet", "flush_tlb", "xyzzy", "")
        self.assertEqual((data["entries"], len(data["unknown"])), ([], 4))
        near = {row["name"]: row["matches"] for row in data["near"]}
        self.assertEqual(near.keys(), {"vmstat_updaet", "flush_tlb"})
        self.assertEqual(near["vmstat_updaet"][0], "vmstat_update")
        self.assertIn("flush_tlb_func", near["flush_tlb"])

    def test_a_name_stays_text(self) -> None:
        self.assertNotIn(b"\x1b", run("explain", "kworker/\x1b[2J", "a\x1b[2J").stdout)


class Text(unittest.TestCase):
    def test_prose_adds_nothing(self) -> None:
        self.assertEqual(ids(text=POST.encode()), IN_POST)
        self.assertEqual(explain(text=POST.encode())["unknown"], ["my_own_function"])
        self.assertEqual(ids(text=b"it takes time to sleep and poll\n"), [])
        self.assertEqual(ids(text=b""), [])

    def test_however_it_was_saved(self) -> None:
        head = b"From: a@example.org\nSubject: slow\nMIME-Version: 1.0\nContent-Transfer-Encoding: "
        broken = quopri.encodestring(POST.encode()).replace(b"flush_t", b"flush_=\nt")
        for way, text in {
            "CRLF": POST.replace("\n", "\r\n").encode(),
            "UTF-16": POST.encode("utf-16"),
            "quoted": POST.replace("\n", "\n> ").encode(),
            "no-break spaces": POST.replace(" ", "\u00a0").encode(),
            "colours": POST.replace("vmstat_update", "\x1b[31mvmstat_update\x1b[0m").encode(),
            "gzip": gzip.compress(POST.encode()),
            "quoted-printable": head + b"quoted-printable\n\n" + broken,
            "base64": head + b"base64\n\n" + base64.encodebytes(POST.encode()),
        }.items():
            with self.subTest(way):
                self.assertEqual(ids(text=text), IN_POST)

    def test_a_list_may_hold_any_name(self) -> None:
        self.assertEqual(ids(text=b"  tick \r\n\r\n- thp\r\n"), ["tick", "thp"])

    def test_report_points_here(self) -> None:
        self.assertIn(b"tracegap explain", run("report", "-", text=POST.encode()).stderr)
        self.assertNotIn(b"tracegap explain", run("report", "-", text=b"time to sleep\n").stderr)

    def test_limits(self) -> None:
        done = run("explain", text=b"a " * (9 << 20))
        self.assertEqual((done.returncode, done.stdout), (2, b""))
        self.assertIn(b"16 MiB", done.stderr)
        many = " ".join(f"kworker/{n}:0" for n in range(20000))
        self.assertIn(b"too many", run("explain", text=many.encode()).stderr)


unittest.main()
