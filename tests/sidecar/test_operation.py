import gzip
import signal
import subprocess
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor

import pytest

from linestamp.errors import LinestampError
from linestamp.rules.file import parse_rules
from linestamp.settings import Settings
from linestamp.sidecar.checks import check_rules, check_settings
from linestamp.status import read_status
from tests.support.forward import wait_until
from tests.support.programs import linestamp, need
from tests.support.sidecar import NO_PROXY, OFFLOAD_COLD


def test_probes_and_a_scrape_that_prometheus_accepts(relay):
    sidecar, _ = relay
    assert sidecar.send(["scraped"], tag='odd"\\\ntag')
    assert sidecar.get("/healthz") == sidecar.get("/readyz?verbose") == "ok\n"
    with pytest.raises(urllib.error.HTTPError, match="404"):
        sidecar.get("/other")
    request = urllib.request.Request(
        f"http://{sidecar.metrics_address}/metrics", headers={"Accept-Encoding": "gzip"}
    )
    scrape = gzip.decompress(NO_PROXY.open(request).read())
    assert b'linestamp_spool_bytes{queue="archive"} 0' in scrape
    checked = subprocess.run([need("promtool"), "check", "metrics"], input=scrape, capture_output=True)
    assert checked.returncode == 0, checked.stderr


def test_a_second_sidecar_is_kept_off_the_state_folder_and_the_port(relay, tmp_path):
    sidecar, _ = relay
    assert "locked by another" in linestamp("serve", "--state", sidecar.state, check=False).stderr
    taken = linestamp("serve", "--state", tmp_path, "--listen", sidecar.url, check=False)
    assert (taken.returncode, f"cannot listen on {sidecar.url}" in taken.stderr) == (1, True)


@pytest.mark.parametrize(
    ("flag", "content"), [("--library", None), ("--library", "junk"), ("--rules", "[[rule")]
)
def test_a_bad_file_stops_the_start_and_is_named(tmp_path, flag, content):
    if content:
        (tmp_path / "bad").write_text(content)
    done = linestamp("serve", flag, "bad", "--listen", "forward://127.0.0.1:0", cwd=tmp_path, check=False)
    assert (done.returncode, "bad" in done.stderr) == (1, True)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"container": True}, "set forward"),
        ({"forward": "forward://localhost:24224"}, "routing loop"),
        ({"forward": "forward://127.0.0.1:9", "listen": ("forward://0.0.0.0:9",)}, "routing loop"),
        ({"forward": "lines://127.0.0.1:9"}, "cannot ack"),
        ({"users": ("ann:pw",)}, "without shared_key"),
        ({"tls_client_ca": "ca.pem"}, r"without a \+tls"),
        ({"forward": "forward://127.0.0.1:9", "forward_tls_ca": "ca.pem"}, r"without a forward\+tls"),
        ({"forward": "none"}, "dry_run"),
        ({"forward": "stdout", "container": True}, "set archive"),
        ({"forward": "stdout", "container": True, "archive": ".linestamp/kept"}, "dies with the pod"),
        ({"shared_key": "key", "listen": ("lines://127.0.0.1:9",)}, "no handshake"),
    ],
)
def test_unsafe_settings_are_refused(settings, cause):
    with pytest.raises(LinestampError, match=cause):
        check_settings(Settings(**settings))
        check_rules(Settings(**settings), parse_rules(OFFLOAD_COLD, "rules"))


def test_the_reporter_meters_and_sends_nothing(start_sidecar):
    sidecar = start_sidecar(OFFLOAD_COLD + "dry_run = true", forward="none")
    assert sidecar.send(["cold", "warm"])
    assert sidecar.metric("linestamp_pattern_events_total", outcome="passed") == 2
    assert sidecar.metric("linestamp_rule_events_total", dry_run="true") == 1
    assert (sidecar.stop(), sidecar.stdout(), sidecar.archived_lines()) == (0, b"", [])
    assert not read_status(sidecar.state).running


def swap_config_map(folder, generation, text):
    (folder / generation).mkdir(parents=True)
    (folder / generation / "rules.toml").write_text(text)
    (folder / "..data_tmp").symlink_to(generation)
    (folder / "..data_tmp").rename(folder / "..data")


def test_rules_reload_under_load_and_a_bad_file_keeps_the_last_good_one(start_sidecar, next_hop, tmp_path):
    mount = tmp_path / "mount"
    swap_config_map(mount, "..1", "# nothing yet")
    (mount / "rules.toml").symlink_to("..data/rules.toml")
    sidecar = start_sidecar(rules=mount / "rules.toml", forward=next_hop.url)
    version = parse_rules(OFFLOAD_COLD, "rules").version
    sent = []

    def send_and_see(condition):
        sent.append(f"cold {len(sent)}")
        assert sidecar.send(sent[-1:])
        return condition()

    swap_config_map(mount, "..2", OFFLOAD_COLD)
    wait_until(lambda: send_and_see(lambda: sidecar.metric("linestamp_rules_info", version=version)))
    swap_config_map(mount, "..3", OFFLOAD_COLD.replace("offload", "ofload"))
    wait_until(lambda: send_and_see(lambda: sidecar.metric("linestamp_reload_failed", file="rules")))
    status = wait_until(lambda: (status := read_status(sidecar.state)).reload_errors and status)
    assert (status.running, status.rules_version, "ofload" in status.reload_errors["rules"]) == (
        True,
        version,
        True,
    )
    assert sidecar.send(["cold still"]) and "cold still" not in next_hop.lines()
    swap_config_map(mount, "..4", "")
    wait_until(lambda: send_and_see(lambda: not sidecar.metric("linestamp_reload_failed")))
    assert sidecar.stop() == 0
    assert sorted(next_hop.lines() + sidecar.archived_lines()) == sorted([*sent, "cold still"])


def test_a_library_reloads(start_sidecar, next_hop, tmp_path):
    def build(text):
        (tmp_path / "shop.py").write_text(
            f"import logging\nlog = logging.getLogger()\nlog.info('{text} %s', cart)\n"
        )
        linestamp("symbols", "build", tmp_path / "shop.py", "--out", tmp_path / "shop.lib")

    build("the basket was emptied by")
    sidecar = start_sidecar(library=tmp_path / "shop.lib", forward=next_hop.url)
    (first,) = sidecar.samples("linestamp_library_info")
    build("the voucher was redeemed by")
    wait_until(lambda: sidecar.samples("linestamp_library_info") != [first])
    (tmp_path / "shop.lib").write_bytes(b"damaged")
    sidecar.process.send_signal(signal.SIGHUP)
    wait_until(lambda: sidecar.metric("linestamp_reload_failed", file="library"))
    assert sidecar.send(["the voucher was redeemed by ann"])
    assert sidecar.metric("linestamp_events_total", covered="true") == 1


def test_readiness_ends_with_the_signal_while_health_goes_on(start_sidecar, next_hop):
    next_hop.delay = 1.5
    sidecar = start_sidecar(forward=next_hop.url)
    with ThreadPoolExecutor() as pool:
        pool.submit(sidecar.send, ["slow"])
        wait_until(lambda: next_hop.frames_seen)
        sidecar.process.terminate()
        wait_until(lambda: "stopping" in sidecar.log())
        with pytest.raises(urllib.error.HTTPError, match="503"):
            sidecar.get("/readyz")
        assert sidecar.get("/healthz") == "ok\n"


def test_the_history_holds_every_count_across_a_restart(start_sidecar, next_hop):
    sidecar = start_sidecar(forward=next_hop.url)
    assert sidecar.send(["cache miss"] * 700) and sidecar.stop() == 0
    assert sidecar.start().send(["cache miss"] * 77) and sidecar.stop() == 0
    assert '"events":777' in linestamp("top", "--json", "--state", sidecar.state).stdout.replace(" ", "")
