#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""tune_test.py TRACEGAP: tunes the saved machines in testdata/machines, and never this one."""

import fcntl
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

from machines import CPU, MACHINES, Changes, unpack

TRACEGAP = sys.argv.pop(1)
JOURNAL = "run/tracegap-tune.journal"
INTERVAL = "proc/sys/vm/stat_interval"
READ_PROFILE = """
import json, sys
from tuned import profiles
from tuned.profiles.variables import Variables
loader = profiles.Loader(profiles.Locator([sys.argv[1]]), profiles.Factory(), profiles.Merger(),
                         None, Variables())
print(json.dumps({name: unit.options for name, unit in loader.load("tracegap").units.items()}))
"""


def tuned_library() -> Path | None:
    """Debian's package would start its daemon, so it is only unpacked."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tracegap-tuned"
    if not cache.exists() and shutil.which("apt-get"):
        cache.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache.parent) as folder:
            if subprocess.run("apt-get -qq download tuned && dpkg-deb -x tuned_*.deb tree",
                              shell=True, cwd=folder, capture_output=True).returncode == 0:
                Path(folder, "tree").rename(cache)
    return cache / "usr/lib/python3/dist-packages" if cache.exists() else None


class Tune(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(suffix=" [a]*")
        self.addCleanup(folder.cleanup)
        self.scratch = Path(folder.name)
        self.root = self.scratch / "machine"
        self.load("laptop")

    def load(self, name: str, changes: Changes = {}) -> None:
        shutil.rmtree(self.root, ignore_errors=True)
        unpack(name, changes, self.root)
        self.before = self.snapshot()

    def snapshot(self) -> dict[str, str]:
        return {str(path.relative_to(self.root)): path.read_text().rstrip("\n")
                for path in self.root.rglob("*") if path.is_file()}

    def changed(self) -> dict[str, str]:
        return {path: text for path, text in self.snapshot().items()
                if self.before.get(path) != text}

    def call(self, *flags: str, wrapper: list[str] = []) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([*wrapper, TRACEGAP, "tune", "--sysroot", self.root, *flags],
                              capture_output=True, text=True, timeout=60)

    def steps(self, *flags: str, status: int = 0) -> dict[str, Any]:
        done = self.call("--format=json", *flags)
        self.assertEqual(done.returncode, status, done.stderr + done.stdout)
        self.data = json.loads(done.stdout)
        return {step["id"]: step for step in self.data["steps"]}

    def expect_refusal(self, words: str, *flags: str) -> None:
        done = self.call(*flags)
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertIn(words, done.stderr)

    def test_a_plan_changes_nothing(self) -> None:
        steps = self.steps("-c3")
        self.assertEqual(self.changed(), {})
        self.assertEqual([steps["thp"][key] for key in ("old", "new", "when", "status")],
                         ["always", "madvise", "now", "planned"])
        self.assertEqual(steps["nohz-full"]["when"], "reboot")
        self.assertIn("nohz_full=3 isolcpus=domain,managed_irq,3", self.data["boot_line"]["add"])
        self.assertIn("irqbalance (pid 700)", self.data["warnings"][0])

    def test_a_tuned_machine_needs_nothing(self) -> None:
        self.load("server")
        self.assertEqual(self.steps("--apply"), {})
        self.assertEqual(self.changed(), {})

    def test_apply_and_undo(self) -> None:
        steps = self.steps("-c3", "--apply")
        changed = self.changed()
        del changed[JOURNAL]
        self.assertEqual(changed, {
            "proc/irq/default_smp_affinity": "f7",
            "proc/irq/9/smp_affinity_list": "0-2,4-7",
            "proc/irq/130/smp_affinity_list": "0-2,4-7",
            "proc/irq/140/smp_affinity_list": "0-2,4-7",
            "proc/sys/kernel/numa_balancing": "0",
            "proc/sys/kernel/timer_migration": "1",
            "proc/sys/vm/compaction_proactiveness": "0",
            INTERVAL: "120",
            CPU + "cpu3/cpufreq/scaling_governor": "performance",
            CPU + "cpu3/power/pm_qos_resume_latency_us": "10",
            CPU + "intel_pstate/no_turbo": "1",
            "sys/devices/virtual/workqueue/cpumask": "f7",
            "sys/kernel/mm/ksm/run": "0",
            "sys/kernel/mm/transparent_hugepage/enabled": "madvise",
            "sys/kernel/rcu_normal": "1",
        })
        risky = {key for key, step in steps.items() if step["note"] == "needs --risky"}
        self.assertEqual(risky, {"watchdog", "nmi-watchdog", "mce-poll", "rt-throttling"})
        self.steps("-c2", "--apply", "--risky")
        self.assertEqual(self.changed()["proc/sys/kernel/watchdog_cpumask"], "0-1,3-7")
        self.assertEqual(self.changed()["proc/irq/default_smp_affinity"], "f3")
        self.assertEqual({step["status"] for step in self.steps("--undo").values()}, {"undone"})
        self.assertEqual(self.snapshot(), self.before)
        self.assertEqual(self.steps("--undo"), {})

    def test_killed_at_each_write_to_the_journal(self) -> None:
        if not shutil.which("strace") or subprocess.run(["strace", "true"],
                                                        capture_output=True).returncode:
            self.skipTest("needs strace, and the right to use it")
        for count in itertools.count(1):
            done = self.call("-c3", "--apply", "--risky", wrapper=[
                "strace", "-o", os.devnull, "-E", "ASAN_OPTIONS=detect_leaks=0", "-P",
                str(self.root / JOURNAL), "-e", f"inject=write:signal=KILL:when={count}"])
            self.steps("--undo")
            self.assertEqual(self.snapshot(), self.before, count)
            if done.returncode != -9:
                break
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertGreater(count, 20)

    def test_what_others_have_changed_stays(self) -> None:
        self.steps("-c3", "--apply")
        (self.root / INTERVAL).write_text("30\n")
        step = self.steps("--undo")["vmstat"]
        self.assertEqual(step["status"], "skipped")
        self.assertIn("stat_interval to 30", step["note"])
        self.assertEqual(self.changed(), {INTERVAL: "30"})

    def test_interrupts_that_come_and_go(self) -> None:
        self.steps("-c3", "--apply")
        shutil.rmtree(self.root / "proc/irq/130")
        for irq, cpus in ("200", "0-2,4-7"), ("201", "5"):
            (self.root / "proc/irq" / irq).mkdir()
            (self.root / "proc/irq" / irq / "smp_affinity_list").write_text(cpus)
        self.steps("--undo")
        self.assertEqual(self.changed(), {"proc/irq/200/smp_affinity_list": "0-7",
                                          "proc/irq/201/smp_affinity_list": "5"})

    def test_a_failed_undo_can_be_repeated(self) -> None:
        self.steps("-c3", "--apply")
        (self.root / INTERVAL).rename(self.scratch / "away")
        self.assertEqual(self.steps("--undo", status=1)["vmstat"]["status"], "failed")
        (self.scratch / "away").rename(self.root / INTERVAL)
        self.steps("--undo")
        self.assertEqual(self.snapshot(), self.before)

    def test_a_journal_that_is_cut_damaged_or_in_use(self) -> None:
        self.steps("-c3", "--apply")
        whole = (self.root / JOURNAL).read_text()
        (self.root / JOURNAL).write_text(whole + "junk\n")
        self.expect_refusal("is damaged", "--undo")
        (self.root / JOURNAL).write_text(whole + '{"type":"fi')
        with open(self.root / JOURNAL, "a") as journal:
            fcntl.lockf(journal, fcntl.LOCK_EX)
            self.expect_refusal("another tracegap tune", "--undo")
        self.steps("--undo")
        self.assertEqual(self.snapshot(), self.before)

    def test_it_never_writes_outside_the_saved_machine(self) -> None:
        (self.root / INTERVAL).rename(self.scratch / "outside")
        (self.root / INTERVAL).symlink_to(self.scratch / "outside")
        self.assertEqual(self.steps("-c3", "--apply", status=1)["vmstat"]["status"], "failed")
        self.assertEqual((self.scratch / "outside").read_text(), "1\n")

    def test_refusals(self) -> None:
        self.expect_refusal("no housekeeping CPU", "-c0-7", "--apply")
        self.expect_refusal("online", "-c9", "--apply")
        self.expect_refusal("not a step", "--only=thp,nonsense", "--apply")
        self.expect_refusal("only one of", "--apply", "--undo")
        self.expect_refusal("No such file", "--from=/nonexistent", "--apply")
        self.assertEqual(self.changed(), {})

    def test_a_trace_gives_its_causes_largest_first(self) -> None:
        trace = str(MACHINES.parent / "captures/6.12-events-competitor.txt")
        steps = self.steps("--from", trace)
        report = json.loads(subprocess.check_output([TRACEGAP, "report", "--format=json", trace]))
        gains = [step["gain_ns"] for step in steps.values()]
        self.assertEqual((self.data["cpus"], next(iter(steps))), ([3], "other-tasks"))
        self.assertEqual(gains, sorted(gains, reverse=True))
        self.assertGreaterEqual(gains[0], report["causes"][0]["total_ns"])
        self.assertLessEqual(sum(gains), report["verdict"]["disturbed_ns"])
        self.assertNotIn("thp", steps)

    def test_the_traced_program_stays_and_its_neighbours_do_not(self) -> None:
        status = "Name:\t{}\nState:\tS\nPPid:\t1\nVmSize:\t1 kB\nCpus_allowed_list:\t3".format
        self.load("laptop", {"proc/61/task/61/status": status("solver"),
                             "proc/90/task/90/status": status("hog")})
        step = self.steps("--from", str(MACHINES.parent / "threads/late-wakeup.txt"))["other-tasks"]
        self.assertEqual((step["what"], step["note"]),
                         ("move 5 tasks off CPU 3", "the program stays: solver (pid 61)"))

    def test_tuned_reads_the_profile(self) -> None:
        library = tuned_library()
        if not library:
            self.skipTest("apt cannot download tuned")
        (self.scratch / "tracegap").mkdir()
        self.steps("-c3", "--apply", "--only=vmstat")
        self.steps("-c3", "--tuned", str(self.scratch / "tracegap/tuned.conf"))
        units = json.loads(subprocess.check_output(
            [sys.executable, "-B", "-c", READ_PROFILE, self.scratch], cwd=library))
        self.assertEqual(units["sysctl"], {
            "kernel.numa_balancing": "0", "kernel.timer_migration": "1",
            "vm.stat_interval": "120", "vm.compaction_proactiveness": "0"})
        self.assertEqual(units["sysfs"]["/sys/devices/virtual/workqueue/cpumask"], "f7")
        self.assertEqual(units["vm"], {"transparent_hugepages": "madvise"})
        self.assertEqual(units["scheduler"], {"isolated_cores": "3"})
        self.assertEqual(list(units["bootloader"].values()),
                         ["nohz_full=3 isolcpus=domain,managed_irq,3 irqaffinity=0-2,4-7"])
        for name in units:
            self.assertTrue((library / f"tuned/plugins/plugin_{name}.py").exists(), name)


unittest.main()
