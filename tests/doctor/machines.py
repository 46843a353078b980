# SPDX-License-Identifier: GPL-2.0-or-later
"""The saved machines of testdata/machines, as folders."""

import os
from pathlib import Path

MACHINES = Path(__file__).parents[2] / "testdata/machines"
CPU = "sys/devices/system/cpu/"
Changes = dict[str, str | None]


def unpack(name: str, changes: Changes, root: Path) -> None:
    """Changes replace a file's text, or remove everything under a path."""
    files: dict[str, str] = {}
    for line in (MACHINES / f"{name}.txt").read_text().splitlines():
        if not line.startswith("#"):
            path, _, text = line.partition(":")
            files[path] = files.get(path, "") + text + "\n"
    for path, change in changes.items():
        if change is None:
            files = {key: text for key, text in files.items() if not key.startswith(path)}
        else:
            files[path] = change + "\n"
    for path, text in files.items():
        folder = root / os.path.dirname(path)
        folder.mkdir(parents=True, exist_ok=True)
        if not path.endswith("/"):
            (root / path).write_bytes(os.fsencode(text))
