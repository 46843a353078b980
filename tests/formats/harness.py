# SPDX-License-Identifier: GPL-2.0-or-later
"""What the tests of the formats share: the binary, made-up traces, and a way to skip."""
import subprocess
import sys
import unittest
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

ROOT = Path(__file__).resolve().parents[2]
TESTDATA = ROOT / "testdata"
TRACEGAP = str(Path(sys.argv[1]).resolve())

# Each name as a trace holds it (a surrogate stands for a raw byte), and as a reader should see it.
HOSTILE_NAMES = {name: name for name in (
    "<script>", "</script><b>", "<!--<script>", "a|b", "a\\|b", "a `id`", "a ``` b", "@octocat",
    "#12", "www.evil.test", "[a](b)", "*a* _b_ ~~c~~", "a&lt;\"'", "- a", "1. a", "gr\u00f6\u00dfe",
)} | {"a\x1b[31m": "a\\x1b[31m", "a\udcffb": "a\\xffb", "a\u202eb": "a\\xe2\\x80\\xaeb"}


def skip(reason: str) -> NoReturn:
    print("skipped:", reason)
    sys.exit(77)


def main() -> None:
    unittest.main(argv=sys.argv[:1] + sys.argv[2:], verbosity=2)


def run(*words: object, trace: str = "") -> "subprocess.CompletedProcess[bytes]":
    return subprocess.run([TRACEGAP, *map(str, words)], capture_output=True, timeout=250,
                          input=trace.encode(errors="surrogateescape"))


def output(*words: object, trace: str = "") -> str:
    """Fails unless the command succeeds and prints valid UTF-8."""
    done = run(*words, trace=trace)
    assert done.returncode == 0, (words, done.stderr)
    return done.stdout.decode()


class Cpu:
    """Writes the ftrace lines of one CPU. Times are microseconds."""

    def __init__(self, number: int = 3, comm: str = "bench") -> None:
        self.number, self.comm, self.pid = number, comm, 100 + number

    def line(self, time: int, event: str, task: str = "") -> str:
        return (f"{task or f'{self.comm}-{self.pid}':>20} [{self.number:03}] d.... "
                f"{100 + time // 10**6}.{time % 10**6:06}: {event}\n")

    def start(self) -> str:
        return "# tracer: nop\n" + self.line(0, "user_enter: ")

    def end(self, time: int) -> str:
        return self.line(time, "user_exit: ")

    def visit(self, time: int, length: int, inside: str) -> str:
        return self.end(time) + inside + self.line(time + length, "user_enter: ")

    def irq(self, time: int, length: int, name: str) -> str:
        return self.visit(time, length,
                          self.line(time, f"irq_handler_entry: irq=9 name={name}") +
                          self.line(time + length, "irq_handler_exit: irq=9 ret=handled"))

    def preemption(self, time: int, length: int, comm: str, pid: int) -> str:
        switch = ("sched_switch: prev_comm={} prev_pid={} prev_prio=120 prev_state={} ==> "
                  "next_comm={} next_pid={} next_prio=120").format
        return self.visit(time, length,
                          self.line(time, switch(self.comm, self.pid, "R", comm, pid)) +
                          self.line(time + length, switch(comm, pid, "S", self.comm, self.pid),
                                    f"{comm}-{pid}"))


def hostile_trace(target: str) -> str:
    """The target is preempted once by a task of each hostile name."""
    cpu = Cpu(comm=target)
    visits = (cpu.preemption(1000 * (i + 1), 10 + i, name, 200 + i)
              for i, name in enumerate(HOSTILE_NAMES))
    return cpu.start() + "".join(visits) + cpu.end(100_000)


def captures() -> Iterator[Path]:
    yield from sorted((TESTDATA / "captures").iterdir())
    yield from sorted((TESTDATA / "threads").iterdir())
    yield from sorted((TESTDATA / "team").glob("*.xz"))
    yield TESTDATA / "recording-v1.dat"
