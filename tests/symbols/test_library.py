import struct
import subprocess
import sys
from compression import zstd
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linestamp_symbols import limits
from linestamp_symbols.assign import make_library
from linestamp_symbols.errors import SymbolsError
from linestamp_symbols.library import load, load_all, save
from linestamp_symbols.model import Level
from tests.support.sites import site, texts

GOLDEN = Path(__file__).parent / "golden" / "format-1.lib"
SOUND = GOLDEN.read_bytes()


def test_a_format_1_library_opens_whole():
    library = load(GOLDEN)
    assert (library.version, library.generation, library.reserved) == (
        "5e5f3801c357c052",
        2,
        ("AOHaRmAaC9G",),
    )
    assert [(each.pattern_hash, texts(each), each.retired) for each in library.statements] == [
        ("F9wKLvPRU5u", "cache was warmed with {} entries", False),
        ("F9wKLvPRU5u", "cache warmed with {} entries", True),
    ]
    live = library.statements[0]
    assert (live.pattern, live.name, live.born) == ("cart_cart_cache_was_warmed_with_entries", "cart", 0)
    assert live.site == site(texts(live), line=7, level=Level.DEBUG, logger="shop", context=bytes(range(30)))


def test_saving_gives_the_same_contents_and_leaves_no_other_file(tmp_path):
    path = tmp_path / "new" / "app.lib"
    assert save(load(GOLDEN), path) == load(path) == load(GOLDEN)
    assert list(path.parent.iterdir()) == [path]


def test_saving_through_a_link_keeps_the_link_and_the_permissions(tmp_path):
    (real := tmp_path / "v1.lib").touch(0o640)
    (link := tmp_path / "current.lib").symlink_to(real)
    save(load(GOLDEN), link)
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o640
    assert load(real) == load(GOLDEN)


def with_header(format_version=1, epoch=1, size=None):
    size = struct.pack(">Q", size) if size else SOUND[12:20]
    return SOUND[:8] + struct.pack(">HH", format_version, epoch) + size + SOUND[20:]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is an empty file"),
        (b"PK\x03\x04 a jar", "is not a linestamp library"),
        (SOUND[:20], "cut short"),
        (SOUND[:-9], "cut short"),
        (SOUND + b"x", "other data follows"),
        (SOUND.replace(b"\r\n", b"\n"), "line ends were converted"),
        (with_header(format_version=2), "has format 2.*upgrade"),
        (with_header(epoch=2), "identity epoch 2.*upgrade"),
        (with_header(size=limits.MAX_LIBRARY_BYTES + 1), "over the limit"),
        (SOUND[:28] + zstd.compress(bytes(1 << 24)), "checksum is wrong"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, data, cause):
    (path := tmp_path / "app.lib").write_bytes(data)
    with pytest.raises(SymbolsError, match=f"app.lib .*{cause}"):
        load(path)


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    with pytest.raises(SymbolsError, match=r"absent\.lib does not exist"):
        load(tmp_path / "absent.lib")
    with pytest.raises(SymbolsError, match="Is a directory"):
        load(tmp_path)


@given(st.integers(0, len(SOUND) - 1), st.integers(1, 255))
def test_a_changed_byte_is_refused_or_harmless(tmp_path, at, change):
    (path := tmp_path / "app.lib").write_bytes(SOUND[:at] + bytes([SOUND[at] ^ change]) + SOUND[at + 1 :])
    try:
        library = load(path)
    except SymbolsError:
        return
    assert library == load(GOLDEN)


def test_several_load_together_in_any_order(tmp_path):
    other = tmp_path / "other.lib"
    save(make_library([site("paid {}")]), other)
    both = load_all([GOLDEN, other])
    assert len(both.statements) == 3
    assert both == load_all([other, GOLDEN, other])
    assert both.version not in (load(GOLDEN).version, load(other).version)
    assert load_all([]).statements == ()


def test_loading_imports_no_parser():
    code = "import sys, linestamp_symbols.library; print([m for m in sys.modules if 'tree_sitter' in m])"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
