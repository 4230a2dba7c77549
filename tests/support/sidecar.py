"""A real `linestamp serve` process."""

import os
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

from linestamp.status import read_status
from tests.support.archives import archived_lines
from tests.support.forward import Sender, wait_until
from tests.support.programs import LINESTAMP

OFFLOAD_COLD = '[[rule]]\npattern = "*"\naction = "offload"\nwhere = \'includes(text, "cold")\'\n'
NO_PROXY = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def flags(settings):
    for key, value in settings.items():
        flag = "--" + key.replace("_", "-")
        for one in value if isinstance(value, list) else [value]:
            if one is not None:
                yield from [flag] if one is True else [flag, str(one)]


class Sidecar:
    """Keyword arguments are settings. Ports are picked by the system, and kept across restarts."""

    def __init__(self, folder, env=None, **settings):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        defaults = {
            "state": self.folder / "state",
            "listen": "forward://127.0.0.1:0",
            "metrics": "127.0.0.1:0",
        }
        self.settings = defaults | settings
        self.state = Path(self.settings["state"])
        self.env = os.environ | {"AWS_EC2_METADATA_DISABLED": "true"} | (env or {})
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def launch(self):
        with (self.folder / "stdout").open("ab") as out, (self.folder / "stderr").open("ab") as err:
            self.launched = time.time()
            command = [LINESTAMP, "serve", *flags(self.settings)]
            self.process = subprocess.Popen(command, stdout=out, stderr=err, env=self.env, cwd=self.folder)

    def start(self):
        self.launch()
        status = wait_until(self.own_status, 60)
        self.urls = self.settings["listen"] = status.listen
        self.url = self.urls[0]
        self.metrics_address = self.settings["metrics"] = status.metrics or "none"
        return self

    def own_status(self):
        assert self.process.poll() is None, self.log()
        status = read_status(self.state)
        return status if status and status.started >= self.launched else None

    def stop(self):
        """SIGTERM. Returns the exit code."""
        self.process.terminate()
        return self.process.wait(60)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def log(self):
        return (self.folder / "stderr").read_text()

    def stdout(self):
        return (self.folder / "stdout").read_bytes()

    def archived_lines(self):
        archive = self.settings.get("archive", self.state / "archive")
        return [line["record"].get("log") for line in archived_lines(archive)]

    def sender(self, **options):
        return Sender(self.url, **options)

    def send(self, records, **options):
        """One frame on a new connection. Whether it was acked."""
        with self.sender() as sender:
            return sender.send(records, **options)

    def get(self, path):
        with NO_PROXY.open(f"http://{self.metrics_address}{path}", timeout=30) as response:
            return response.read().decode()

    def samples(self, name):
        families = text_string_to_metric_families(self.get("/metrics"))
        return [sample for family in families for sample in family.samples if sample.name == name]

    def metric(self, name, **labels):
        """The sum of the samples that have these labels."""
        return sum(one.value for one in self.samples(name) if labels.items() <= one.labels.items())

    def errors(self, kind):
        return self.metric("linestamp_errors_total", kind=kind)


@pytest.fixture
def start_sidecar(tmp_path):
    """`start_sidecar(forward=next_hop.url, rules_text='...', any_setting=...)`."""
    started = []

    def start(rules_text=None, **settings):
        folder = tmp_path / f"sidecar{len(started)}"
        if rules_text is not None:
            folder.mkdir()
            settings["rules"] = folder / "rules.toml"
            settings["rules"].write_text(rules_text)
        started.append(Sidecar(folder, **settings))
        return started[-1].start()

    yield start
    for sidecar in started:
        sidecar.kill()
        assert "Traceback" not in sidecar.log(), sidecar.log()
