#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""markdown_test.py TRACEGAP: reads the Markdown as GitHub's own renderer does."""
import shutil
import subprocess
import unittest
from xml.etree.ElementTree import Element, fromstring

from harness import HOSTILE_NAMES, TESTDATA, hostile_trace, main, output, run, skip

OWN_TAGS = set("body h3 h4 blockquote p span table thead tbody tr th td br code pre details "
               "summary ul li strong".split())


def render(*words: object, trace: str = "") -> Element:
    markdown = output(*words, "--format=markdown", trace=trace)
    html = subprocess.run(["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink",
                           "-e", "strikethrough"],
                          input=markdown, capture_output=True, encoding="utf-8", check=True).stdout
    return fromstring(f"<body>{html.replace('<br>', '<br/>')}</body>")


def texts(page: Element, path: str) -> list[str]:
    return ["".join(node.itertext()).strip() for node in page.iterfind(path)]


class Markdown(unittest.TestCase):
    def test_names_stay_text(self) -> None:
        for name, shown in HOSTILE_NAMES.items():
            with self.subTest(name=name):
                page = render("report", "-v", "-", trace=hostile_trace(name))
                self.assertLessEqual({node.tag for node in page.iter()}, OWN_TAGS)
                self.assertTrue(texts(page, "blockquote/p")[0].startswith(f"{shown} (pid 103)"))
                self.assertIn(shown, texts(page, "details/table/tbody/tr/td[5]"))
                for code in page.iter("code"):
                    code.text = ""
                self.assertNotRegex("".join(page.itertext()), "[@#]")

    def test_a_report_has_notes_commands_and_folds(self) -> None:
        page = render("report", "-", trace=hostile_trace("bench"))
        self.assertRegex(texts(page, "table/tbody/tr/td[4]")[3], r"^task ")
        self.assertRegex("\n".join(texts(page, "p")), r"For task .*, cure: .*\nrisk: ")
        self.assertRegex("\n".join(texts(page, "pre/code")), r"(?m)^taskset -pc 0 \d+$")
        self.assertEqual(texts(page, "details/summary")[0], "Evidence")
        self.assertIn("tracegap report -", texts(page, "details/pre/code[@class='language-sh']"))
        self.assertIn("more causes", "".join(texts(page, "p")))

    def test_each_thread_has_a_row(self) -> None:
        for name, threads in ("6.12-pollers-3.txt.xz", ["poll-3", "hog", "control", "poll-2"]), \
                             ("6.12-chain-3.txt.xz", ["loop", "holder", "feeder"]):
            tables = render("report", TESTDATA / "team" / name).iterfind("table")
            table = next(table for table in tables if "thread" in texts(table, "thead/tr/th"))
            self.assertEqual(texts(table, "tbody/tr/td[2]"), threads)

    def test_no_table_is_only_a_header(self) -> None:
        for path in "team/6.12-chain-3.txt.xz", "field/rt-irqs-off.dat.xz":
            rows = [len(table.findall("tbody/tr"))
                    for table in render("report", TESTDATA / path).iter("table")]
            self.assertGreater(min(rows), 0)

    def test_a_command_without_a_timeline_has_markdown_but_no_page(self) -> None:
        files = TESTDATA / "counters/good.txt", TESTDATA / "counters/bad.txt"
        self.assertIn("instructions", texts(render("compare", *files), "table//td"))
        for name in "html", "perfetto":
            done = run("compare", "--format", name, *files)
            self.assertEqual((done.returncode, done.stdout), (2, b""))
            self.assertRegex(done.stderr, b"timeline.*markdown")


if __name__ == "__main__":
    if not shutil.which("cmark-gfm"):
        skip("needs cmark-gfm")
    main()
