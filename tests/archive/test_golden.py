"""`golden/v1` is what format 1 looks like. It must stay readable, and is never written again."""

import random
import shutil
from pathlib import Path

import pytest
from msgspec import Raw

from linestamp.archive.encoder import FrameEncoder
from linestamp.archive.index import FORMAT_VERSION, IndexBuilder, read_header
from linestamp.codec.owned import Owned
from linestamp.insight.retriever_query import retriever_query
from linestamp.settings import Settings
from tests.support.archives import NOON_NS, lines_of, unpacked, withheld

GOLDEN = Path(__file__).with_name("golden") / "v1"
FRAMES, FRAME_EVENTS = 16, 100


def golden_frames():
    chance = random.Random(1)
    events = [
        withheld(
            {
                "log": f"order {chance.getrandbits(64):016x} paid by 10.0.{n % 7}.{n % 250}",
                "pod": {"name": "cart-0"},
            },
            NOON_NS + n * 10**8,
            pattern=n // 100,
        )
        for n in range(FRAMES * FRAME_EVENTS)
    ]
    odd = {"log": Raw(b"\xbdcaf\xe9 ECONNREFUSED code=599 x9"), "blob": b"\1", "ratio": 0.5}
    events[200] = withheld(
        odd, NOON_NS + 1, pattern=2**64 - 1, service="pay", severity=5, metadata={"zone": "b"}
    )
    return [b"".join(events[start : start + FRAME_EVENTS]) for start in range(0, len(events), FRAME_EVENTS)]


def golden(part):
    [path] = GOLDEN.glob(f"{part}/*/*/*")
    return path.read_bytes()


def query(folder, search):
    return retriever_query(Settings(archive=str(folder)), from_="2026-01-01", search=search, format="count")


def test_the_same_events_give_the_same_lines_and_index():
    """Compressed bytes vary with zstd's version, so the frame sizes are taken from the golden index."""
    encoder, lines, index = FrameEncoder(), Owned(), IndexBuilder(["log"], 64)
    text = b""
    for events, frame in zip(golden_frames(), read_header(golden("index")).frames, strict=True):
        index.add_frame(frame.size, encoder.encode(events, lines, index.common_room))
        text += bytes(lines)
    assert text == unpacked(golden("data"))
    assert index.finish(encoder.common_tokens()) == golden("index")


@pytest.mark.parametrize(
    "search",
    ['includes(text, "CONNREFUSED")', "code == 599 && service == 'pay'", 'pattern_hash == "LygHa16AHYF"'],
)
def test_it_is_searched_by_its_index(search):
    data = query(GOLDEN, search).data
    assert (data.events_matched, data.by_severity) == (1, {"ERROR": 1})
    assert data.diagnostics.frames_skipped > FRAMES / 2


def test_it_opens_whole():
    assert (
        len(lines_of(golden("data"))) == query(GOLDEN, 'pod.name == "cart-0"').data.events_matched + 1 == 1600
    )


def test_a_newer_index_is_refused_by_name_and_its_object_scanned(tmp_path):
    folder = shutil.copytree(GOLDEN, tmp_path / "archive")
    [path] = folder.glob("index/*/*/*")
    path.write_bytes(b"LSIX" + bytes([FORMAT_VERSION + 1]) + golden("index")[5:])
    answer = query(folder, "code == 599")
    assert (answer.data.status, answer.data.events_matched) == ("ok", 1)
    assert "has format 2" in answer.warnings[0]
