import pytest
from msgspec import Raw

from linestamp import limits
from tests.support import fluent_bit as fb
from tests.support.forward import wait_until
from tests.support.programs import free_port, need


@pytest.fixture(autouse=True)
def _installed():
    need("fluent-bit")


def write_lines(folder, start, count):
    lines = [f"order {number} was shipped" for number in range(start, start + count)]
    with (folder / "app.log").open("a") as file:
        file.writelines(line + "\n" for line in lines)
    return lines


def arrived(forwarder):
    return {record["log"] for record in forwarder.records() if len(record["pattern_hash"]) == 11}


def loop_config(sidecar, port, match="raw.*"):
    returning = fb.forward_input(port, tag_prefix="stamped.", storage__type="filesystem")
    return (
        fb.service()
        + fb.tail_input()
        + returning
        + fb.forward_output(sidecar.url, match)
        + fb.file_output("stamped.*")
    )


def test_the_loop_loses_nothing_whichever_side_is_stopped(start_sidecar, tmp_path):
    port = free_port()
    sidecar = start_sidecar(
        forward=f"forward://127.0.0.1:{port}", forward_metadata=True, forward_timeout_seconds=2
    )
    lines = write_lines(tmp_path, 0, 3000)
    with fb.FluentBit(tmp_path, loop_config(sidecar, port), port) as forwarder:
        wait_until(forwarder.written)
        for order in ([sidecar.kill], [sidecar.stop, forwarder.stop], [forwarder.stop, sidecar.stop]):
            lines += write_lines(tmp_path, len(lines), 3000)
            for stop in order:
                stop()
            sidecar.start()
            if len(order) == 2:
                forwarder.start()
        wait_until(lambda: arrived(forwarder) == set(lines), 90, forwarder.log)


def test_match_all_is_noticed_as_a_loop(start_sidecar, tmp_path):
    port = free_port()
    sidecar = start_sidecar(forward=f"forward://127.0.0.1:{port}")
    write_lines(tmp_path, 0, 10)
    with fb.FluentBit(tmp_path, loop_config(sidecar, port, match="*"), port):
        wait_until(lambda: sidecar.errors("loop"))
        assert sidecar.metric("linestamp_pattern_events_total") <= 10 * (limits.LOOP_LAPS + 1)


def test_mutual_tls_keys_users_and_gzip_in_both_directions(start_sidecar, tmp_path, certificates):
    (server, server_key), (client, client_key) = certificates["server"], certificates["client"]
    port = free_port()
    sidecar = start_sidecar(
        listen="forward+tls://127.0.0.1:0",
        tls_cert=server,
        tls_key=server_key,
        tls_client_ca=client,
        shared_key="inward",
        users="ann:one",
        forward=f"forward+tls://127.0.0.1:{port}",
        forward_tls_ca=server,
        forward_tls_cert=client,
        forward_tls_key=client_key,
        forward_shared_key="onward",
        forward_user="bob:two",
        forward_compress="gzip",
    )
    as_server = {"tls": "on", "tls__crt_file": server, "tls__key_file": server_key, "tls__ca_file": client}
    as_client = {"tls": "on", "tls__crt_file": client, "tls__key_file": client_key, "tls__ca_file": server}
    config = fb.service() + fb.tail_input() + fb.file_output("stamped.*")
    config += fb.forward_input(
        port, tag_prefix="stamped.", shared_key="onward", security__users="bob two", **as_server
    )
    config += fb.forward_output(
        sidecar.url, shared_key="inward", username="ann", password="one", compress="gzip", **as_client
    )
    lines = write_lines(tmp_path, 0, 100)
    with fb.FluentBit(tmp_path, config, port) as forwarder:
        wait_until(lambda: arrived(forwarder) == set(lines), what=lambda: sidecar.log() + forwarder.log())


def test_whatever_is_within_our_limits_is_within_fluent_bits(start_sidecar, tmp_path):
    port = free_port()
    sidecar = start_sidecar(forward=f"forward://127.0.0.1:{port}")
    deepest = {"log": "deep", "k": Raw(b"\x81\xa1k" * (limits.RECORD_DEPTH - 1) + b"\x90")}
    lines = [f"{number} " + "x" * 1000 for number in range(1900)] + ["y" * 3_999_900] * 2
    with fb.FluentBit(tmp_path, fb.service() + fb.forward_input(port) + fb.file_output(), port) as forwarder:
        assert sidecar.send([deepest, *lines]), forwarder.log()
        wait_until(lambda: arrived(forwarder) == {"deep", *lines}, what=forwarder.log)
    assert sidecar.errors("next_hop") == 0
