"""A real Prometheus on loopback, which scrapes sidecars or starts from made-up samples."""

import json
import subprocess
import urllib.parse
import urllib.request
from contextlib import ExitStack, contextmanager, suppress

import pytest

from tests.support.forward import wait_until
from tests.support.programs import free_port, need

DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Prometheus:
    def __init__(self, url):
        self.url = url

    def value(self, query):
        """The sum of an instant query's results; None if there are none."""
        with (
            suppress(OSError),
            DIRECT.open(f"{self.url}/api/v1/query?{urllib.parse.urlencode({'query': query})}") as reply,
        ):
            results = json.load(reply)["data"]["result"]
            return sum(float(one["value"][1]) for one in results) if results else None
        return None

    def wait_for(self, query, value):
        wait_until(
            lambda: self.value(query) == value, 60, lambda: f"{query} is {self.value(query)}, not {value}"
        )


def openmetrics(series):
    """`series` maps a name with its labels to (time, value) pairs."""
    lines = [f"{name} {value} {time}" for name in sorted(series) for time, value in series[name]]
    return "\n".join([*lines, "# EOF\n"])


@contextmanager
def running_prometheus(folder, targets=(), series=None, flags=()):
    folder.mkdir(parents=True, exist_ok=True)
    job = {"job_name": "linestamp", "scrape_interval": "1s", "static_configs": [{"targets": list(targets)}]}
    (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
    if series:
        (folder / "samples").write_text(openmetrics(series))
        backfill = [
            need("promtool"),
            "tsdb",
            "create-blocks-from",
            "openmetrics",
            "--max-block-duration=400h",
        ]
        subprocess.run([*backfill, "samples", "data"], cwd=folder, check=True, capture_output=True)
    address = f"127.0.0.1:{free_port()}"
    options = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", f"--web.listen-address={address}"]
    with (folder / "log").open("w") as log:
        server = subprocess.Popen([need("prometheus"), *options, *flags], cwd=folder, stdout=log, stderr=log)
    try:
        prometheus = Prometheus(f"http://{address}")
        prometheus.wait_for("vector(1)", 1)
        if targets:
            prometheus.wait_for("up", len(targets))
        yield prometheus
    finally:
        server.kill()
        server.wait()


@pytest.fixture
def start_prometheus(tmp_path):
    """`start_prometheus(targets=[sidecar.metrics_address])`, once each target has been scraped."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(running_prometheus(tmp_path / "prometheus", **options))
