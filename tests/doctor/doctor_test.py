#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""doctor_test.py TRACEGAP: audits the machines in testdata/machines, whole and with changes."""

import json
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

from machines import CPU, MACHINES, Changes, unpack

TRACEGAP = sys.argv.pop(1)


def doctor(name: str, changes: Changes, *flags: str) -> "subprocess.CompletedProcess[str]":
    with tempfile.TemporaryDirectory(suffix=" [a]*") as root:
        unpack(name, changes, Path(root))
        return subprocess.run([TRACEGAP, "doctor", "--sysroot", root + "//", *flags],
                              capture_output=True, text=True, timeout=60)


class Audit:
    def __init__(self, name: str, cpus: str | None = "3", changes: Changes = {}) -> None:
        run = doctor(name, changes, "--format=json", *(["-c", cpus] if cpus else []))
        assert run.returncode == 0 and not run.stderr, run.stderr
        self.data: dict[str, Any] = json.loads(run.stdout)
        self.checks = {check["id"]: check for check in self.data["checks"]}
        self.add, self.remove = self.data["boot_line"]["add"], self.data["boot_line"]["remove"]

    def having(self, status: str) -> set[str]:
        return {key for key, check in self.checks.items() if check["status"] == status}


class WholeMachines(unittest.TestCase):
    def test_a_tuned_server_passes(self) -> None:
        audit = Audit("server")
        self.assertEqual(audit.having("ok"), set(audit.checks))
        self.assertIsNone(audit.add)

    def test_a_laptop_fails(self) -> None:
        audit = Audit("laptop")
        self.assertEqual(set(audit.checks) - audit.having("warn"),
                         {"housekeeping", "hypervisor", "fair-server", "aslr"})
        self.assertEqual(audit.data["checks"][0]["id"], "nohz-full")
        for check, command in {
            "cpu-quota": "echo max >/sys/fs/cgroup/user.slice/cpu.max",
            "irq-affinity": "echo 0-2,4-7 >/proc/irq/9/smp_affinity_list\n"
                            "echo 0-2,4-7 >/proc/irq/130/smp_affinity_list\n"
                            "echo f7 >/proc/irq/default_smp_affinity",
            "managed-irqs": None,
            "other-tasks": "for n in 2400 700 1; do taskset -pc 0-2,4-7 $n; done",
            "smt": f"echo 0 >/{CPU}cpu7/online",
            "turbo": f"echo 1 >/{CPU}intel_pstate/no_turbo",
            "workqueues": "echo f7 >/sys/devices/virtual/workqueue/cpumask",
        }.items():
            self.assertEqual(audit.checks[check]["command"], command)
        self.assertEqual(audit.checks["managed-irqs"]["fix"], "boot with isolcpus=managed_irq,3")
        self.assertEqual(audit.checks["ksm"]["fix"].split("`")[1], audit.checks["ksm"]["command"])
        for check in ("rt-throttling", "watchdog", "nmi-watchdog"):
            self.assertIn("hang", audit.checks[check]["risk"])
        self.assertTrue(all(audit.checks[check]["fix"] for check in audit.having("warn")))
        self.assertIn("3 tasks may run on CPU 3; runnable now: Web Content (pid 2400)",
                      audit.checks["other-tasks"]["found"])

    def test_guests(self) -> None:
        always = {"hypervisor", "thp", "compaction", "rcu-expedited", "mce-poll"}
        self.assertEqual(Audit("guest-6.12-isolated").having("warn"), always | {"fair-server"})
        self.assertEqual(Audit("guest-6.1-plain").having("warn"),
                         always | {"nohz-full", "isolated", "other-tasks", "workqueues", "vmstat",
                                   "rcu-offload", "watchdog", "rt-throttling", "irq-affinity"})

    def test_nothing_readable_is_unknown(self) -> None:
        audit = Audit("server", changes={"": None})
        self.assertEqual(audit.having("unknown"), set(audit.checks))
        self.assertIsNone(audit.add)

    def test_garbage_never_passes_as_isolation(self) -> None:
        lines = (MACHINES / "server.txt").read_text().splitlines()[1:]
        for junk in ("", "\x1b[2J\udcff 99999999999999999999"):
            changes: Changes = {line.partition(":")[0]: junk for line in lines}
            self.assertFalse(Audit("server", changes=changes).having("ok") &
                             {"nohz-full", "isolated", "other-tasks", "governor", "thp"})
            self.assertNotIn("\x1b", doctor("server", changes, "-v").stdout)

    def test_worst_first(self) -> None:
        order = [check["status"] for check in Audit("guest-6.12-isolated").data["checks"]]
        self.assertEqual(order, sorted(order, key=["warn", "unknown", "ok"].index))

    def test_the_manual_lists_every_check(self) -> None:
        page = (MACHINES.parents[1] / "docs/doctor.md").read_text()
        self.assertEqual([key for key in Audit("server").checks if f"| `{key}` |" not in page], [])


class OneChange(unittest.TestCase):
    CASES: list[tuple[str, str, str, Changes]] = [
        ("server", "nohz-full", "unknown", {CPU + "nohz_full": None}),
        ("laptop", "isolated", "ok", {"sys/fs/cgroup/cpuset.cpus.isolated": "3"}),
        ("laptop", "rcu-offload", "ok", {"proc/cmdline": "rcu-nocbs=1-N:1/2"}),
        ("laptop", "rcu-offload", "warn", {"proc/cmdline": "rcu_nocbs=0-N:1/2 -- rcu_nocbs=3"}),
        ("server", "other-tasks", "unknown", {"proc/2/": None, "proc/30/": None}),
        ("server", "irq-affinity", "warn", {"proc/irq/default_smp_affinity": "f"}),
        ("server", "irq-affinity", "ok", {"proc/irq/9/effective_affinity_list": "3"}),
        ("server", "cpu-quota", "warn", {"proc/self/cgroup": "4:cpu,cpuacct:/job\n0::/",
                                         "sys/fs/cgroup/cpu/job/cpu.cfs_quota_us": "20000"}),
        ("server", "cpu-quota", "warn", {"proc/self/cgroup": "0::/",
                                         "sys/fs/cgroup/cpu.max": "20000 100000"}),
        ("server", "turbo", "warn", {CPU + "intel_pstate": None, CPU + "cpufreq/boost": "1"}),
        ("laptop", "idle-states", "ok", {CPU + "cpu3/power/pm_qos_resume_latency_us": "n/a"}),
        ("laptop", "idle-states", "ok", {CPU + "cpu3/power/pm_qos_resume_latency_us": "10"}),
        ("server", "hypervisor", "warn", {"proc/stat": "cpu  1 0 1 1 0 0 0 7 0 0"}),
        ("server", "hypervisor", "warn", {CPU + "modalias": None,
                                          "proc/cpuinfo": "flags\t: fpu hypervisor"}),
        ("server", "hypervisor", "unknown", {CPU + "modalias": "cpu:type:aarch64:feature:,0000"}),
        ("server", "tsc-watchdog", "warn", {"sys/devices/system/node/online": "0-7"}),
        ("laptop", "nmi-watchdog", "ok", {"proc/sys/kernel/watchdog": "0"}),
        ("laptop", "vmstat", "ok", {"proc/sys/vm/stat_interval": "10"}),
        ("laptop", "mce-poll", "ok",
         {"sys/devices/system/machinecheck/machinecheck0/ignore_ce": "1"}),
        ("laptop", "rt-throttling", "ok", {"proc/sys/kernel/sched_rt_runtime_us": "1000000"}),
        ("server", "rt-throttling", "warn", {"proc/sys/kernel/sched_rt_runtime_us": "950000",
                                             "boot/config-6.12.9": "CONFIG_RT_GROUP_SCHED=y"}),
        ("server", "rt-throttling", "ok", {"proc/sys/kernel/sched_rt_runtime_us": "950000",
                                           "boot/config-6.12.9": "CONFIG_SMP=y"}),
        ("server", "fair-server", "unknown", {"sys/kernel/debug": None}),
        ("server", "tracing", "ok", {"sys/kernel/tracing": None, "sys/kernel/tracing/": ""}),
    ]

    def test_status(self) -> None:
        for name, check, status, changes in self.CASES:
            with self.subTest(check=check, changes=changes):
                self.assertEqual(Audit(name, "3", changes).checks[check]["status"], status)


class BootLine(unittest.TestCase):
    def test_from_nothing(self) -> None:
        line = "nohz_full=3 isolcpus=domain,managed_irq,3 irqaffinity=0-2,4-7 tsc=nowatchdog"
        self.assertEqual((Audit("laptop").add, Audit("laptop").remove), (line, None))
        self.assertEqual(doctor("laptop", {}, "-c3").stdout.splitlines()[-1].strip(), line)

    def test_keeps_the_cpus_and_flags_that_are_there(self) -> None:
        audit = Audit("guest-6.12-isolated", "2")
        self.assertEqual(audit.add, "nohz_full=2-3 isolcpus=domain,managed_irq,2-3")
        self.assertEqual(audit.remove, "nohz_full=3 isolcpus=nohz,domain,managed_irq,3")

    def test_never_contradicts_the_nohz_flag(self) -> None:
        audit = Audit("guest-6.1-plain", "3", {"proc/cmdline": "tsc=reliable isolcpus=nohz,1"})
        self.assertEqual(audit.add, "isolcpus=nohz,domain,1,3 irqaffinity=0-2")

    def test_drops_the_nohz_flag_that_cost_the_newest_kernel_its_isolation(self) -> None:
        audit = Audit("guest-6.12-isolated", "3", {
            "proc/sys/kernel/osrelease": "7.3.8", CPU + "isolated": "",
            "sys/fs/cgroup/cpuset": None})
        self.assertEqual(audit.add, "isolcpus=domain,managed_irq,3")
        self.assertEqual(audit.remove, "isolcpus=nohz,domain,managed_irq,3")
        self.assertEqual(audit.checks["vmstat"]["status"], "warn")

    def test_repeats_nothing_that_the_kernel_ignored(self) -> None:
        audit = Audit("server", changes={CPU + "nohz_full": ""})
        self.assertIsNone(audit.add)
        self.assertIn("dmesg", audit.checks["nohz-full"]["fix"])

    def test_cpu_0_is_never_set_apart(self) -> None:
        everything = Audit("guest-6.1-plain", "0-3")
        self.assertEqual(everything.add, "nohz_full=1-3 isolcpus=domain,1-3 irqaffinity=0")
        self.assertEqual(everything.checks["housekeeping"]["fix"], "run the program on CPU 1-3")
        alone = Audit("guest-6.1-plain", "0")
        self.assertIsNone(alone.add)
        self.assertEqual(alone.checks["nohz-full"]["fix"], "use a CPU other than 0")

    def test_an_old_kernel_gets_only_what_it_has(self) -> None:
        audit = Audit("laptop", changes={"proc/sys/kernel/osrelease": "4.9.0"})
        self.assertEqual(audit.add, "nohz_full=3 isolcpus=3 irqaffinity=0-2,4-7 tsc=reliable")


class Usage(unittest.TestCase):
    def test_default_cpus(self) -> None:
        self.assertEqual(Audit("server", None).data["cpus"], [2, 3])
        self.assertEqual(Audit("server", None).data["housekeeping"], [0, 1])
        self.assertEqual(Audit("laptop", None).data["cpus"], [7])

    def test_several_cpus_in_one_command(self) -> None:
        changes: Changes = {f"{CPU}cpu{n}/cpufreq/scaling_governor": "powersave" for n in (1, 2)}
        for cpus, words in (("1-3", "for n in 1 2 3; do"), ("1,3", "governor\necho")):
            self.assertIn(words, Audit("laptop", cpus, changes).checks["governor"]["command"])

    def test_refusals(self) -> None:
        for flags, words in ((["-c9"], "only CPUs 0-3 online"), (["-cx"], "not a list"),
                             (["-c", ""], "empty"), (["--sysroot=/nonexistent"], "No such")):
            run = doctor("server", {}, *flags)
            self.assertEqual((run.returncode, run.stdout), (2, ""))
            self.assertIn(words, run.stderr)


unittest.main()
