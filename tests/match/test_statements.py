"""Which lines get a statement, and which do not."""

import json

import pytest

from linestamp_symbols.model import Level
from tests.support.statements import stamper_of, statement

STAMP = "2026-03-01 10:15:02,114"


def template_of(line, *statements):
    stamp = stamper_of(*statements).stamp(line)
    return stamp.template if stamp.covered else None


LAYOUTS = [
    "{m}",
    "{m}\r\n",
    STAMP + " INFO shop.cart - {m}",
    STAMP + " [main] INFO  s.cart - {m}",
    "INFO:shop.cart:{m}",
    "Mar  1 10:15:02 web1 shop[812]: {m}",
    "I0301 10:15:02.114000     812 cart.py:10] {m}",
    "\x1b[32mINFO\x1b[0m {m}",
    "2026-03-01T10:15:02.114Z stdout F {m}",
    'time=2026-03-01T10:15:02Z level=info msg="{m}" user=7',
    json.dumps({"level": "info", "msg": "{m}", "user": 7}),
    json.dumps({"log": json.dumps({"message": "{m}"}) + "\n", "stream": "stdout"}),
    STAMP + " INFO {m} trace_id=4bf92f35 span_id=00f067aa",
    STAMP + ' INFO {m} note="two words" tags=[1, 2]',
    "Mar  1 10:15:02 web1 shop[812]: {m} [preauth]",
    '2026-03-01T10:15:02.114Z\tINFO\t{m}\t{"user": 7}',
    STAMP + " INFO {m}\njava.io.IOException: gone\n\tat a.B.c(B.java:1)",
]
MESSAGES = {
    "Cart {} was emptied by its owner": "Cart c81 was emptied by its owner",
    "Saved the cart after {d}": "Saved the cart after 12",
    "Sending the receipt to {}": "Sending the receipt to ann@example.com",
    "{} left without paying today": "ann left without paying today",
    "[{}] checkout took {} in all": "[c81] checkout took 12ms in all",
    "save_cart: could not write {}": "save_cart: could not write c81",
    "Shutting down": "Shutting down",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_statement_has_one_hash_in_every_layout(layout):
    stamper = stamper_of(*MESSAGES)
    found = {
        message: stamper.stamp(layout.replace("{m}", message)).pattern_hash for message in MESSAGES.values()
    }
    assert found == {message: statement(template).pattern_hash for template, message in MESSAGES.items()}


@pytest.mark.parametrize(
    ("template", "line", "values"),
    [
        ("queue {} stalled for too long", "queue bulk mail stalled for too long", ("bulk mail",)),
        ("{}Job Transitioned from {} to {}", "job_0020Job Transitioned from A to B", ("job_0020", "A", "B")),
        ("Connection broken, error = {}", "Connection broken, error = ", ("",)),
        ("Connection broken, error = ", "Connection broken, error =", ()),
        (
            "Login of {} from port {d} done",
            "Login of a from port b from port 22 done",
            ("a from port b", "22"),
        ),
        ("Running version {d}.{d}.{d} since start", "Running version 3.11.7 since start", ("3", "11", "7")),
        ("No challenge for host: {} {}", "No challenge for host: a b c", ("a", "b c")),
        ("No challenge for host: {} {}", "No challenge for host: a ", ("a", "")),
        ("Request was served in {d}ms", "Request was served in -1,200.5ms", ("-1,200.5",)),
        ("Average queue length is {d}", "Average queue length is NaN", ("NaN",)),
        ("{d} files removed from cache", "12 files removed from cache", ("12",)),
        ("{d} rows copied", "12 rows copied", ("12",)),
        ("Search query: {}", "Search query: red shoes", ("red shoes",)),
        ("Joined the values {}{d} together", "Joined the values ab1 together", ("ab1",)),
        ("Sending the receipt to {}", "Sending the receipt to ann trace_id=4bf9", ("ann",)),
        ("\nLoaded these settings:\n{}", "Loaded these settings:\n  a: 1", ()),
        ("\x1b[31mPayment was refused\x1b[0m for {}", "\x1b[31mPayment was refused\x1b[0m for ann", ("ann",)),
        ("用户{}登录成功，欢迎回来", "用户ann登录成功，欢迎回来", ("ann",)),  # noqa: RUF001
        ("{} не удалось открыть файл", "ann не удалось открыть файл", ("ann",)),
        ("{} INFO printed own header {}", STAMP + " INFO printed own header 1", (STAMP, "1")),
    ],
)
def test_values_are_found(template, line, values):
    stamp = stamper_of(template).stamp(line)
    assert (stamp.covered, stamp.variables) == (True, values)


@pytest.mark.parametrize(
    ("template", "line"),
    [
        ("{} got {}", "worker 7 got three new jobs"),
        ("Error: {}", "Error: no such file"),
        ("Starting", "Starting"),
        ("Connection from {}", "Connection from the other side was lost"),
        ("Search query: {}", STAMP + " INFO other.module - Search query: red shoes"),
        ("{}", STAMP + " INFO other.module - anything at all"),
        ("Connection closed by {}", "Reason given: Connection closed by peer"),
        ("Cart was saved", "Cart was saved but not sent"),
        ("Cart was saved", "Cart was savedtwice"),
        ("Retrying the payment in {d} seconds", "Retrying the payment in some seconds"),
        ("{d} files removed from cache", "Only 12 files removed from cache"),
        ("Sending the receipt to {}", "Sending the receipt tomorrow"),
        ("{} left without paying today", "It seems that our guest left without paying today"),
        ("{} left without paying{}", 'Noted why="ann left without paying"'),
    ],
)
def test_lines_of_other_statements_stay_uncovered(template, line):
    assert template_of(line, template) is None


@pytest.mark.parametrize(
    ("header", "covered"),
    [
        ("INFO shop.cart.Cart -", True),
        ("INFO s.c.Cart -", True),
        ("INFO [main:Cart$Line@99] -", True),
        ("INFO billing -", True),
        ("INFO Cart.java:99 -", True),
        ("INFO other.place.Cart -", False),
        ("INFO shop.cart.BigCart -", False),
        ("INFO", False),
    ],
)
@pytest.mark.parametrize(("template", "message"), [("Saved {}", "Saved c81"), ("{} ok", "c81 ok")])
def test_a_short_statement_needs_its_name(template, message, header, covered):
    short = statement(template, scope="shop.cart.Cart", logger="billing", file="shop/cart/Cart.java")
    assert stamper_of(short).stamp(f"{STAMP} {header} {message}").covered == covered


@pytest.mark.parametrize("header", ["INFO {}", "[INFO] {}:", "INFO [{}]", "{} INFO", "INFO [main] {}"])
def test_a_plain_word_is_a_logger_where_the_library_says_so(header):
    stamper = stamper_of("Saved {}", "{} pauses reading")
    for message, value in {"Saved c81": "c81", "<a b c d> pauses reading": "<a b c d>"}.items():
        for name in ("cart", "shop", "root"):
            stamp = stamper.stamp(f"{STAMP} {header.format(name)} {message}")
            assert (stamp.covered, stamp.variables) == (True, (value,))
        assert not stamper.stamp(f"{STAMP} {header.format('mail')} {message}").covered


def test_a_plain_word_may_be_the_function():
    stamper = stamper_of(statement("Cart was saved", function="save"))
    assert stamper.stamp(f"{STAMP} INFO cart.py:10 save Cart was saved").covered
    assert not stamper.stamp(f"{STAMP} INFO cart.py:10 said Cart was saved").covered


def test_a_borrowed_logger_comes_from_the_same_package():
    helper = statement("Server environment:{}", scope="org.shop.Environment", language="java")
    longer = statement("Server environment:os.name={}", scope="client.c", file="client.c", language="c")
    stamper, message = stamper_of(helper, longer), "Server environment:os.name=Linux"
    assert stamper.stamp(f"{STAMP} INFO org.shop.server.Main - {message}").statement == helper
    assert stamper.stamp(f"{STAMP} INFO org.other.Main - {message}").statement == longer


def test_a_statement_of_holes_alone_needs_more_than_its_logger():
    relay = statement("{}", line=40)
    stamper = stamper_of(relay, "Cart was saved")
    assert not stamper.stamp(f"{STAMP} INFO shop.cart - A message from a newer release").covered
    assert stamper.stamp(f"{STAMP} INFO cart.py:40 - Whatever it was given").statement == relay
    assert stamper_of(relay).stamp(f"{STAMP} INFO shop.cart - Anything at all").statement == relay


@pytest.mark.parametrize(
    ("level", "language", "printed", "covered"),
    [
        (Level.INFO, "java", "ERROR", False),
        (Level.INFO, "java", "DEBUG", False),
        (Level.ERROR, "java", "WARN", False),
        (Level.TRACE, "java", "DEBUG", True),
        (Level.FATAL, "java", "ERROR", True),
        (Level.DEBUG, "go", "INFO", True),
        (Level.UNKNOWN, "java", "ERROR", True),
    ],
)
def test_levels(level, language, printed, covered):
    stamper = stamper_of(statement("Cart was saved", level=level, language=language))
    assert stamper.stamp(f"{STAMP} {printed} Cart was saved").covered == covered


def test_a_level_in_the_text_contradicts_nothing():
    assert template_of("ERROR: cart was lost", statement("ERROR: cart was lost", level=Level.INFO))


def test_a_line_with_no_level_takes_its_statements():
    assert (
        stamper_of(statement("Cart was lost", level=Level.ERROR)).stamp("Cart was lost").severity == "ERROR"
    )


def test_most_literal_text_wins():
    library = ("Could not save {} today", "Could not save the cart of {} today", "Could not save {}")
    assert template_of("Could not save the cart of ann today", *library) == library[1]
    assert template_of("Could not save it", *library) == library[2]


def test_between_equals_an_empty_hole_loses():
    library = ("Unsupported opcode found", "Unsupported opcode found {}", "Unsupported opcode found {} {}")
    for template in library:
        for context in ("", " trace_id=4bf9"):
            assert template_of(template.replace("{}", "7") + context, *library) == template


def test_a_value_may_hold_line_breaks():
    query = statement("Running query {} took {d} ms")
    stamper = stamper_of(query, "{} rows were skipped today")
    assert stamper.stamp("Running query SELECT *\n  FROM carts took 7 ms").statement == query
    assert (
        stamper.stamp("Running query SELECT *\nFROM carts took 7 ms\n\tat a.B.c(B.java:1)").statement == query
    )
    assert not stamper.stamp("Done\n7 rows were skipped today").covered


def test_a_leading_hole_does_not_take_the_header():
    library = ("{}: could not open the file", "could not open the file")
    assert template_of("Mar  1 10:15:02 web1 shop[812]: could not open the file", *library) == library[1]
    assert (
        template_of("Mar  1 10:15:02 web1 shop[812]: /a/b c: could not open the file", *library) == library[0]
    )


def test_a_long_value_hides_nothing():
    value = "lorem ipsum dolor " * 6000
    for template in ("Query {} took too long", "[{}] query took too long"):
        assert template_of(f"{STAMP} INFO shop.cart - " + template.replace("{}", value), template) == template


@pytest.mark.timeout(20)
def test_repetitive_lines_do_not_blow_up():
    library = [f"aaaa aaaa {{}} {'aaaa ' * size}{{d}} end{{}}" for size in range(1, 200)]
    assert template_of("aaaa " * 200_000, *library) is None
