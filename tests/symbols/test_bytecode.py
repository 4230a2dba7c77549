"""Class files from a real compiler, beside the source that they came from."""

import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from linestamp_symbols.build import build
from linestamp_symbols.jvm.naming import function_of, scope_of
from linestamp_symbols.jvm.scan import scan_class
from linestamp_symbols.source.extract import link
from tests.support.programs import need
from tests.support.sites import texts, write_tree

SOURCE = Path(__file__).parent / "java"
COMPILERS = {"builders": ["--release", "8", "-g"], "invokedynamic": ["--release", "11"]}


def compiled(source, folder, *flags):
    command = [need("javac"), "-J-XX:TieredStopAtLevel=1", "-encoding", "UTF-8", "-d", folder, *flags]
    subprocess.run([*command, *source.rglob("*.java")], check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module", params=COMPILERS)
def classes(request, tmp_path_factory):
    return compiled(SOURCE, tmp_path_factory.mktemp("classes"), *COMPILERS[request.param])


def statements(*paths, **options):
    result = build(paths, **options)
    assert result.problems == []
    return sorted(result.library.statements, key=lambda each: each.site.line)


def test_each_statement_is_found_with_its_text_level_and_logger(classes):
    cart = "org.shop.Cart"
    assert [(s.site.function, s.site.level.name, s.site.logger, texts(s)) for s in statements(classes)] == [
        ("<clinit>", "INFO", cart, "class loaded"),
        ("<init>", "INFO", cart, "cart {} of {} costs {}!"),
        ("formats", "DEBUG", cart, "user {} has {} items, a full cart | user {} has {} items, room for more"),
        ("formats", "INFO", cart, "{} ordered {} items"),
        ("formats", "INFO", cart, "{} items for {}"),
        ("formats", "WARN", "legacy", "slow query for {}"),
        ("formats", "DEBUG", "legacy", "lazily built for {}"),
        ("formats", "WARN", cart, "fluent message"),
        ("formats", "UNKNOWN", "", "größe 🛒 {}"),
        ("builders", "INFO", cart, "order placed | order placed as a gift"),
        ("builders", "INFO", cart, "items:{}"),
        ("branches", "INFO", cart, "payment accepted | payment declined | payment pending"),
        ("branches", "WARN", cart, "checkout failed"),
        ("branches", "WARN", cart, "checkout failed"),
        ("branches", "INFO", cart, "checkout over"),
        ("closures", "INFO", cart, "comparing {}"),
        ("run", "INFO", cart, "anonymous at work"),
        ("wrapped", "INFO", "audit", "refund for {}"),
        ("remove", "ERROR", cart, "line {} is gone"),
        ("close", "INFO", "audit", "ledger closed"),
    ]


def test_classes_and_source_give_the_same_hashes_and_lines(classes):
    def identities(path):
        found = statements(path, wrappers=["Ledger.note:2:warn"])
        return [
            (s.pattern_hash, texts(s), s.site.scope, s.site.file, s.site.line, s.site.level) for s in found
        ]

    assert identities(classes) == identities(SOURCE)
    assert "entry booked" in [text for _, text, *_ in identities(classes)]


def test_classes_beside_their_source_add_no_twins(classes):
    assert statements(classes, SOURCE) == statements(SOURCE)


def test_a_jar_in_a_war_is_read(classes, tmp_path):
    jar = shutil.make_archive(tmp_path / "cart", "zip", classes)
    with zipfile.ZipFile(tmp_path / "shop.war", "w") as war:
        war.write(jar, "WEB-INF/lib/cart.jar")
    assert statements(tmp_path / "shop.war") == statements(classes)


def test_a_twin_put_first_does_not_shift_the_others(classes, tmp_path):
    source = shutil.copytree(SOURCE, tmp_path / "source")
    cart, first = source / "org/shop/Cart.java", "} catch (IllegalStateException e) {"
    added = '} catch (ArithmeticException e) {\nLOG.warn("checkout failed", e);\n'
    cart.write_bytes(cart.read_bytes().replace(first.encode(), (added + first).encode()))
    old = build([classes]).library
    new = statements(compiled(source, tmp_path / "classes"), previous=old)
    before, after = (
        [s.pattern_hash for s in each if texts(s) == "checkout failed"] for each in (old.statements, new)
    )
    assert after[1:] == before


def test_classes_without_debug_information_still_give_their_texts(tmp_path):
    found = {texts(each) for each in statements(compiled(SOURCE, tmp_path, "-g:none"))}
    assert found == {texts(each) for each in statements(SOURCE)}


def test_a_message_that_an_anonymous_class_supplies_is_found(tmp_path):
    source = """class Lazy { void f(java.util.logging.Logger log, int n) {
        log.info(new java.util.function.Supplier<String>() { public String get() { return n + " left"; } });
    } }"""
    classes = compiled(write_tree(tmp_path / "source", {"Lazy.java": source}), tmp_path / "classes")
    assert [(each.site.function, texts(each)) for each in statements(classes)] == [("f", "{} left")]


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(8, 9999), st.integers(0, 255)), max_size=6), st.integers(1, 60000))
def test_a_damaged_class_is_read_or_reported(classes, changes, size):
    data = bytearray((classes / "org/shop/Cart.class").read_bytes())
    for at, byte in changes:
        data[-at % len(data)] = byte
    scan, _ = scan_class(bytes(data[:size]))
    assert scan.problem or size >= len(data) or changes
    assert all(site.wordings for site in link([scan]))


@pytest.mark.parametrize(
    ("class_name", "method", "scope", "function"),
    [
        ("a/Cart$Line$1", "run", "a.Cart$Line", "run"),
        ("a/Cart$1Local", "lambda$new$0", "a.Cart$Local", "<init>"),
        ("a/Cart$", "$anonfun$add$1", "a.Cart", "add"),
        ("a/Cart$$anonfun$add$1", "apply", "a.Cart", "add"),
        ("a/Cart$add$1", "invokeSuspend", "a.Cart", "add"),
        ("CartKt", "add$lambda$0", "CartKt", "add"),
    ],
)
def test_made_up_names_become_those_of_the_source(class_name, method, scope, function):
    assert (scope_of(class_name), function_of(class_name, method)) == (scope, function)
