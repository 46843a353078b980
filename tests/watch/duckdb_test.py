#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""The queries of fleet/, on a guest's real lines that are dealt out to made-up hosts."""

import json
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent.parent
HOG, FUTEX, MARK = map(json.loads, (ROOT / "testdata/watch/lines.jsonl").read_text().splitlines())
HOSTS = {
    "a": [HOG] * 2 + [MARK],
    "b": [HOG] * 3,
    "c": [HOG] * 2 + [FUTEX] * 4,
    "d.example": [HOG] * 9 + [{**HOG, "duration_ns": 900000000, "file": "/worst.dat"}],
    "quiet": [],
}


def ask(query: str) -> Any:
    with tempfile.TemporaryDirectory() as folder:
        for host, lines in HOSTS.items():
            Path(folder, host + ".jsonl").write_text(
                "".join(json.dumps({**line, "host": host}) + "\n" for line in lines))
        return json.loads(subprocess.check_output(
            ["duckdb", "-bail", "-json"], input=(ROOT / "fleet" / query).read_bytes(), cwd=folder))


class DuckDBTest(unittest.TestCase):
    def test_top_causes(self) -> None:
        rows = ask("top-causes.sql")
        self.assertEqual([(row["name"], row["incidents"], row["hosts"]) for row in rows],
                         [("hog", 17, 4), ("futex", 4, 1), ("idle", 1, 1)])
        self.assertAlmostEqual(rows[0]["total_ms"], 17 * HOG["lead"]["total_ns"] / 1e6, 2)
        self.assertEqual(rows[0]["worst_ms"], 900)
        self.assertEqual(rows[0]["worst_file"], "d.example:/worst.dat")

    def test_hosts_that_differ(self) -> None:
        self.assertEqual([(row["host"], row["name"], row["incidents"], row["usual"])
                          for row in ask("hosts-that-differ.sql")],
                         [("d.example", "hog", 10, 2), ("c", "futex", 4, 0)])


unittest.main()
