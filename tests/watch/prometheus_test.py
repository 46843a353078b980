#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-or-later
"""prometheus_test.py REPLAY: the real node_exporter and Prometheus, on loopback ports."""

import json
import socket
import subprocess
import sys
import tempfile
import time
import unittest
import urllib.parse
import urllib.request
from pathlib import Path
from typing import Any

REPLAY = sys.argv.pop(1)
HERE = Path(__file__).resolve().parent
FLEET = HERE.parent.parent / "fleet"
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_address() -> str:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


class PrometheusTest(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.metrics = self.folder / "tracegap.prom"
        self.server = ""

    def replay(self, events: int) -> None:
        subprocess.run([REPLAY, str(events), self.metrics], check=True, stdout=subprocess.DEVNULL)

    def start(self, *command: str) -> str:
        address = free_address()
        process = self.enterContext(
            subprocess.Popen([*command, f"--web.listen-address={address}", "--log.level=error"]))
        self.addCleanup(process.terminate)
        return address

    def await_series(self, query: str) -> Any:
        """The result of a query, as soon as it has one."""
        url = f"http://{self.server}/api/v1/query?" + urllib.parse.urlencode({"query": query})
        deadline = time.monotonic() + 60
        answer: object = None
        while time.monotonic() < deadline:
            try:
                with DIRECT.open(url) as response:
                    if answer := json.load(response)["data"]["result"]:
                        return answer
            except OSError as error:  # It has yet to listen, or to be ready.
                answer = error
            time.sleep(0.2)
        self.fail(f"{query}: {answer}")

    def value(self, query: str) -> float:
        return float(self.await_series(query)[0]["value"][1])

    def test_promtool_accepts_the_file(self) -> None:
        self.replay(1000000)
        subprocess.run(["promtool", "check", "metrics"], input=self.metrics.read_bytes(),
                       check=True)

    def test_each_rule_fires_for_its_trouble_alone(self) -> None:
        subprocess.run(["promtool", "check", "rules", FLEET / "alerts.yml"], check=True)
        subprocess.run(["promtool", "test", "rules", HERE / "alerts-test.yml"], check=True)

    def test_an_incident_reaches_the_alert_and_the_dashboard(self) -> None:
        self.replay(4000)
        exporter = self.start("prometheus-node-exporter", "--collector.disable-defaults",
                              "--collector.textfile",
                              f"--collector.textfile.directory={self.folder}")
        config = self.folder / "prometheus.yml"
        config.write_text(json.dumps({
            "global": {"scrape_interval": "200ms", "evaluation_interval": "200ms"},
            "rule_files": [str(FLEET / "alerts.yml")],
            "scrape_configs": [{"job_name": "node", "static_configs": [{"targets": [exporter]}]}],
        }))
        self.server = self.start("prometheus", f"--config.file={config}",
                                 f"--storage.tsdb.path={self.folder / 'data'}")
        self.assertEqual(self.value("tracegap_incidents_total"), 0)
        self.await_series("count_over_time(tracegap_incidents_total[1m]) > 3")
        self.await_series("absent(ALERTS)")

        self.replay(2000000)
        alerts = self.await_series('ALERTS{alertstate="firing"}')
        self.assertEqual([alert["metric"]["alertname"] for alert in alerts], ["TracegapIncident"])
        self.assertEqual(self.value("tracegap_incidents_total"), 2)
        self.assertEqual(self.value("node_textfile_scrape_error"), 0)
        self.assertAlmostEqual(
            self.value('tracegap_cause_seconds_total{cpu="0",kind="task",name="hog"}'), 0.12, 3)
        self.assertEqual(self.value("count(tracegap_cause_seconds_total)"),
                         self.metrics.read_text().count("\ntracegap_cause_seconds_total{"))
        for panel in json.loads((FLEET / "dashboard.json").read_text())["panels"]:
            for target in panel["targets"]:
                query = target["expr"].replace("$instance", ".*").replace("$__rate_interval", "5m")
                self.assertGreaterEqual(self.value(query), 0, query)


unittest.main()
