import pytest

from linestamp.match.reading import heads
from linestamp_symbols.model import Level
from tests.match.reading import read

TRACES = {
    "java": """\
java.lang.IllegalStateException: order 4711 has no basket
\tat com.example.Orders.place(Orders.java:88)
\tSuppressed: java.io.IOException: closed
\t\tat com.example.Basket.close(Basket.java:9)
Caused by: java.lang.NullPointerException
\tat com.example.Basket.total(Basket.java:17) ~[shop.jar:1.0]
\t... 2 common frames omitted""",
    "kotlin": """\
Exception in thread "main" kotlin.KotlinNullPointerException
\tat shop.CartKt.main(Cart.kt:4)""",
    "scala": """\
scala.MatchError: 7 (of class java.lang.Integer)
\tat shop.Cart$.add(Cart.scala:4)""",
    "own exception class": """\
com.example.OutOfStock: item 7
\tat com.example.Stock.take(Stock.java:3)""",
    "python": """\
Traceback (most recent call last):
  File "/app/cart.py", line 4, in add
    error = items[key]
            ~~~~~^^^^^
KeyError: 'a'

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "/app/cart.py", line 6, in add
    info = fail()
    ERROR = 3
shop.errors.OutOfStock: a""",
    "python group": """\
  + Exception Group Traceback (most recent call last):
  |   File "/app/cart.py", line 4, in <module>
  | ExceptionGroup: two (2 sub-exceptions)
  +-+---------------- 1 ----------------
    | ValueError: 1
    +------------------------------------""",
    "go": """\
panic: runtime error: invalid memory address or nil pointer dereference
[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x48f1a4]

goroutine 1 [running]:
main.(*Cart).Add(0x0, {0x4b1c2e, 0x3})
\t/src/cart.go:42 +0x24
panic({0x49a2c0?, 0x4d1b10?})
\t/usr/local/go/src/runtime/panic.go:770 +0x132
created by net/http.(*Server).Serve in goroutine 1
\t/usr/local/go/src/net/http/server.go:3285 +0x4b4

goroutine 7 [chan receive]:
main.main()
\t/src/main.go:9 +0x1d
exit status 2""",
    "node": """\
Error: connect ECONNREFUSED 127.0.0.1:5432
    at TCPConnectWrap.afterConnect [as oncomplete] (node:net:1555:16)
    at async Cart.add (/app/cart.ts:4:9) {
  errno: -111,
  code: 'ECONNREFUSED'
}""",
    "node uncaught": """\
/app/cart.js:4
throw new TypeError("no basket");
^

TypeError: no basket
    at Object.<anonymous> (/app/cart.js:4:7)

Node.js v20.11.0""",
    "c#": """\
Unhandled exception. System.InvalidOperationException: no basket
 ---> System.IO.IOException: closed
   at Shop.Basket.Total() in /src/Basket.cs:line 17
   --- End of inner exception stack trace ---
--- End of stack trace from previous location ---
   at Shop.Program.Main()""",
    "rust": """\
thread 'main' panicked at src/main.rs:4:5:
index out of bounds: the len is 3 but the index is 7
stack backtrace:
   0: rust_begin_unwind
             at /rustc/90b35a6/library/std/src/panicking.rs:665:5
   1: shop::main
note: Some details are omitted, run with `RUST_BACKTRACE=full` for a verbose backtrace.""",
    "c": """\
==7==ERROR: AddressSanitizer: heap-use-after-free on address 0x602000000010
READ of size 4 at 0x602000000010 thread T0
    #0 0x4c3a1b in add /src/cart.c:4:9
    #1 0x7f12 in __libc_start_main""",
    "c++": """\
terminate called after throwing an instance of 'std::out_of_range'
  what():  vector::_M_range_check
#0  0x00007f12 in raise () from /lib/libc.so.6
Aborted (core dumped)""",
    "ruby": """\
/app/cart.rb:4:in 'Cart#add': no basket (RuntimeError)
\tfrom /app/cart.rb:9:in '<main>'""",
    "rails": """\
NoMethodError (undefined method `total' for nil):

app/models/cart.rb:4:in `add'
app/controllers/carts_controller.rb:9:in `create'""",
    "php": """\
PHP Fatal error:  Uncaught RuntimeException: no basket in /app/Cart.php:4
Stack trace:
#0 /app/index.php(9): Shop\\Cart->add()
#1 [internal function]: main()
#2 {main}

Next Shop\\OrderException: failed in /app/Order.php:7
Stack trace:
#0 {main}
  thrown in /app/Order.php on line 7""",
}
PREFIXES = ["", "2025-03-04T10:00:00.123456789Z stderr F ", "2025-03-04T10:00:00.123456789Z ", "cart-1  | "]


def heads_of(lines, prefix=""):
    return heads([read(prefix + line) for line in lines])


@pytest.mark.parametrize("prefix", [*PREFIXES, "Mar  4 10:00:00 web shop[7]: "])
@pytest.mark.parametrize("name", TRACES)
def test_a_trace_follows_an_error_line_and_ends(name, prefix):
    trace = TRACES[name].split("\n")
    lines = ["2025-03-04 10:00:00 ERROR request failed", *trace, "back to work"]
    assert heads_of(lines, prefix) == [0] * (len(trace) + 1) + [len(trace) + 1]


@pytest.mark.parametrize("before", ["2025-03-04 10:00:00 INFO health check ok", "GET /healthz 200"])
@pytest.mark.parametrize("name", TRACES)
def test_a_trace_after_a_line_below_warn_is_its_own_head(name, before):
    trace = TRACES[name].split("\n")
    assert heads_of([before, *trace]) == [0] + [1] * len(trace)


@pytest.mark.parametrize("name", TRACES)
def test_a_joined_trace_is_named_after_its_first_line(name):
    assert read({"log": f"ERROR request failed\n{TRACES[name]}\n"}).words == "request failed"


def test_frames_with_no_head_are_orphans():
    frames = ["\tat com.example.Cart.add(Cart.java:4)", "\t... 2 more"]
    assert heads_of(frames) == [None, None]
    assert heads_of(["INFO health check ok", *frames]) == [0, None, None]


def test_a_second_trace_is_its_own_head():
    trace = TRACES["python"].split("\n")[:5]
    assert heads_of(["WARN slow", *trace, *trace]) == [0] * 6 + [6] * 5


def test_zap_prints_frames_with_no_opening_line():
    lines = [
        "ERROR\tcart.go:4\tfailed",
        "main.(*Cart).Add",
        "\t/src/cart.go:4",
        "main.main",
        "\t/src/main.go:9",
    ]
    assert heads_of(lines) == [0] * 5


@pytest.mark.parametrize(
    "line",
    [
        "  indented text",
        "at capacity (4)",
        "done: 3",
        "ready",
        "",
        "flush()",
        '{"level":"info","msg":"KeyError: a"}',
    ],
)
def test_ordinary_lines_follow_nothing(line):
    assert heads_of(["ERROR request failed", line]) == [0, 1]


def test_a_message_takes_the_level_of_a_header_on_the_line_before():
    lines = [
        "info: Shop.Cart[0]",
        "      Basket 4 saved",
        "fail: Shop.Cart[0]",
        "      Checkout of 4 crashed",
        "      System.InvalidOperationException: no basket",
        "         at Shop.Cart.Pay()",
    ]
    found = [read(line) for line in lines]
    assert heads(found) == [0, 1, 2, 3, 3, 3]
    assert [each.severity for each in found[:4]] == [Level.INFO, Level.INFO, Level.ERROR, Level.ERROR]
