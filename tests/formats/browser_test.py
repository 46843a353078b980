#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""browser_test.py TRACEGAP: uses the HTML page in headless Chromium, with real clicks and keys."""
import importlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from harness import HOSTILE_NAMES, ROOT, TESTDATA, TRACEGAP, Cpu, hostile_trace, main, output, skip

try:
    # Selenium is only partly typed.
    webdriver: Any = importlib.import_module("selenium.webdriver")
except ImportError:
    skip("needs python3-selenium")
ActionChains, Keys = webdriver.ActionChains, webdriver.Keys

FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage
    --window-size=1200,1400""".split()

# The columns of the first lane in which the given color of the style sheet is painted.
COLUMNS = """
const canvas = document.querySelector("canvas"), pen = canvas.getContext("2d");
pen.fillStyle = getComputedStyle(document.body).getPropertyValue(arguments[0]);
const wanted = pen.fillStyle.match(/\\w\\w/g).map((hex) => parseInt(hex, 16));
const { data } = pen.getImageData(0, 0, canvas.width, canvas.height), found = new Set();
for (let i = 0; i < data.length; i += 4)
    if (wanted.every((value, channel) => data[i + channel] === value) && data[i + 3] > 200)
        found.add(i / 4 % canvas.width);
return [...found].sort((a, b) => a - b);
"""

# For each arrow, the threads in whose lanes it starts and ends.
ARROWS = """
const top = document.querySelector(".lanes svg").getBoundingClientRect().top;
const thread = (y) => [...document.querySelectorAll(".lane")].find(
    (lane) => lane.getBoundingClientRect().bottom > top + Number(y)).textContent.split(" ")[0];
return [...document.querySelectorAll(".lanes path")].map(
    (path) => path.getAttribute("d").match(/^M\\S+ ([\\d.]+).*V([\\d.]+)/).slice(1).map(thread));
"""

# With every fold open: the text of whatever is wider than the room that it has.
CLIPPED = """
document.querySelectorAll("details").forEach((fold) => { fold.open = true; });
return [...document.querySelectorAll("html, section, .table, .tree, pre")]
    .filter((node) => node.scrollWidth > node.clientWidth)
    .map((node) => node.textContent.slice(0, 80));
"""


class Browser(unittest.TestCase):
    browser: Any
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder, ignore_errors=True)
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
        cls.browser = webdriver.Chrome(service=service, options=options)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self) -> None:
        """A script's error or a blocked load would be in the log."""
        self.assertEqual([entry for entry in self.browser.get_log("browser")
                          if entry["level"] == "SEVERE"], [])

    def visit(self, *words: object, trace: str = "") -> None:
        path = self.folder / f"{self.id()}.html"
        output("report", "--format=html", "-o", path, *words, trace=trace)
        self.assertLess(path.stat().st_size, 2_000_000)
        self.browser.get(path.as_uri())

    def find(self, selector: str) -> Any:
        return self.browser.find_element("css selector", selector)

    def texts(self, selector: str) -> list[str]:
        return list(self.browser.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)",
            selector))

    def columns(self, color: str) -> list[int]:
        self.browser.execute_async_script(
            "requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")
        return list(self.browser.execute_script(COLUMNS, color))

    def click_column(self, column: int) -> None:
        canvas = self.find("canvas")
        ActionChains(self.browser, duration=0).move_to_element_with_offset(
            canvas, column - canvas.size["width"] // 2, 50).click().perform()

    def press(self, label: str, within: str = "") -> None:
        self.browser.find_element("xpath", f"{within}//button[starts-with(., '{label}')]").click()

    def color_of(self, cause: str) -> str:
        legend = self.browser.find_element("xpath", f"//button[. = '{cause}']/i")
        return str(re.findall(r"--[\w-]+", legend.get_attribute("style"))[0])

    def copied(self, label: str, within: str = "") -> str:
        self.browser.execute_script(
            "navigator.clipboard.writeText = async (text) => { window.copied = text; }")
        self.press(label, within)
        return str(self.browser.execute_script("return window.copied"))

    def shrink_to_a_phone(self) -> None:
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": False})
        self.addCleanup(self.browser.execute_cdp_cmd, "Emulation.clearDeviceMetricsOverride", {})


class Recorded(Browser):
    def test_a_page_straight_from_record(self) -> None:
        guest = self.folder / "guest"
        done = subprocess.run([ROOT / "tests/guest/run", Path(TRACEGAP).parent, "6.12", "page/*"],
                              env=os.environ | {"GUEST_DIR": str(guest)}, check=False)
        if done.returncode == 77:
            skip("no guest can be booted")
        self.assertEqual(done.returncode, 0)
        self.browser.get((guest / "keep/recorded.html").as_uri())
        self.assertLessEqual({"subject", "sibling"},
                             {title.split()[0] for title in self.texts(".lane p")})
        self.press("IPI flush_tlb_func", "//*[@class = 'legend']")
        self.assertRegex(self.texts(".details")[0], "^IPI flush_tlb_func.*Sender.*sibling.*Cure")
        self.assertIn("flush_tlb_func", self.texts(".tree td"))
        self.assertIn("tracegap record", "".join(self.texts(".fold dd")))
        self.shrink_to_a_phone()
        self.assertEqual(self.browser.execute_script(CLIPPED), [])


class Page(Browser):
    def test_the_thread_that_suffered_has_the_first_lane_and_its_lead_is_selected(self) -> None:
        self.visit(TESTDATA / "team/6.12-pollers-3.txt.xz")
        self.assertEqual([title.split()[0] for title in self.texts(".lane p")],
                         ["poll-3", "hog", "control", "poll-2"])
        self.assertRegex(self.find(".details").text, r"(?s)^task hog.*60.01 ms.*poll-3")
        self.assertEqual(self.color_of("task hog"), "--cause-0")
        self.assertAlmostEqual(len(self.columns("--cause-0")) / self.find("canvas").size["width"],
                               180 / 1330, delta=0.01)

    def test_start_up_is_not_selected_over_the_lead(self) -> None:
        self.visit(TESTDATA / "dat/shootdown.dat.xz")
        self.assertEqual(self.texts(".details h3"), ["IPI flush_tlb_func"])

    def test_arrows_follow_a_chain_of_wakers(self) -> None:
        self.visit(TESTDATA / "team/6.12-chain-3.txt.xz")
        self.assertRegex(self.find(".details").text, r"(?s)^wait for a futex.*Woken by\sholder")
        self.press("To selection")
        self.assertEqual(sorted(self.browser.execute_script(ARROWS)),
                         [["feeder", "holder"], ["holder", "loop"]])

    def test_the_worst_wakeup_shows_its_parts(self) -> None:
        self.visit(TESTDATA / "team/6.12-outrank-3.txt.xz")
        self.assertEqual(self.texts(".details h3"), ["late wake-up: task hog"])
        self.assertEqual(self.texts(".parts tr")[:2],
                         ["30.26 mstask hog", "156.148 uslate timer on an idle CPU"])
        self.assertRegex(self.color_of("late timer on an idle CPU"), "^--cause-")

    def test_the_bars_of_the_histogram_are_to_scale(self) -> None:
        self.visit(TESTDATA / "field/rt-irqs-off.dat.xz")
        counts = [int(count) for count in self.texts(".bars td:nth-child(2)")]
        bars = self.browser.find_elements("css selector", ".bars i")
        widths = [bar.size["width"] for bar in bars]
        self.assertEqual((sum(counts), len(widths)), (148, len(counts)))
        for count, width in zip(counts, widths):
            self.assertAlmostEqual(width / max(widths), count / max(counts), delta=0.01)

    def test_only_a_significant_loss_is_red(self) -> None:
        for path, is_red in ("captures/6.12-both-quiet.txt", False), ("runs/ci-noisy.dat.xz", True):
            self.visit(TESTDATA / path)
            color = self.find(".verdict").value_of_css_property("border-left-color")
            red, green = map(int, re.findall(r"\d+", color)[:2])
            self.assertEqual(red > green, is_red)

    def test_a_tick_does_not_cover_the_task_that_it_let_in(self) -> None:
        self.visit(TESTDATA / "runs/ci-noisy.dat.xz")
        task, tick = (len(self.columns(self.color_of(name)))
                      for name in ("task sloop", "scheduler tick"))
        self.assertAlmostEqual(task / self.find("canvas").size["width"], 332 / 767, delta=0.03)
        self.assertLess(tick, task)

    def test_an_interrupt_does_not_cover_the_stall_that_it_began(self) -> None:
        self.visit(TESTDATA / "captures/6.1-events-rtthrottle.txt")
        self.press("To selection")
        self.find("canvas").send_keys(Keys.ESCAPE)
        stall, ipi = (self.columns(self.color_of(name)) for name in ("throttled", "IPI reschedule"))
        self.assertAlmostEqual(len(stall), self.find("canvas").size["width"] / 3, delta=5)
        self.assertLess(len(ipi), 12)
        self.click_column(stall[len(stall) // 2])
        self.assertEqual(self.texts(".details h3"), ["throttled"])

    def test_the_legend_and_the_table_choose_a_cause(self) -> None:
        self.visit(TESTDATA / "captures/6.1-events-rtthrottle.txt")
        stall = self.color_of("throttled")
        for within in "//*[@class = 'legend']", "//td":
            self.press("IPI reschedule", within)
            self.assertRegex(self.find(".details").text, r"(?s)^IPI reschedule.*732 us")
            self.assertEqual(self.columns(stall), [])
            self.press("throttled", within)
            self.assertRegex(self.find(".details").text, r"(?s)^throttled.*54.668 ms")
            self.assertEqual(self.texts("[aria-pressed=true]"), ["throttled"])

    def test_a_link_restores_the_selection(self) -> None:
        self.visit(TESTDATA / "captures/6.1-events-rtthrottle.txt")
        self.press("IPI reschedule")
        self.press("To selection")
        before = self.texts(".details, .range, [aria-pressed=true]")
        link = self.copied("Copy link")
        self.browser.get("about:blank")
        self.browser.get(link)
        self.assertEqual(self.texts(".details, .range, [aria-pressed=true]"), before)

    def test_a_button_copies_the_cure(self) -> None:
        cpu = Cpu()
        self.visit("-", trace=cpu.start() + cpu.preemption(10, 900, "hog", 77) + cpu.end(9000))
        for within in "//*[@class = 'details']", "//td":
            self.assertEqual(self.copied("Copy", within), "taskset -pc 0 77")

    def test_the_reason_for_no_call_tree_is_true(self) -> None:
        self.visit(TESTDATA / "dat/shootdown.dat.xz")
        self.press("task ")
        self.assertIn("No call tree: the thread was off the CPU", self.find(".details").text)
        self.visit(TESTDATA / "captures/6.12-events-competitor.txt")
        self.assertIn("No call tree: the function tracer was off", self.find(".details").text)

    def test_every_row_can_be_reached_and_own_calls_stand_apart(self) -> None:
        cpu = Cpu()
        call = cpu.visit(5, 1, cpu.line(5, "sys_enter: NR 110 (0, 0, 0, 0, 0, 0)") +
                         cpu.line(6, "sys_exit: NR 110 = 0"))
        irqs = "".join(cpu.irq(100 * i, i, f"dev{i}") for i in range(1, 58))
        self.visit("-", trace=cpu.start() + call + irqs + cpu.end(9000))
        rows = self.browser.find_elements("css selector", "tr[data-cause]")
        self.assertRegex(self.texts(".group + tr")[0], "syscall")
        self.assertFalse(rows[56].is_displayed())
        self.press("Show all 58 rows")
        self.assertTrue(rows[56].is_displayed())

    def test_nothing_is_clipped_on_a_phone(self) -> None:
        self.shrink_to_a_phone()
        for path in ("captures/6.12-both-shootdown.txt", "recording-v1.dat",
                     "team/6.12-chain-3.txt.xz", "field/rt-irqs-off.dat.xz"):
            self.visit(TESTDATA / path)
            self.assertEqual(self.browser.execute_script(CLIPPED), [])

    def test_a_visit_without_a_name_is_unexplained(self) -> None:
        self.visit(TESTDATA / "threads/old-markers.txt")
        self.assertEqual(self.texts(".legend button"), ["unexplained"])

    def test_an_empty_chart_gives_way_to_a_note(self) -> None:
        self.visit(TESTDATA / "threads/quoted-events.txt")
        self.assertIn("No timeline", self.find("main > .note").text)
        self.assertEqual(self.texts("canvas"), [])

    def test_two_microseconds_show_in_ten_crowded_seconds(self) -> None:
        cpu = Cpu()
        flood = "".join(cpu.irq(200 * i, 5, "eth0") for i in range(1, 20_000))
        self.visit("-", trace=cpu.start() + flood + cpu.irq(7_500_000, 2, "rare") + cpu.end(10**7))
        self.assertRegex(self.find("#merged").text, r"\d+ interruptions and \d+ other slices")
        columns = self.columns("--cause-1")
        self.assertAlmostEqual(columns[0], 0.75 * self.find("canvas").size["width"], delta=2)
        self.assertGreater(len(self.columns("--cause-0")), 0.39 * columns[0] / 0.75)
        self.click_column(columns[0])
        self.assertRegex(self.find(".details").text, r"(?s)^IRQ rare.*2 us, at 107\.500000")

    def test_a_click_shows_cause_sender_cure_and_calls(self) -> None:
        self.visit(TESTDATA / "recording-v1.dat")
        self.find("canvas").send_keys(Keys.ESCAPE)
        self.assertEqual(self.texts(".details"), [""])
        self.click_column(self.columns(self.color_of("IPI flush_tlb_func"))[-1])
        self.assertRegex(self.texts(".details")[0], "^IPI flush_tlb_func.*Sender.*sibling.*Cure")
        self.assertIn("flush_tlb_func", self.texts(".tree td"))

    def test_keys_and_dragging(self) -> None:
        self.visit("-", trace=hostile_trace("bench"))
        canvas, span = self.find("canvas"), self.find(".range")
        canvas.send_keys(Keys.ESCAPE, "+")
        self.assertEqual(span.text, "50 ms from 100.025000")
        canvas.send_keys(Keys.SHIFT, Keys.ARROW_RIGHT)
        self.assertEqual(span.text, "50 ms from 100.037500")
        ActionChains(self.browser, duration=0).drag_and_drop_by_offset(canvas, -400, 0).perform()
        self.assertEqual(span.text, "50 ms from 100.050000")
        canvas.send_keys("0", Keys.ARROW_RIGHT, Keys.ARROW_RIGHT, Keys.ARROW_LEFT, Keys.ENTER)
        self.assertEqual(self.texts(".details h3"), ["task <script>"])
        self.assertEqual(span.text, "30 us from 100.000990")
        self.find("table:has(.moment) td button").click()
        self.assertEqual(span.text, "84 us from 100.018972")

    def test_tables_sort_by_value(self) -> None:
        cpu = Cpu()
        self.visit("-", trace=cpu.start() + cpu.irq(10, 90, "b") + cpu.irq(200, 2000, "c") +
                   cpu.irq(3000, 100, "a") + cpu.end(9000))
        for column, order in (2, "cab"), (2, "bac"), (3, "abc"):
            self.find(f"table:has(.moment) th:nth-child({column}) button").send_keys(Keys.ENTER)
            self.assertEqual(self.texts("table:has(.moment) td:last-child"),
                             [f"IRQ {name}" for name in order])

    def test_names_stay_text(self) -> None:
        self.visit("-", trace=hostile_trace("</title><b>"))
        self.assertIn("</title><b>", self.browser.title)
        self.assertEqual((len(self.texts("script")), self.texts("b")), (2, []))
        self.find("canvas").send_keys(Keys.ESCAPE)
        cells = self.texts("table:has(.moment) td:last-child")
        for shown in HOSTILE_NAMES.values():
            ActionChains(self.browser).send_keys(Keys.ARROW_RIGHT).perform()
            self.assertEqual(self.texts(".details h3"), [f"task {shown}"])
            self.assertIn(f"task {shown}", cells)

    def test_dark_follows_the_system(self) -> None:
        self.visit(TESTDATA / "captures/6.12-both-shootdown.txt")
        for scheme in "dark", "light":
            self.browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {
                "features": [{"name": "prefers-color-scheme", "value": scheme}]})
            self.browser.refresh()
            red = re.findall(r"\d+", self.find("body").value_of_css_property("background-color"))[0]
            self.assertEqual(int(red) < 128, scheme == "dark")
            self.assertTrue(self.columns("--user"))

    def test_the_verdict_needs_no_script(self) -> None:
        switch = "Emulation.setScriptExecutionDisabled"
        self.browser.execute_cdp_cmd(switch, {"value": True})
        self.addCleanup(self.browser.execute_cdp_cmd, switch, {"value": False})
        path = TESTDATA / "captures/6.12-both-shootdown.txt"
        self.visit(path)
        verdict = json.loads(output("report", "--format=json", path))["verdict"]["text"]
        self.assertEqual(self.find(".verdict").text, verdict)
        self.assertIn("flush_tlb_func", self.find("section").text)
        self.assertTrue(self.find(".histogram").is_displayed())
        self.assertEqual(self.texts("canvas"), [])

    def test_many_cpus_and_causes_fit_one_page(self) -> None:
        trace = "".join(
            cpu.start() + "".join(cpu.irq(10**9 * i, 10**8 + i, f"{'<' * 40}{cpu.number}.{i}")
                                  for i in range(1, 40)) + cpu.end(10**11)
            for cpu in (Cpu(number, "<" * 15) for number in range(300)))
        self.visit("--all", "-", trace=trace)
        notes = "".join(self.texts("main > .note"))
        for what, selector in ("verdicts", ".verdict"), ("lanes", "canvas"):
            self.assertGreaterEqual(shown := len(self.texts(selector)), 200)
            self.assertIn(f"{what} of {300 - shown} more CPUs", notes)

    def test_ticks_get_no_timeline(self) -> None:
        self.visit(TESTDATA / "captures/6.12-events-tscclock.txt")
        self.assertIn("--clock-hz", self.find("main > .note").text)
        self.assertEqual(self.texts("canvas"), [])


if __name__ == "__main__":
    if not shutil.which("chromium") or not shutil.which("chromedriver"):
        skip("needs chromium and chromedriver on PATH")
    main()
