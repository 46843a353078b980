#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""spikes_test.py TRACEGAP: the measuring half of spikes. Guests cover the tracing half."""

import json
import os
import platform
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path
from typing import Any

COMMAND = [sys.argv[1], "spikes", "-c", str(max(os.sched_getaffinity(0))), "--no-trace"]


def running_loop(parent: "subprocess.Popen[bytes]") -> int:
    """The child of parent, once it has spun for longer than its calibration can take."""
    while parent.poll() is None:
        for stat in Path("/proc").glob("[0-9]*/stat"):
            try:
                fields = stat.read_bytes().rpartition(b")")[2].split()
            except OSError:
                continue
            if int(fields[1]) == parent.pid and int(fields[11]) > os.sysconf("SC_CLK_TCK") / 4:
                return int(stat.parent.name)
        time.sleep(0.02)
    raise AssertionError("tracegap ended before its loop was seen")


class Spikes(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(lambda: self.assertEqual(os.listdir(folder.name), []))
        self.env = {**os.environ, "TMPDIR": folder.name}

    def spikes(self, *words: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(
            [*COMMAND, *words], capture_output=True, text=True, check=False, env=self.env
        )

    def measure(self, *words: str) -> Any:
        run = self.spikes("--format", "json", *words)
        self.assertEqual((run.returncode, run.stderr), (0, ""))
        return json.loads(run.stdout)

    def test_it_takes_as_many_samples_as_asked(self) -> None:
        for count in 1, 100000:
            samples = self.measure("-n", str(count))["samples"]
            self.assertEqual(samples["count"], count)
            self.assertEqual(sum(row["count"] for row in samples["histogram"]), count)
            self.assertTrue(samples["min"] <= samples["median"] <= samples["max"], samples)

    def test_the_samples_cover_the_run(self) -> None:
        doc = self.measure("-d", "200ms")
        samples, window = doc["samples"], doc["window"]
        covered = samples["count"] * samples["mean"] / samples["clock_hz"] * 1e9
        self.assertGreater(covered, 199e6)
        self.assertAlmostEqual(covered / (window["end_ns"] - window["start_ns"]), 1, delta=0.01)

    @unittest.skipUnless(platform.machine() == "x86_64", "only x86-64 has cpuid")
    def test_cpuid_is_the_slower_fence(self) -> None:
        slow, quick = (self.measure("-n", "2000", "--fence", f) for f in ("cpuid", "lfence"))
        self.assertGreater(slow["samples"]["median"], quick["samples"]["median"])

    def test_a_planted_stall_is_found_and_not_called_hidden(self) -> None:
        words = [*COMMAND, "-d", "60s", "--format", "json", "--top", "1000"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, env=self.env) as process:
            loop = running_loop(process)
            os.kill(loop, signal.SIGSTOP)
            while b"(stopped)" not in Path(f"/proc/{loop}/status").read_bytes():
                time.sleep(0.01)
            time.sleep(0.05)
            middle = time.monotonic_ns()
            time.sleep(0.05)
            os.kill(loop, signal.SIGCONT)
            time.sleep(0.1)
            process.send_signal(signal.SIGTERM)
            doc = json.loads(process.communicate()[0])
        spikes = doc["spikes"]
        [stall] = [one for one in spikes["longest"] if one["start_ns"] < middle < one["end_ns"]]
        self.assertGreater(stall["duration_ns"], 99e6)
        self.assertEqual((stall["kind"], spikes["hidden"], doc["causes"]), (None, None, []))
        self.assertEqual(spikes["unexplained"], spikes["count"])

    def test_bad_usage_is_explained(self) -> None:
        for words, message in (
            (["-c", "8191"], "8191"),
            (["-d", "1s", "-n", "5"], "either -d or -n"),
            (["--threshold", "1ns"], "must be at least"),
            (["--fence", "wood"], "none of"),
        ):
            run = self.spikes(*words)
            self.assertEqual((run.returncode, run.stdout), (2, ""))
            self.assertIn(message, run.stderr)


if __name__ == "__main__":
    if platform.machine() not in ("x86_64", "aarch64"):
        print("skipped: spikes supports only x86-64 and arm64")
        sys.exit(77)
    unittest.main(argv=sys.argv[:1], verbosity=2)
