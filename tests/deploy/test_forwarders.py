"""The shipped forwarder configs, run with only their folders and ports changed."""

import json
import socket
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.support.forward import wait_until
from tests.support.programs import free_port, need

PLUGINS = Path(__file__).parents[2] / "forwarder_plugins"
LINES = [f"order {number} shipped" for number in range(500)]


@contextmanager
def running(program, config, folder, ports):
    text = (PLUGINS / config).read_text().replace("/var/", f"{folder}/var/")
    for shipped, port in ports.items():
        text = text.replace(str(shipped), str(port))
    for name in ("log/app", "lib/fluent-bit"):
        (folder / "var" / name).mkdir(parents=True, exist_ok=True)
    (folder / "var/log/app/shop.log").write_text("".join(line + "\n" for line in LINES))
    local = folder / Path(config).name
    local.write_text(text)
    arguments = ["--no-supervisor"] if program == "fluentd" else []
    process = subprocess.Popen([need(program), "-c", local, *arguments])
    try:
        yield
    finally:
        process.kill()
        process.wait()


def port_of(sidecar):
    return sidecar.url.rpartition(":")[2]


def written(folder):
    def lines():
        found = [
            line for path in (folder / "var/log/stamped").glob("*") for line in path.open() if "}" in line
        ]
        return found if len(found) >= len(LINES) else None

    return [json.JSONDecoder().raw_decode(line, line.index("{"))[0] for line in wait_until(lines)]


def assert_stamped(records):
    assert sorted(record["log"] for record in records) == sorted(LINES)
    assert len({record["pattern_hash"] for record in records}) == 1


@pytest.mark.parametrize("syntax", ["yaml", "conf"])
def test_fluent_bit_loop(syntax, tmp_path, start_sidecar):
    back = free_port()
    sidecar = start_sidecar(forward=f"forward://127.0.0.1:{back}", forward_metadata=True)
    with running("fluent-bit", f"fluent-bit/loop.{syntax}", tmp_path, {24224: port_of(sidecar), 24225: back}):
        assert_stamped(written(tmp_path))


@pytest.mark.parametrize(
    "config",
    ["fluent-bit/aggregator.yaml", "fluent-bit/aggregator.conf", "kubernetes/app-pod/fluent-bit.yaml"],
)
def test_fluent_bit_to_an_aggregator(config, tmp_path, start_sidecar, next_hop):
    with running("fluent-bit", config, tmp_path, {24224: port_of(start_sidecar(forward=next_hop.url))}):
        assert_stamped(next_hop.wait_for(len(LINES)))


@pytest.mark.parametrize("syntax", ["yaml", "conf"])
def test_fluent_bit_reporter(syntax, tmp_path, start_sidecar):
    sidecar = start_sidecar(forward="none")
    with running("fluent-bit", f"fluent-bit/reporter.{syntax}", tmp_path, {24224: port_of(sidecar)}):
        assert written(tmp_path) == [{"log": line} for line in LINES]
        wait_until(lambda: sidecar.metric("linestamp_pattern_events_total") == len(LINES))


def test_fluent_bit_accepts_the_daemonsets_config():
    config = PLUGINS / "kubernetes/daemonset/fluent-bit.yaml"
    subprocess.run([need("fluent-bit"), "--dry-run", "-c", config], check=True)


def test_fluentd_sends(tmp_path, start_sidecar, next_hop):
    with running(
        "fluentd", "fluentd/sender.conf", tmp_path, {24224: port_of(start_sidecar(forward=next_hop.url))}
    ):
        # Fluentd's tail sends its lines as bin.
        assert_stamped([one | {"log": one["message"].decode()} for one in next_hop.wait_for(len(LINES))])


def test_fluentd_receives(tmp_path, start_sidecar):
    port = free_port()

    def listening():
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    with running("fluentd", "fluentd/receiver.conf", tmp_path, {24225: port}):
        wait_until(listening)
        assert start_sidecar(forward=f"forward://127.0.0.1:{port}").send(LINES)
        assert_stamped(written(tmp_path))
