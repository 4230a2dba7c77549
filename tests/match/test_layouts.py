import pytest

from linestamp_symbols.model import Level
from tests.match.layouts import ENVELOPES, WITH_LEVEL, WITHOUT_LEVEL, printed
from tests.match.reading import read

LAYOUTS = WITH_LEVEL | WITHOUT_LEVEL
MESSAGES = [
    "payment 46 declined: insufficient funds",
    "Starting",
    "cache miss",
    "connection failed: no route to 10.0.0.7:443",
    "3 items left in basket 7",
    "Error loading /etc/shop.toml",
    "error reading body",
    "user ada logged in from 192.0.2.10",
    "GET /api/orders/1037 200 10ms",
    "flush: wrote 12 KB in 3 ms",
    "[worker 3] lease renewed",
    'file "a b.txt" is locked',
    "HTTP request sent to upstream",
    "order.created",
    "pool.maxSize set to 4",
    "bytes written to disk",
    "add item to basket",
    "Expires Mar 14 10:00:00 at the latest",
    "resized from=1, to=2",
    "retrying attempt=3 delay=5s",
    "注文 4711 を発送しました",
]


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_message_has_one_hash_in_every_layout_and_envelope(name):
    for message in MESSAGES:
        bare = read(message)
        for envelope in ENVELOPES.values():
            line = envelope(printed(LAYOUTS[name], message))
            for found in (read(line), read({"log": line})):
                assert (found.words, found.shape_hash) == (bare.words, bare.shape_hash), line


@pytest.mark.parametrize("name", ["slog", "serilog", "celery", "loguru", "env_logger", "glog", "python"])
def test_a_class_name_is_part_of_the_message_where_no_logger_can_stand(name):
    assert read(printed(LAYOUTS[name], "OrderService: flushed")).words == "OrderService flushed"


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_level_and_the_start_of_the_message_are_found(name):
    for envelope in ENVELOPES.values():
        line = envelope(printed(LAYOUTS[name], "disk is nearly full"))
        found = read(line)
        assert found.severity == (Level.WARN if name in WITH_LEVEL else Level.UNKNOWN), line
        assert found.body.index(b"disk") in found.starts, line
        assert max(found.starts) == found.body.index(b"disk"), line


@pytest.mark.parametrize(
    ("line", "level"),
    [
        ("user ERROR logged in", Level.UNKNOWN),
        ("3 ERROR lines were found", Level.UNKNOWN),
        ("Error loading the file", Level.UNKNOWN),
        ("debug mode is on", Level.UNKNOWN),
        ("I am ready", Level.UNKNOWN),
        ("job ended level=error", Level.UNKNOWN),
        ("2025/03/04 10:00:00 state ERROR was left", Level.UNKNOWN),
        ("2025-03-04 10:00:00,123 job went to ERROR state", Level.UNKNOWN),
        ("Mar  4 10:00:00 web shop[7]: status [ERROR] cleared", Level.UNKNOWN),
        ("2025-03-04 10:00:00 INFO ERROR count is 0", Level.INFO),
        ("2025-03-04 10:00:00 INFO level=error count=3", Level.INFO),
        ("INFO [ERROR] is a tag", Level.INFO),
        ('{"level":"info","msg":"ERROR rate is low"}', Level.INFO),
        ('{"level":"info","msg":"x","context":{"level":"error"}}', Level.INFO),
        ('level=info msg="FATAL is a word"', Level.INFO),
        ("<14>Mar  4 10:00:00 web shop: ERROR disk is full", Level.ERROR),
        ("<187>Mar  4 10:00:00 web shop: disk is full", Level.ERROR),
        ('{"level":10,"msg":"x"}', Level.TRACE),
        ('{"level":60,"msg":"x"}', Level.FATAL),
        ('{"level":3,"short_message":"x"}', Level.ERROR),
        ('{"severity":"CRITICAL","message":"x"}', Level.FATAL),
        ('{"level":"DEBUG+2","msg":"x"}', Level.DEBUG),
        ('{"level":" DEBUG ","msg":"x"}', Level.DEBUG),
        ("2025-03-04 10:00:00,123 cart INFO saved", Level.INFO),
        ("1:M 04 Mar 2025 10:00:00.123 # x", Level.WARN),
        ("1:S 04 Mar 2025 10:00:00.123 * x", Level.INFO),
        ("F0304 10:00:00.123456 1 main.go:9] x", Level.FATAL),
        ("fail: Shop.Cart[0] x", Level.ERROR),
        ("PHP Fatal error:  Uncaught Exception: x", Level.FATAL),
        ("ValueError: x", Level.ERROR),
    ],
)
def test_only_a_header_or_a_field_gives_the_level(line, level):
    assert read(line).severity == level


@pytest.mark.parametrize(
    ("name", "evidence"),
    [
        ("logback", ("com.example.shop.Cart", "", "", 0)),
        ("log4j class and line", ("Cart", "", "", 42)),
        ("log4j location", ("o.a.z.Cart$Line", "", "", 42)),
        ("spring boot 3", ("c.e.shop.Cart", "", "", 0)),
        ("quarkus", ("com.exa.Cart", "", "", 0)),
        ("python", ("shop.cart", "", "", 0)),
        ("python caller", ("", "", "cart.py", 42)),
        ("loguru", ("shop.cart", "add", "", 42)),
        ("slog text", ("", "", "/src/cart.go", 42)),
        ("klog", ("", "", "cart.go", 42)),
        ("zap", ("", "", "shop/cart.go", 42)),
        ("zap named", ("cart", "", "shop/cart.go", 42)),
        ("env_logger", ("shop::cart", "", "", 0)),
        (".net console", ("Shop.Cart.Store", "", "", 0)),
        ("java.util.logging", ("com.example.Cart", "", "", 0)),
        ("kafka", ("kafka.controller.KafkaController", "", "", 0)),
        ("ecs", ("cart", "", "", 0)),
    ],
)
def test_evidence(name, evidence):
    found = read(printed(LAYOUTS[name], "disk is nearly full"))
    assert (found.logger, found.function, found.file, found.file_line) == evidence


@pytest.mark.parametrize(
    "line", ["user=Connection closed by peer", 'name "Connection closed"', "INFO got Connection closed"]
)
def test_no_statement_may_start_inside_a_value_or_after_prose(line):
    assert max(read(line).starts) < line.index("Connection")
