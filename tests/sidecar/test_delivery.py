import shutil
import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.msgpack import encode

from linestamp.status import waiting
from tests.support.faults import fill_disk
from tests.support.forward import entries_of, wait_until
from tests.support.sidecar import OFFLOAD_COLD

EVENTS = "linestamp_pattern_events_total"


def numbered(word, count, start=0):
    return [f"{word} {number}" for number in range(start, start + count)]


def test_killed_just_after_an_ack(start_sidecar, next_hop):
    sidecar = start_sidecar(OFFLOAD_COLD, forward=next_hop.url, upload_seconds=600)
    assert sidecar.send(numbered("warm", 50) + numbered("cold", 50))
    sidecar.kill()
    assert waiting(sidecar.state, "archive").bytes > 0
    assert sidecar.start().stop() == 0
    assert (next_hop.lines(), sidecar.archived_lines()) == (numbered("warm", 50), numbered("cold", 50))
    assert waiting(sidecar.state, "archive").since is None


@pytest.mark.parametrize("fault", ["silent", "hang_up", "down"])
def test_retries_in_an_outage_are_neither_acked_nor_counted_nor_archived(start_sidecar, next_hop, fault):
    sidecar = start_sidecar(OFFLOAD_COLD, forward=next_hop.url, forward_timeout_seconds=0.3)
    next_hop.mode = fault
    if fault == "down":
        next_hop.down()
    assert not any(sidecar.send(["warm", "cold"]) for _ in range(2))
    assert (sidecar.metric(EVENTS), sidecar.metric("linestamp_next_hop_failing")) == (0, 1)
    next_hop.mode = "ack"
    next_hop.up()
    wait_until(lambda: sidecar.send(["warm", "cold"]))
    assert (sidecar.metric(EVENTS), sidecar.metric("linestamp_next_hop_failing")) == (2, 0)
    assert sidecar.stop() == 0
    assert (set(next_hop.lines()), sidecar.archived_lines()) == ({"warm"}, ["cold"])


def test_a_short_outage_is_bridged_without_the_sender_noticing(start_sidecar, next_hop):
    sidecar = start_sidecar(forward=next_hop.url)
    assert sidecar.send(["before"])
    next_hop.down()
    with ThreadPoolExecutor() as pool:
        acked = pool.submit(sidecar.send, ["during"])
        wait_until(lambda: sidecar.errors("next_hop"))
        next_hop.up()
        assert acked.result()
    assert next_hop.lines() == ["before", "during"]


def test_what_asks_for_no_ack_is_spooled_and_arrives_in_order_after_a_kill(start_sidecar, next_hop):
    next_hop.mode = "silent"
    sidecar = start_sidecar(forward=next_hop.url)
    with sidecar.sender() as sender:
        for start in range(0, 300, 10):
            sender.send(numbered("line", 10, start), ack=False)
            time.sleep(0.05)
    wait_until(lambda: sidecar.metric(EVENTS) == 300)
    assert sidecar.metric("linestamp_spool_oldest_age_seconds", queue="forward") > 0
    sidecar.kill()
    next_hop.mode = "ack"
    sidecar.start()
    next_hop.wait_for(300)
    assert next_hop.lines() == numbered("line", 300)


def test_a_slow_ack_makes_no_copy_of_what_was_spooled_meanwhile(start_sidecar, next_hop):
    next_hop.delay = 1.5
    sidecar = start_sidecar(forward=next_hop.url)
    sidecar.send(["once"], ack=False)
    next_hop.wait_for(1)
    assert sidecar.stop() == 0
    assert (next_hop.frames_seen, waiting(sidecar.state, "forward").bytes) == (1, 0)


def test_sigterm_saves_what_is_in_hand_and_still_in_the_socket(start_sidecar, next_hop):
    next_hop.down()
    sidecar = start_sidecar(OFFLOAD_COLD, forward=next_hop.url, memory_mb=0.01, spool_mb=0.01)
    with sidecar.sender() as sender:
        for start in range(0, 2000, 100):
            sender.send(numbered("warm", 100, start) + numbered("cold", 100, start), ack=False)
        assert sidecar.stop() == 0
    assert sorted(sidecar.archived_lines()) == sorted(numbered("cold", 2000))
    next_hop.up()
    sidecar.start()
    next_hop.wait_for(2000)
    assert sorted(next_hop.lines()) == sorted(numbered("warm", 2000))


def test_sigterm_finishes_and_acks_the_frame_in_hand(start_sidecar, next_hop):
    next_hop.delay = 0.5
    sidecar = start_sidecar(forward=next_hop.url)
    with ThreadPoolExecutor() as pool, sidecar.sender() as halfway:
        halfway.socket.sendall(encode(["app", entries_of(["never finished"])])[:-3])
        acked = pool.submit(sidecar.send, ["in hand"])
        wait_until(lambda: next_hop.frames_seen)
        assert (sidecar.stop(), acked.result()) == (0, True)
    assert next_hop.lines() == ["in hand"]


def test_a_stalled_next_hop_and_a_full_spool_push_back_and_discard_nothing(start_sidecar, next_hop):
    next_hop.down()
    sidecar = start_sidecar(forward=next_hop.url, memory_mb=0.5, spool_mb=1)
    frame = encode(["app", entries_of(["x" * 1000] * 100)])
    with sidecar.sender(timeout=2) as sender:
        sent = 0
        with pytest.raises(TimeoutError):
            while sent < 500 * len(frame):
                sent += sender.socket.send(frame[sent % len(frame) :])
        assert sidecar.metric("linestamp_buffered_bytes") < 2e6
        assert sidecar.metric("linestamp_spool_bytes") < 2e6
        assert sidecar.errors("spool_full")
        next_hop.up()
        sender.socket.shutdown(socket.SHUT_WR)
        assert len(next_hop.wait_for(sent // len(frame) * 100)) == sent // len(frame) * 100


def test_many_large_frames_at_once_get_through_a_small_budget(start_sidecar, next_hop):
    sidecar = start_sidecar(forward=next_hop.url, memory_mb=0.2)
    with ThreadPoolExecutor(20) as pool:
        assert all(pool.map(sidecar.send, [["x" * 1000] * 1000] * 20))
    assert sidecar.metric("linestamp_buffered_bytes") == 0


def test_a_full_disk_stops_acks_until_there_is_room(start_sidecar, next_hop):
    sidecar = start_sidecar(OFFLOAD_COLD, forward=next_hop.url, upload_seconds=600)
    assert sidecar.send(["cold before"])
    fill_disk(sidecar.process, room=3000)
    assert not sidecar.send(numbered("cold refused", 500))
    assert sidecar.send(["warm needs no disk"])
    assert sidecar.errors("spool_write") == 1
    fill_disk(sidecar.process, full=False)
    assert sidecar.send(["cold after"])
    assert sidecar.stop() == 0
    assert sorted(sidecar.archived_lines()) == ["cold after", "cold before"]


def test_the_spools_last_bytes_are_cut_off(start_sidecar, next_hop):
    sidecar = start_sidecar(OFFLOAD_COLD, forward=next_hop.url, upload_seconds=600)
    assert sidecar.send(numbered("cold", 10))
    assert sidecar.send(numbered("cold", 10, 10))
    sidecar.kill()
    (segment,) = sidecar.state.glob("spool/archive/*")
    segment.write_bytes(segment.read_bytes()[:-7])
    sidecar.start()
    wait_until(lambda: sidecar.errors("spool_damage") == 1)
    assert sidecar.archived_lines() == numbered("cold", 19)
    assert f"{segment} is damaged" in sidecar.log()


def test_with_the_images_defaults_a_deleted_state_folder_loses_nothing_acked(
    start_sidecar, next_hop, tmp_path
):
    image = {"LINESTAMP_CONTAINER": "true"}
    sidecar = start_sidecar(OFFLOAD_COLD, forward=next_hop.url, archive=tmp_path / "archive", env=image)
    for start in (0, 10, 20):
        assert sidecar.send(numbered("cold", 10, start))
    sidecar.kill()
    shutil.rmtree(sidecar.state)
    assert sorted(sidecar.archived_lines()) == sorted(numbered("cold", 30))


def test_a_pod_that_cannot_archive_acks_nothing_withheld_and_forwards_no_copies(
    start_sidecar, next_hop, tmp_path
):
    archive = tmp_path / "archive"
    settings = {
        "forward": next_hop.url,
        "archive": archive,
        "forward_timeout_seconds": 0.3,
        "container": True,
    }
    sidecar = start_sidecar(OFFLOAD_COLD, **settings)
    archive.write_text("in the way")
    assert not any(sidecar.send(["warm", "cold"]) for _ in range(3))
    assert next_hop.lines() == ["warm"]
    archive.unlink()
    wait_until(lambda: sidecar.send(["cold at last"]))
    assert "cold at last" in sidecar.archived_lines()


def test_lines_are_compacted_only_once_their_template_is_in_the_archive(start_sidecar, next_hop, tmp_path):
    archive = tmp_path / "archive"
    sidecar = start_sidecar(
        '[[rule]]\npattern = "*"\naction = "compact"', forward=next_hop.url, archive=archive
    )
    archive.write_text("in the way")
    line = "the nightly reconciliation of the ledger has finished without any differences in 17 ms"
    wait_until(lambda: sidecar.send([line] * 20) and sidecar.errors("templates"))
    assert sidecar.send([line]) and set(next_hop.lines()) == {line}
    archive.unlink()
    wait_until(lambda: sidecar.send([line]) and next_hop.lines()[-1].startswith("~"))
    assert list(archive.glob("templates/*"))


def test_frames_whose_senders_gave_up_in_an_outage_are_not_delivered_afterwards(start_sidecar, next_hop):
    next_hop.down()
    sidecar = start_sidecar(forward=next_hop.url, memory_mb=0.001, forward_timeout_seconds=0.2)
    senders = [sidecar.sender() for _ in range(30)]
    for sender in senders:
        sender.socket.sendall(encode(["app", entries_of(["x" * 1000] * 40), {"chunk": "same"}]))
    wait_until(lambda: sidecar.errors("next_hop") > 3)
    time.sleep(1)
    next_hop.up()
    assert [sender.read() for sender in senders] == [None] * 30
    wait_until(lambda: sidecar.send(["fresh"]))
    assert set(next_hop.lines()) == {"fresh"}
