#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""report_test.py TRACEGAP: what a report says, in which order and tone, and what its gate does."""
import json
import lzma
import os
import pty
import re
import subprocess
import unittest
from typing import Any

from harness import TESTDATA, TRACEGAP, Cpu, captures, main, output, run

POLLERS = TESTDATA / "team/6.12-pollers-3.txt.xz"
OUTRANK = TESTDATA / "team/6.12-outrank-3.txt.xz"
THREADS = TESTDATA / "threads"


def text(*words: object, trace: str = "") -> str:
    """The report without its line breaks."""
    return " ".join(output("report", *words, trace=trace).split())


def data(*words: object, trace: str = "") -> Any:
    return json.loads(output("report", "--format=json", *words, trace=trace))


def tone(*words: object, trace: str = "") -> str:
    page = output("report", "--format=html", *words, trace=trace)
    return str(re.findall(r'<p class="verdict (\w*)"', page)[0])


def switch(cpu: Cpu, time: int, state: str) -> str:
    return cpu.line(time, f"sched_switch: prev_comm={cpu.comm} prev_pid={cpu.pid} prev_prio=120 "
                    f"prev_state={state} ==> next_comm=swapper next_pid=0 next_prio=120")


def futex_wait(cpu: Cpu, time: int, length: int, operation: int) -> str:
    end = time + length
    return cpu.visit(
        time, length,
        cpu.line(time, f"sys_futex(uaddr: 10, op: {operation:x}, val: 0)") +
        switch(cpu, time, "S") +
        cpu.line(end, f"sched_wakeup: comm={cpu.comm} pid={cpu.pid} prio=120 "
                 f"target_cpu={cpu.number:03}", "<idle>-0") +
        cpu.line(end, "sched_switch: prev_comm=swapper prev_pid=0 prev_prio=120 prev_state=R ==> "
                 f"next_comm={cpu.comm} next_pid={cpu.pid} next_prio=120", "<idle>-0") +
        cpu.line(end, "sys_futex -> 0x0"))


def merged(*traces: str) -> str:
    lines = [line for trace in traces for line in trace.splitlines(True) if line[0] != "#"]
    return "".join(sorted(lines, key=lambda line: line.split(" d.... ")[1][:10]))


def pool(inside: str = "") -> str:
    """One thread works for 100 ms. Its child waits for 80 ms on a condition variable."""
    boss, idler = Cpu(2, "boss"), Cpu(3, "idler")
    fork = boss.visit(1, 1, boss.line(1, "sys_clone(flags: 3d0f00)") + boss.line(
        1, "task_newtask: pid=103 comm=idler clone_flags=3d0f00 oom_score_adj=0") +
        boss.line(2, "sys_clone -> 0x67"))
    return merged(boss.start() + fork + boss.end(100_000),
                  idler.line(5, "user_enter: ") + futex_wait(idler, 10, 80_000, 0x89) + inside +
                  idler.end(100_000))


class Words(unittest.TestCase):
    def test_the_lead_and_its_cure_follow_the_first_sentence(self) -> None:
        for path, pattern in (
                (TESTDATA / "recording-v1.dat", r"from sibling \(pid 132, CPU 1\) in munmap cure:"),
                (POLLERS, "task hog .* cure: .* that task off CPU 3"),
                (OUTRANK, r"30.260 ms task hog \(pid 182\) .* Cure: .* that task off CPU 3"),
                (TESTDATA / "team/6.12-chain-3.txt.xz", "holder .* in read.* feeder .* Cure:")):
            top = output("report", path).splitlines()[:16]
            self.assertRegex(" ".join(" ".join(top).split()), pattern)

    def test_the_thread_that_suffered_comes_first_and_the_target_stays(self) -> None:
        report = data(POLLERS)
        self.assertRegex(report["verdict"]["text"], r"^poll-3 .* disturbed by task hog \(pid 177\)")
        self.assertEqual((report["verdict"]["pid"], report["target"]["pid"]), (176, 177))
        self.assertEqual(report["verdict"]["size"], "negligible")
        self.assertEqual(tone(POLLERS), "bad")
        self.assertRegex(text(POLLERS), r"3 1.954 ms .* flush_tlb_func .* from control \(pid 174.*"
                         r" 175 poll-2 .* flush_tlb_func from control")

    def test_a_target_that_was_asked_for_comes_first(self) -> None:
        self.assertRegex(text("--pid=177", POLLERS), r"^hog .* But poll-3 .* --pid 176 reports")
        self.assertRegex(text("--expected=1s", POLLERS), "^hog ")
        self.assertRegex(text(TESTDATA / "field/cyclictest-breaktrace.txt.xz"),
                         r"^cyclictest \(pid 233\)")

    def test_a_launcher_is_not_the_victim_for_living_longer(self) -> None:
        self.assertNotIn("But hyperfine", text(TESTDATA / "runs/hyperfine.dat.xz"))

    def test_strangers_are_not_called_a_program(self) -> None:
        path = TESTDATA / "captures/6.12-events-competitor.txt"
        self.assertFalse(data(path)["program_known"])
        self.assertIn("All user tasks", text("-v", path))
        self.assertNotIn("own thread", text("-v", path))
        self.assertTrue(data(POLLERS)["program_known"])
        self.assertNotIn("All user tasks", text("-v", POLLERS))

    def test_a_stranger_comes_first_only_for_a_large_loss(self) -> None:
        ours, theirs = Cpu(2), Cpu(3, "sh")
        for length, first in (2000, "bench"), (20_000, "sh"):
            trace = merged(ours.start() + ours.end(100_000),
                           theirs.start() + theirs.irq(10, length, "eth0") + theirs.end(50_000))
            self.assertEqual(text("-", trace=trace).split()[0], first)

    def test_an_idle_thread_of_a_pool_is_no_victim(self) -> None:
        self.assertRegex(text("-", trace=pool()), r"^boss .* was undisturbed: [^.]*\.\d+ ms\. Its")
        self.assertNotIn("idler", text("-", trace=pool()))
        self.assertIn("idler 3 0 ns - (idle for 80.000 ms?)", text("-v", "-", trace=pool()))
        self.assertEqual(tone("-", trace=pool()), "good")
        self.assertIn("may have been by choice", text("--pid=103", "-", trace=pool()))
        self.assertNotIn(tone("--pid=103", "-", trace=pool()), ("bad", "doubt"))

    def test_idling_does_not_hide_what_was_done_to_a_thread(self) -> None:
        trace = pool(Cpu(3, "idler").irq(90_000, 5000, "eth0"))
        self.assertEqual(data("--pid=103", "-", trace=trace)["lead"]["name"], "eth0")
        self.assertRegex(text("-", trace=trace), r"^idler .* disturbed by IRQ eth0, for 5.000 ms")

    def test_a_small_loss_in_a_mostly_unknown_window_is_not_calm(self) -> None:
        for name, words in ("mostly-lost.txt", r"4.900 s of 5.100 s .* is unknown, as records"), \
                           ("wrong-target.txt", "is unknown, as it does not show.* --pid 55"):
            self.assertRegex(text(THREADS / name), f"too little is known.*{words}.*tracegap record")
            self.assertEqual(tone(THREADS / name), "doubt")
        self.assertNotIn("barely", text(THREADS / "hwlat.txt"))

    def test_a_delay_that_the_limit_allows_is_still_told(self) -> None:
        said = text("--fail-over=10ms", THREADS / "long-wakeup.txt")
        self.assertIn("woke up to 5.003 ms late, which the limit of 10.000 ms allows", said)
        self.assertNotRegex(said, "undisturbed|CPU itself")
        self.assertNotIn("limit", text(TESTDATA / "captures/6.12-events-tscclock.txt"))

    def test_a_lead_without_a_cure_gives_way_to_that_of_the_worst_wakeup(self) -> None:
        self.assertRegex(text(TESTDATA / "field/rt-preempt-off.dat.xz"),
                         "32.182 ms task hog .* Cure: for task hog, use a kernel that preempts")

    def test_a_suspicion_is_told_as_one(self) -> None:
        self.assertRegex(text(THREADS / "irqs-off-leaf.txt"),
                         r"^metronome .* may have woken up to 412 us late, behind shredder")

    def test_a_pid_that_was_made_up_is_neither_shown_nor_used(self) -> None:
        cpu = Cpu()
        trace = re.sub(r"(bench|hog)-\d+|_pid=\d+", lambda match: match[1] or "_pid=...",
                       cpu.start() + cpu.preemption(10, 900, "hog", 77) + cpu.end(9000))
        for said in text(THREADS / "no-pid.txt"), text("-", trace=trace):
            self.assertEqual(re.findall(r"\w+ 900000\d", said), ["from 9000001"])
        self.assertIsNone(data("-", trace=trace)["causes"][0]["cure"]["command"])

    def test_start_up_is_set_apart(self) -> None:
        path = TESTDATA / "dat/shootdown.dat.xz"
        longest = data(path)["interruptions"]["longest"][0]
        self.assertEqual((longest["name"], longest["in_startup"]), ("fill_page_cache_func", True))
        self.assertIn("fill_page_cache_func, in start-up or exit", text("--top=1", path))

    def test_the_tone_follows_the_size(self) -> None:
        self.assertEqual(tone(TESTDATA / "captures/6.12-both-quiet.txt"), "good")
        self.assertEqual(tone(TESTDATA / "runs/ci-noisy.dat.xz"), "bad")

    def test_many_wakeups_get_a_whole_histogram(self) -> None:
        path = TESTDATA / "field/rt-irqs-off.dat.xz"
        counts = re.findall(r"(?m)^ +from [\d.]+ \w+ +(\d+)", output("report", path))
        self.assertEqual(sum(map(int, counts)), data(path)["wakeups"]["count"])
        self.assertNotIn("#", text(OUTRANK))

    def test_the_shares_of_the_time_are_all_there_or_none(self) -> None:
        for path in captures():
            shares = re.findall(r"(?m)^  (?:user|kernel|preempted|sleeping|unknown) .*?([\d.]+) %",
                                output("report", path))
            if shares:
                self.assertAlmostEqual(sum(map(float, shares)), 100, delta=0.5, msg=path)

    def test_a_warning_is_in_every_format(self) -> None:
        for name in "text", "markdown", "json", "html", "perfetto":
            self.assertIn("338 records are stamped earlier",
                          text("--format", name, TESTDATA / "field/pasted-twice.txt.xz"))

    def test_a_terminal_gets_a_warning_once(self) -> None:
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        subprocess.run([TRACEGAP, "report", THREADS / "no-pid.txt"], stdout=terminal,
                       stderr=terminal, check=True)
        os.close(terminal)
        shown = b""
        while b"again" not in shown:
            shown += os.read(screen, 4096)
        self.assertEqual(shown.count(b"The lines have no pids"), 1)
        self.assertIn(b"have no pids", run("report", THREADS / "no-pid.txt").stderr)

    def test_quoting_that_starts_midway_changes_nothing(self) -> None:
        lines = lzma.decompress(OUTRANK.read_bytes()).decode().splitlines(True)
        trace = "".join(lines[:1000] + ["> " + line for line in lines[1000:]])
        self.assertEqual(data("-", trace=trace)["time_ns"], data(OUTRANK)["time_ns"])

    def test_files_of_two_runs_get_a_warning(self) -> None:
        self.assertRegex(text(TESTDATA / "runs/ci-base.dat.xz", TESTDATA / "runs/ci-noisy.dat.xz"),
                         "Warning: .* separate runs.* compare")

    def test_a_sum_with_missing_parts_says_at_least(self) -> None:
        trace = "".join(f"a-9 [003] d.h.. 1.{time:06}: irq_handler_{edge}: irq=1 name=eth0\n"
                        for time, edge in ((0, "entry"), (10, "exit"), (100_000, "entry"),
                                           (200_000, "entry")))
        self.assertIn("at least 10 us", data("-", trace=trace)["verdict"]["text"])

    def test_what_is_left_out_can_be_had(self) -> None:
        path = TESTDATA / "captures/6.12-both-shootdown.txt"
        self.assertRegex(text(TESTDATA / "dat/shootdown.dat.xz"), "more causes, which -v lists")
        listed = output("report", "--top=5", path).split("longest interruptions\n")[1]
        self.assertEqual(len(re.findall(r"(?m)^  \d+\.\d+ ", listed.split("\n\n")[0])), 5)

    def test_a_cure_is_whole_and_has_its_risk(self) -> None:
        self.assertRegex(output("report", THREADS / "dmesg-dump.txt"),
                         r"(?m)^ +echo 0 \| tee /proc/irq/\S+/smp_affinity_list$")
        self.assertNotIn("cure the", text("-v", TESTDATA / "captures/6.12-both-quiet.txt"))
        path = TESTDATA / "captures/6.1-events-rtthrottle.txt"
        for name in "text", "markdown", "html":
            self.assertRegex(text("--format", name, path),
                             "sched_rt_runtime_us=-1.{,200} hang the machine")

    def test_a_cure_names_no_task_by_its_name(self) -> None:
        for flag in "--verbose", "--redact":
            said = text(flag, TESTDATA / "captures/6.12-events-competitor.txt")
            self.assertRegex(said, "task [^:]* cure: .* taskset ")
            self.assertNotIn("pgrep", said)


class Gate(unittest.TestCase):
    def check(self, limit: str, reason: str, *words: object, trace: str = "") -> None:
        """An empty reason means that it passes."""
        done = run("report", "--fail-over", limit, *words, trace=trace)
        self.assertEqual(done.returncode, 1 if reason else 0, done.stderr)
        self.assertRegex(done.stderr.decode(), reason or "^$")

    def test_it_covers_every_thread(self) -> None:
        self.check("20ms", r"poll-3 .*: task hog took 60.010 ms", POLLERS)
        self.check("20ms", "poll-3", "--pid=175", POLLERS)
        self.check("5%", r"poll-3 .*: it lost 196.197 ms \(15.2 %\), most to task hog", POLLERS)
        self.check("61ms", "", POLLERS)
        self.check("16%", "", POLLERS)
        self.check("20us", r"pid 102.* IRQ eth0", "--comm=w", THREADS / "second-thread.txt")

    def test_it_covers_threads_that_the_report_does_not_list(self) -> None:
        cpus = [Cpu(number, "w") for number in range(400)]
        trace = merged(*(cpu.start() + cpu.irq(10, 900 if cpu.number == 399 else 500, "eth0") +
                         (cpu.irq(2000, 500, "eth0") if cpu.number < 399 else "") + cpu.end(9000)
                         for cpu in cpus))
        self.assertGreater(data("-", trace=trace)["unlisted_threads"], 0)
        self.check("600us", "pid 499", "-", trace=trace)
        self.check("900us", "", "-", trace=trace)

    def test_it_covers_waits_and_wakeups(self) -> None:
        self.check("20ms", "loop .* futex took 29.360 ms", TESTDATA / "team/6.12-lock-3.txt.xz")
        self.check("5ms", "a wake-up took 5.003 ms", THREADS / "long-wakeup.txt")
        self.check("1ms", "idler .* took 80.000 ms, which may have been by choice", "-",
                   trace=pool())

    def test_it_fails_where_the_trace_cannot_tell(self) -> None:
        lossy = (THREADS / "mostly-lost.txt").read_text()
        for trace in lossy, re.sub(r".*timer.*\n", "", lossy):
            self.check("20us", "cannot tell, as records were lost", "-", trace=trace)
            self.check("5%", "cannot tell, as records were lost", "-", trace=trace)
        self.check("1ms", "spinner .* cannot tell", THREADS / "wrong-target.txt")
        syscalls = "".join(f"a-9 [003] ..... 1.{time:06}: {event}\n" for time, event in enumerate(
            3 * ["sys_enter: NR 110 (0, 0, 0, 0, 0, 0)", "sys_exit: NR 110 = 0"]))
        self.check("1s", "no event that would show an interrupt", "-", trace=syscalls)
        self.assertRegex(text("-", trace=syscalls), "inconclusive.* no event that would show one")


if __name__ == "__main__":
    main()
