"""From folders and archives to a library."""

import io
import os
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linestamp_symbols import limits, workers
from linestamp_symbols.build import build
from linestamp_symbols.errors import SymbolsError
from tests.support.sites import texts, write_tree

CART = (
    b"import logging\nlog = logging.getLogger(__name__)\n\ndef add(item):\n    log.info('added %s', item)\n"
)
SHOP = {"shop/__init__.py": b"", "shop/cart.py": CART}


def says(text):
    return f"import logging\nlogging.info('{text}')\n"


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(files, mode="w:gz"):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode=mode) as archive:
        for name, content in files.items():
            (info := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return data.getvalue()


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


def found(*paths, **options):
    return sorted(map(texts, build(paths, **options).library.statements))


def hashes(*paths):
    return [each.pattern_hash for each in build(paths).library.statements]


def test_the_library_does_not_depend_on_the_checkout_or_its_line_ends(tmp_path):
    here = write_tree(tmp_path / "a", SHOP)
    windows = {name: content.replace(b"\n", b"\r\n") for name, content in SHOP.items()}
    there = write_tree(tmp_path / "tests" / ".cache" / "b", windows)
    assert build([here]).library == build([there]).library
    assert found(there) == ["added {}"]


@pytest.mark.parametrize(
    ("files", "path"),
    [
        (SHOP, "shop"),
        (SHOP, "shop/cart.py"),
        (under("repo/src", SHOP), "repo"),
        (under(".venv/lib/python3.11/site-packages", SHOP), ".venv"),
        (under("repo", SHOP) | under("repo/build/lib", SHOP), "repo"),
        ({"shop-1-py3-none-any.whl": zipped(SHOP)}, "shop-1-py3-none-any.whl"),
        ({"shop-1.tar.gz": tarred(under("shop-1", SHOP))}, "shop-1.tar.gz"),
        ({"SHOP.TAR.XZ": tarred(under(".", SHOP), "w:xz")}, "SHOP.TAR.XZ"),
        ({"a.zip": zipped({"shop\\__init__.py": b"", "shop\\cart.py": CART})}, "a.zip"),
        ({"a.zip": zipped(SHOP | {"__MACOSX/shop/._cart.py": b"\0\5"})}, "a.zip"),
        ({"wheels/all.tgz": tarred({"deps/shop.whl": zipped(SHOP)})}, "wheels"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_one_hash_however_the_code_is_packed(tmp_path, files, path):
    expected = hashes(write_tree(tmp_path / "plain", SHOP))
    assert hashes(write_tree(tmp_path / "packed", files) / path) == expected != []


def test_node_modules_agree_with_the_package_and_links_are_read_once(tmp_path):
    package = {"package.json": b'{"name": "mailer"}', "lib/send.js": b"console.log('mail sent to', to)"}
    write_tree(tmp_path, {"mailer.tgz": tarred(under("package", package))})
    modules = write_tree(tmp_path / "app/node_modules", under(".pnpm/mailer@1/node_modules/mailer", package))
    (modules / "mailer").symlink_to(".pnpm/mailer@1/node_modules/mailer")
    (modules / "loop").symlink_to("..")
    (modules / "everything").symlink_to(tmp_path)
    assert hashes(tmp_path / "app") == hashes(tmp_path / "mailer.tgz") != []


def test_what_is_skipped_is_counted_and_can_be_asked_for(tmp_path):
    write_tree(
        tmp_path,
        {
            "app.py": says("serving"),
            "contest.py": says("voting"),
            "tests/helpers.py": says("test helper"),
            "test_app.py": says("test case"),
            "src/main/java/test/LoadTest.java": 'class LoadTest { void f() { log.info("load"); } }',
            ".venv/dependency.py": says("dependency"),
            "generated/deep/stub.py": says("stub"),
            "bundle.min.js": "console.log('minified')",
        },
    )
    os.mkfifo(tmp_path / "pipe.py")
    result = build([tmp_path], exclude=["./generated/"])
    assert sorted(map(texts, result.library.statements)) == ["load", "serving", "voting"]
    assert result.skipped == {
        "tests": ["test_app.py", "tests/helpers.py"],
        "hidden folders": [".venv"],
        "excluded": ["generated"],
        "minified": ["bundle.min.js"],
    }
    assert {"test case", "test helper"} < set(found(tmp_path, include_tests=True))
    assert found(tmp_path / "test_app.py") == ["test case"]


def test_a_faulty_file_is_named_and_the_rest_is_kept(tmp_path):
    write_tree(tmp_path, {"a.py": says("kept") + "def (:\n", "b.jar": b"PK", "C.class": b"\xca\xfe\xba\xbe"})
    (tmp_path / os.fsdecode(b"caf\xe9.py")).write_text(says("latin name"))
    result = build([tmp_path])
    assert sorted(map(texts, result.library.statements)) == ["kept", "latin name"]
    assert sorted(each.removeprefix(f"{tmp_path}/") for each in result.problems) == [
        "C.class: not a sound class file: it is damaged or cut short",
        "a.py: syntax error at line 3",
        "b.jar: not a sound zip archive: File is not a zip file",
    ]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("absent", "absent does not exist"),
        ("notes.txt", "notes.txt is not source"),
        ("cut.tgz", "cut.tgz: not a sound tar archive"),
        ("only", "found no source.*--include-tests"),
    ],
)
def test_a_named_path_that_gives_nothing_is_an_error(tmp_path, name, cause):
    write_tree(tmp_path, {"notes.txt": "", "cut.tgz": tarred(SHOP)[:90], "only/test_a.py": says("a test")})
    with pytest.raises(SymbolsError, match=cause):
        build([tmp_path / name])


def test_archives_are_held_to_the_limits(tmp_path, monkeypatch):
    nested = zipped(SHOP)
    for _ in range(limits.MAX_ARCHIVE_DEPTH):
        nested = zipped({"inner.zip": nested})
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", limits.MIB)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2 * limits.MIB)
    many = zipped({f"{n}.py": b"#" * limits.MIB for n in range(3)})
    write_tree(tmp_path, {"a.zip": zipped({"deep.zip": nested, "big.py": bytes(limits.MIB + 1), **SHOP})})
    deep, big = build([tmp_path / "a.zip"]).problems
    assert "archives nest at most 4 deep" in deep
    assert "a.zip!big.py: not read, as it is over the limit of 1 MiB" in big
    with pytest.raises(SymbolsError, match="over the limit of 2 MiB unpacked"):
        build([write_tree(tmp_path, {"b.zip": zipped({"many.zip": many})}) / "b.zip"])


ARCHIVES = {"a.zip": zipped(SHOP), "a.tar": tarred(SHOP, "w")[:2048], "a.tgz": tarred(SHOP)}


@given(st.sampled_from(sorted(ARCHIVES)), st.lists(st.tuples(st.integers(0, 2047), st.integers(0, 255))))
def test_a_damaged_archive_is_read_or_named(tmp_path, name, changes):
    data = bytearray(ARCHIVES[name])
    for at, byte in changes:
        data[at % len(data)] = byte
    (tmp_path / name).write_bytes(data)
    try:
        assert build([tmp_path / name]).archives == 1
    except SymbolsError as error:
        assert name in str(error)


def test_workers_give_what_one_process_gives(tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "_BATCH_BYTES", 1)
    write_tree(tmp_path, {f"job{n}.py": says(f"job {n} done") for n in range(30)})
    steps = []
    parallel = build([tmp_path], jobs=2, progress=lambda *step: steps.append(step))
    assert parallel == build([tmp_path])
    assert len(parallel.library.statements) == 30
    assert steps == [(n, 30) for n in range(1, 31)]


def test_the_code_around_twins_carries_their_hashes(tmp_path):
    def release(*errors):
        handlers = "".join(f"    except {each}:\n        logging.error('sync failed')\n" for each in errors)
        return write_tree(
            tmp_path, {"sync.py": f"import logging\ndef sync():\n    try:\n        go()\n{handlers}"}
        )

    first = build([release("OSError", "KeyError")]).library
    second = build([release("TimeoutError", "OSError", "KeyError")], previous=first).library
    assert [each.pattern_hash for each in second.statements[1:]] == [
        each.pattern_hash for each in first.statements
    ]
