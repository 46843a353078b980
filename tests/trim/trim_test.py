#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""trim_test.py TRACEGAP: trim keeps a report's story, and what gets posted gives nothing away."""
import json
import lzma
import random
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
TESTDATA = ROOT / "testdata"
TRACEGAP = Path(sys.argv.pop(1)).resolve()
FORMATS = ("text", "markdown", "json", "html", "perfetto")
ADDRESS = re.compile(rb"ffff[0-9a-f]{8}|c1[0-9a-f]{6}\b|184467440\d+")
RECORDING = TESTDATA / "recording-v1.dat"
SHOOTDOWN = TESTDATA / "captures/6.12-both-shootdown.txt"
CHAIN = TESTDATA / "team/6.12-chain-3.txt.xz"


def run(*words: Any) -> "subprocess.CompletedProcess[bytes]":
    return subprocess.run([TRACEGAP, *map(str, words)], cwd=TESTDATA, capture_output=True,
                          check=False)


def line(task: str, cpu: int, microsecond: int, body: str) -> str:
    comm, pid = task.rsplit("-", 1)
    return f"{comm:>16}-{pid} [{cpu:03}] ..... 10.{microsecond:06}: {body}\n"


def switch(prev: str, state: str, following: str, microsecond: int) -> str:
    (prev_comm, prev_pid), (comm, pid) = prev.rsplit("-", 1), following.rsplit("-", 1)
    return line(prev, 3, microsecond,
                f"sched_switch: prev_comm={prev_comm} prev_pid={prev_pid} prev_prio=120 "
                f"prev_state={state} ==> next_comm={comm} next_pid={pid} next_prio=120")


def preempted_by(rival: str, waker: str, extra: str = "") -> str:
    """bench loses CPU 3 to a rival that was woken long before, and then to a kworker."""
    return "".join([
        "# tracer: nop\n",
        line(f"{waker}-30", 0, 1, f"sched_waking: comm={rival} pid=20 prio=120 target_cpu=003"),
        line("bench-10", 3, 100, "user_enter:"),
        line("bench-10", 3, 5000, "user_exit:"),
        extra,
        switch("bench-10", "R", f"{rival}-20", 5010),
        switch(f"{rival}-20", "S", "kworker/3:1-40", 5200),
        switch("kworker/3:1-40", "I", "bench-10", 5300),
        line("bench-10", 3, 5310, "user_enter:"),
        line("bench-10", 3, 9000, "user_exit:"),
    ])


def name_of(lead: Any) -> Any:
    return lead and (lead["kind"], lead["name"])


class Case(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.small = self.folder / "small.txt"

    def save(self, name: str, text: str) -> Path:
        (self.folder / name).write_bytes(text.encode("latin-1"))
        return self.folder / name

    def output(self, *words: Any) -> bytes:
        done = run(*words)
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def report(self, *words: Any) -> Any:
        return json.loads(self.output("report", "--format=json", *words))

    def everything(self, *words: Any) -> bytes:
        """All that one could post."""
        reports = [run("report", "-v", "--format", name, *words) for name in FORMATS]
        self.assertEqual([done.returncode for done in reports[:3]], [0, 0, 0])
        trimmed = self.output("trim", "--max-size=9M", *words)
        return b"".join(done.stdout for done in reports) + trimmed

    def assert_agrees(self, words: list[Any], size: str = "97K") -> Any:
        """The file's report is the trace's, on the part that trim says it kept."""
        done = run("trim", "--max-size", size, "-o", self.small, *words)
        self.assertEqual(done.returncode, 0, done.stderr)
        whole, trimmed = self.report(*words), self.report(self.small)
        self.assertLessEqual(self.small.stat().st_size, int(size[:-1]) * 1024)
        self.assertEqual(name_of(whole["lead"]), name_of(trimmed["lead"]))
        if part := re.search(r"kept only .* from (\S+) to (\S+)", done.stderr.decode()):
            whole = self.report(*words, "--pid", whole["target"]["pid"],
                                "--from", part[1], "--to", part[2])
        for report in (whole, trimmed):
            del report["window"]["alternatives"]
            # A task that exits after the window is still there for the trimmed file's cure.
            for cause in report["causes"]:
                cause["cure"] = cause["cure"] and cause["cure"]["id"]
        for key in ("target", "window", "edges", "time_ns", "gaps", "machine", "lead"):
            self.assertEqual(whole[key], trimmed[key], key)
        for key in ("causes", "wakeups", "waits"):
            if b"stacks" not in done.stderr:
                self.assertEqual(whole[key], trimmed[key], key)
        for key in ("lost_records", "excerpt"):
            self.assertEqual(whole["input"][key], trimmed["input"][key], key)
        self.assertEqual(whole["verdict"]["code"], trimmed["verdict"]["code"])
        self.assertLessEqual(len(trimmed["input"]["warnings"]), len(whole["input"]["warnings"]))
        return trimmed


class Trim(Case):
    def test_every_case_agrees(self) -> None:
        for text in (ROOT / "tests/cases/cases.jsonl").read_text().splitlines():
            case = json.loads(text)
            args = case["args"]
            words = [word for before, word in zip([""] + args, args)
                     if not {"--expected", "--fail-over"} & {before, word}] + case["files"]
            with self.subTest(words):
                if case.get("exit") == 2:
                    self.assertEqual(run("trim", *words).returncode, 2)
                else:
                    self.assert_agrees(words, "200K")

    def test_any_window_agrees(self) -> None:
        dice = random.Random(1)
        for path in [*sorted(TESTDATA.glob("captures/*.txt")), RECORDING]:
            whole = self.report(path)
            if whole["input"]["time_unit"] != "ns":
                continue
            gap = dice.choice(whole["gaps"]["longest"])
            # From inside a gap, and from inside the visit to the kernel that ends it.
            for start in (gap["start_ns"] + 1, gap["end_ns"] + dice.randrange(20000)):
                start = min(start, whole["window"]["end_ns"] - 1)
                words = ["--pid", whole["target"]["pid"], "--cpu", whole["target"]["cpu"],
                         f"--from={start}ns", f"--to={start + dice.randrange(1, 10**7)}ns", path]
                with self.subTest(words):
                    self.assert_agrees(words, "30K")

    def test_any_window_of_any_thread_agrees(self) -> None:
        dice = random.Random(1)
        for name in ("chain-3", "hopper-3", "outrank-3", "pilock-3"):
            path = f"team/6.12-{name}.txt.xz"
            for thread in self.report(path)["threads"]:
                window = self.report("--pid", thread["pid"], path)["window"]
                start = dice.randrange(window["start_ns"], window["end_ns"])
                words = ["--pid", thread["pid"], f"--from={start}ns",
                         f"--to={start + dice.randrange(1, 2 * 10**8)}ns", path]
                with self.subTest(words):
                    self.assert_agrees(words)

    def test_no_flags_give_a_file(self) -> None:
        for path in ("runs/hyperfine.dat.xz", "runs/region-faults.dat.xz",
                     "field/rt-irqs-off.dat.xz", "field/rt-preempt-off.dat.xz"):
            with self.subTest(path):
                self.assertIsNotNone(self.assert_agrees([path])["lead"])

    def test_trace_without_times_gives_its_beginning(self) -> None:
        trace = self.save("trace", (TESTDATA / "threads/graph-without-time.txt").read_text() * 900)
        self.assertIn(b"in the first", run("trim", trace, "-o", self.small).stderr)
        whole, trimmed = self.report(trace), self.report(self.small)
        self.assertEqual(name_of(trimmed["lead"]), name_of(whole["lead"]))
        self.assertLess(trimmed["lead"]["count"], whole["lead"]["count"])
        self.assertEqual(trimmed["evidence"], "excerpt")

    def test_a_part_keeps_the_chain(self) -> None:
        whole, trimmed = self.report(CHAIN), self.assert_agrees([CHAIN], "10K")
        self.assertLess(trimmed["lead"]["count"], whole["lead"]["count"])
        self.assertEqual(trimmed["waits"][0]["chain"], whole["waits"][0]["chain"])
        self.assertEqual([link["comm"] for link in trimmed["waits"][0]["chain"]],
                         ["holder", "feeder"])
        self.assertEqual([thread["comm"] for thread in trimmed["threads"]], ["loop"])

    def test_a_chain_that_does_not_fit_is_not_made_up(self) -> None:
        naps = "".join(
            switch("holder-20", "D", "swapper/3-0", time) +
            switch("swapper/3-0", "R", "holder-20", time + 90) for time in range(200, 90000, 100))
        trace = self.save("trace", "".join([
            line("bench-10", 3, 1, "sys_exit_futex: 0x0"),
            line("bench-10", 3, 90, "sys_enter_futex: uaddr: 0x1, op: 0x80"),
            switch("bench-10", "S", "holder-20", 100), naps,
            line("holder-20", 3, 90001, "sched_waking: comm=bench pid=10 prio=120 target_cpu=003"),
            switch("holder-20", "S", "bench-10", 90002),
            line("bench-10", 3, 90003, "sys_exit_futex: 0x0")]))
        done = run("trim", "--pid=10", trace, "-o", self.small)
        self.assertIn(b"left out what the target's wakers were doing", done.stderr)
        wait = self.report(self.small)["waits"][0]
        self.assertEqual([(link["comm"], link["doing"]) for link in wait["chain"]],
                         [("holder", None)])

    def test_a_thread_is_followed_over_cpus(self) -> None:
        trimmed = self.assert_agrees(["team/6.12-hopper-3.txt.xz"])
        self.assertGreater(len(trimmed["threads"][0]["cpus"]), 1)

    def assert_both_say(self, text: str, words: list[Any], size: str) -> None:
        self.assert_agrees(words, size)
        for source in (words, [self.small]):
            self.assertIn(text, " ".join(self.output("report", "-v", *source).decode().split()))

    def test_a_thread_that_lost_more_is_named(self) -> None:
        pollers = "team/6.12-pollers-3.txt.xz"
        self.assertIn(b"--pid 176 trims for it", run("trim", pollers).stderr)
        self.assertNotIn(b"trims for it", run("trim", "--pid=177", pollers).stderr)

    def test_own_child_stays_so(self) -> None:
        self.assert_both_say("own thread or child",
                             ["--from=150.047", "--to=150.268", "runs/hyperfine.dat.xz"], "97K")

    def test_sender_keeps_its_syscall(self) -> None:
        self.assert_both_say("in mlock",
                             ["--from=18.766", "--to=20.046", "team/6.12-mmap-3.txt.xz"], "97K")

    def test_end_while_preempted_stays(self) -> None:
        trace = self.save("trace", "".join(preempted_by("rival", "waker").splitlines(True)[:5]) +
                          line("rival-20", 3, 900000, "user_enter:"))
        self.assert_both_say("The trace ends with it preempted", ["--pid=10", trace], "97K")

    def test_waker_that_came_back_with_no_switch(self) -> None:
        """Some kernels log no switch from the idle task."""
        away = switch("waker-30", "S", "swapper/0-0", 0).replace("[003]", "[000]")
        trimmed = self.assert_agrees(
            [self.save("trace", preempted_by("rival", "waker").replace("\n", "\n" + away, 1))])
        self.assertEqual(trimmed["causes"][0]["senders"][0]["pid"], 30)

    def test_window_that_starts_long_after_a_record(self) -> None:
        self.assert_agrees(["--pid=195", "--from=23.439712126", "--to=23.440184314",
                            "team/6.12-mmap-3.txt.xz"])

    def test_32_bit_syscalls_keep_their_names_without_the_execve(self) -> None:
        bodies = ["sys_enter: NR 59 (0)", "sys_exit: NR 11 = 0"]
        bodies += ["sys_enter: NR 20 (0)", "sys_exit: NR 20 = 10"] * 20
        trace = self.save("32.txt", "".join(line("old-10", 3, 1000 * n, body)
                                            for n, body in enumerate(bodies)))
        self.output("trim", "--arch", "x86_64", "--from", "10.02", trace, "-o", self.small)
        self.assertEqual([cause["name"] for cause in self.report(self.small)["causes"]], ["getpid"])

    def test_a_loop_is_not_followed_back_for_ever(self) -> None:
        self.assert_agrees(["--pid=269", "--from=180.297471228", "--to=180.433025686",
                            "field/rt-preempt-off.dat.xz"])
        self.assertNotRegex(self.small.read_text(), r" 180\.2[0-7]\d*: sys_enter")

    def test_wrapped_lines_give_a_file(self) -> None:
        self.assert_agrees(["--from=6.383", "--to=6.578", "field/wrapped-at-132.txt.xz"])

    def test_window_without_the_target_is_refused(self) -> None:
        done = run("trim", "--pid=192", "--from=12.59", "--to=12.6", CHAIN)
        self.assertEqual((done.returncode, done.stdout), (2, b""))
        self.assertIn(b"holds nothing of the target", done.stderr)

    def test_file_of_the_first_release_opens(self) -> None:
        old = self.report("trimmed-v1.txt")
        new = self.report("--cpu", old["target"]["cpu"], f"--from={old['window']['start_ns']}ns",
                          f"--to={old['window']['end_ns']}ns", RECORDING)
        self.assertTrue(any(cause["senders"] for cause in old["causes"]))
        for key in ("target", "edges", "time_ns", "gaps", "causes"):
            self.assertEqual(old[key], new[key], key)
        self.assert_agrees(["trimmed-v1.txt"])

    def test_recording_keeps_senders(self) -> None:
        trimmed = self.assert_agrees([RECORDING], "400K")
        self.assertTrue(any(cause["senders"] for cause in trimmed["causes"]))

    def test_sender_from_before_the_window(self) -> None:
        trace = self.save("trace", preempted_by("rival", "waker"))
        trimmed = self.assert_agrees(["--from=10.004", trace])
        self.assertEqual(trimmed["causes"][0]["senders"][0]["comm"], "waker")

    def test_records_without_a_name_survive(self) -> None:
        bodies = ["irq_handler_entry: irq=1 name=a", "9p_client_req: tag 0",
                  "0xffffffff81000000 <-0xffffffff81000040", "irq_handler_exit: irq=1"]
        lines = [line("a-1", 3, 900 * i, body) for i, body in enumerate(bodies)]
        run("trim", self.save("nameless.txt", "".join(lines)), "-o", self.small)
        report = json.loads(run("report", "--format=json", self.small).stdout)
        self.assertEqual(report["input"]["records"], len(bodies))

    def test_thinning_is_announced_and_lowers_the_evidence(self) -> None:
        self.assertEqual(self.assert_agrees([SHOOTDOWN])["evidence"], "functions")
        self.assertEqual(self.assert_agrees([SHOOTDOWN], "12K")["evidence"], "events")
        self.assertIn("# Left out: inner function records", self.small.read_text())
        self.assertIn(b"left out inner function", run("trim", "--max-size=12K", SHOOTDOWN).stderr)

    def test_too_small_names_the_size_and_spares_the_file(self) -> None:
        self.small.write_text("earlier")
        done = run("trim", "--max-size=1K", SHOOTDOWN, "-o", self.small)
        self.assertEqual((done.returncode, self.small.read_text()), (2, "earlier"))
        self.assert_agrees([SHOOTDOWN], re.findall(r"--max-size (\d+K)", done.stderr.decode())[0])

    def test_input_is_not_overwritten(self) -> None:
        trace = self.save("trace", preempted_by("rival", "waker"))
        self.small.symlink_to(trace)
        self.assertIn(b"is the input", run("trim", trace, "-o", self.small).stderr)
        self.assertEqual(trace.read_text(), preempted_by("rival", "waker"))

    def test_report_stays_inside_the_file(self) -> None:
        trace = self.save("trace", preempted_by("rival", "waker"))
        self.assert_agrees(["--from=10.004", "--to=10.006", trace])
        self.assertEqual(self.report("--from=10", self.small)["window"]["start_ns"], 10004000000)
        self.assertIn(b"another target", run("report", "--pid=20", self.small).stderr)
        self.assertIn(b"another window", run("report", "--from=10.007", self.small).stderr)

    def test_names_stay_text(self) -> None:
        for name, shown in (("<script>", "<script>"), ("a|`b`", "a|`b`"), ("#a b-1", "#a b-1"),
                            ("`id`", "`id`"), ("&lt;", "&lt;"),
                            ("a\x1b]0;b\x07", "a?]0;b?"), ("a\xff\x9bb", "a??b")):
            with self.subTest(name):
                self.output("trim", self.save("trace", preempted_by(name, name)), "-o", self.small)
                self.assertRegex(self.small.read_bytes(), rb"\A[ -~\n]*\Z")
                self.assertEqual(self.report(self.small)["causes"][0]["name"], shown)


class Posting(Case):
    def test_no_kernel_address(self) -> None:
        dat = self.folder / "trace.dat"
        dat.write_bytes(lzma.decompress((TESTDATA / "dat/shootdown.dat.xz").read_bytes()))
        planted = self.save("planted", preempted_by("rival", "waker", "".join(
            line("bench-10", 3, 5001, body) for body in (
                "ipi_entry: (ffff800081234567)",
                "0xffffffff81234567 <-0xffffffff81234568",
                "hrtimer_expire_entry: hrtimer=c1234567 function=0xc1234568",
                "hrtimer_expire_exit: hrtimer=0xffff888012345678",
                "ipi_exit: (ffff800081234567) 18446744071581156711",
                "?? ffffffff81234567"))))
        symbols = TESTDATA / "captures/6.12-both-quiet.symaddr.txt"
        listing = TESTDATA / "captures/6.12-both-shootdown2.report.txt"
        for path in (symbols, planted):
            self.assertRegex(path.read_bytes(), ADDRESS)
        for path in (symbols, listing, planted, dat, RECORDING):
            with self.subTest(path.name):
                self.assertIsNone(ADDRESS.search(self.everything(path)))

    def secret_trace(self) -> Path:
        recording = {
            "version": 1, "start_ns": 10**10, "end_ns": 10**10 + 10**7, "pid": 10,
            "host": "secrethost.example", "kernel_release": "6.1.0-secrethost",
            "boot_line": 'BOOT_IMAGE=/secret/linux root=UUID=secret nohz_full=3 a="b secret" '
                         "ip=10.9.8.7 isolcpus=domain,3 -- secret",
            "cgroup": "/secret.slice", "user": "secret",
            "known_tasks": [{"pid": 10, "cgroup": 0}, {"pid": 20, "cgroup": 0}],
            "cgroups": [{"path": "/secret.slice/secret.service", "words": "secret.service",
                         "quota_path": "/secret.slice", "quota_ns": 1, "period_ns": 2}],
            "command": "/home/secret/bench --key secret",
            "invocation": "tracegap record -c 3 -o /secret.dat -- /home/secret/bench",
            "functions_refusal": "cannot open /secret",
            "cpus": [{"cpu": 3, "nohz_full": True, "pid": 50, "comm": "secret-first"}],
            "checks": [{"id": "tasks", "status": "warn", "found": "secret", "fix": "secret"}],
            "mappings": [{"pid": 10, "start": 4096, "end": 8192, "path": "/secret/bench"}],
        }
        extra = "".join(line("bench-10", 3, 5001, body) for body in (
            "page_fault_user: address=0x1 ip=0x1234 error_code=0x6",
            "tracing_mark_write: secret",
            "sched_process_exec: filename=/secret/secret-tool pid=60 old_pid=60"))
        return self.save("secret.txt", f"# tracegap: {json.dumps(recording)}\n" +
                         preempted_by("secret-rival", "secret-waker", extra) +
                         line("bench-10", 3, 9999, "?? secret"))

    def test_redaction_leaves_no_secret(self) -> None:
        trace = self.secret_trace()
        self.assertRegex(self.everything(trace), rb"secret-rival")
        posted = self.everything("--redact", trace) + run("report", "--redact", trace).stderr
        for name in FORMATS[:3]:
            posted += self.output("compare", "-v", "--redact", "--format", name, trace, trace)
        self.assertEqual(re.findall(rb".{0,30}(?:secret|10\.9\.8\.7)", posted), [])

    def test_redaction_covers_threads_chains_and_runs(self) -> None:
        for path, names in ((CHAIN, rb"feeder"), ("team/6.12-outrank-3.txt.xz", rb"\bhog\b"),
                            ("runs/hyperfine.dat.xz", rb"hyperfine")):
            with self.subTest(path):
                self.assertRegex(self.output("report", "--format=json", path), names)
                self.assertEqual(re.findall(rb".{0,30}(?:%s)" % names, b"".join(
                    self.output(*words, "--redact", path) for words in
                    [["trim"], *(["report", "-v", "--format", name] for name in FORMATS[:3])])), [])

    def test_redaction_keeps_the_diagnosis(self) -> None:
        trace = self.secret_trace()
        report = self.assert_agrees(["--redact", trace])
        tasks = {cause["name"]: cause for cause in report["causes"] if cause["kind"] == "task"}
        self.assertEqual(report["target"]["comm"], "bench")
        self.assertEqual(list(tasks), ["task3", "kworker/3:1"])
        self.assertEqual(tasks["task3"]["senders"][0]["comm"], "task2")
        self.assertEqual(report["time_ns"], self.report(trace)["time_ns"])
        self.assertIn("nohz_full=3 a=REDACTED ip=REDACTED isolcpus=domain,3",
                      report["machine"]["boot_line"])


if __name__ == "__main__":
    unittest.main()
