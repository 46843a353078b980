# SPDX-License-Identifier: GPL-2.0-or-later
"""check.py CONSOLE: judges what tests/pmu/init printed."""
import json
import sys
from pathlib import Path
from typing import Any

console = Path(sys.argv[1]).read_text(errors="replace")
lines = console.splitlines()
print(*(line for line in lines if not line.startswith("@")), sep="\n")
docs = {line.split()[0][1:]: json.loads(line.split(maxsplit=1)[1])
        for line in lines if line.startswith("@")}


def event(label: str, name: str) -> Any:
    return next(e for e in docs[label]["counters"]["events"] if e["name"] == name)


def notes(label: str) -> str:
    return " ".join(docs[label]["counters"]["notes"])


def user_instructions(label: str) -> int:
    return int(event(label, "instructions")["user"])


comparison = docs["compare"]
extra = user_instructions("long") - user_instructions("short")
# With -icount shift=1 an instruction takes 2 ns, and the PMU's clock runs at 1 GHz.
checks = {
    f"the longer loop retires 40000000 more: {extra}": abs(extra - 40_000_000) < 2000,
    "the kernel is counted apart": event("long", "instructions")["kernel"] > 0,
    "children are counted": user_instructions("children") > 80_000_000,
    "the frequency is 1 GHz": abs(docs["long"]["counters"]["frequency_ghz"] - 1) < 0.01,
    "IPC is 0.5": abs(docs["long"]["counters"]["ipc"] - 0.5) < 0.01,
    "arm64 gets no correction": docs["long"]["counters"]["corrected_instructions"] is None,
    "the trace has the interrupts of /proc/interrupts":
        0 <= docs["long"]["transitions"]["proc_interrupts"]
        - docs["long"]["transitions"]["cpu_interrupts"] <= 8,
    "a raw event counts":
        abs(event("named", "r11")["total"] / event("named", "cycles")["total"] - 1) < 0.01,
    "an event that the PMU lacks is named": "branch-misses was not counted" in notes("named"),
    "events without room are named": "no room" in notes("crowded"),
    "the others are whole": all(e["coverage"] == 1 for e in docs["crowded"]["counters"]["events"]),
    "nothing is multiplexed":
        all("perf_mux" not in str(c["name"]) for c in docs["crowded"]["causes"]),
    "compare blames instructions": comparison["verdict"]["code"] == "instructions"
        and comparison["ledger_ns"]["instructions"] > 0.95 * comparison["excess_ns"],
    "every run of a series is counted":
        all(len(c["values"]) == 3 and min(c["values"]) > 20_000_000
            for c in docs["series"]["correlations"] if c["name"] == "instructions")
        and docs["series"]["comparison"]["ledger_ns"]["cpi"] is not None,
}
for claim, holds in checks.items():
    print("ok  " if holds else "FAIL", claim)
sys.exit(not all(checks.values()))
