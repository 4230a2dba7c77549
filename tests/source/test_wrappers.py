import pytest

from linestamp_symbols.errors import SymbolsError
from linestamp_symbols.source.extract import parse_wrappers
from tests.support.extraction import describe, sites_of

C_LOGGER = """
    static void emit(int level, const char *suffix, const char *fmt, va_list args) {
        char text[512], whole[512];
        const char *word = NULL;
        switch (level) {
        case 1: word = "error"; break;
        case 2: word = "warning"; break;
        case 3: word = "debug"; break;
        }
        vsnprintf(text, sizeof text, fmt, args);
        if (suffix != NULL)
            snprintf(whole, sizeof whole, "%s: %s: %s", word, text, suffix);
        else
            snprintf(whole, sizeof whole, "%s: %s", word, text);
        syslog(priority(level), "%s", whole);
    }
    void tell(const char *fmt, ...) { va_list ap; va_start(ap, fmt); emit(LEVEL_INFO, NULL, fmt, ap); }
    void mutter(const char *fmt, ...) { va_list ap; va_start(ap, fmt); emit(LEVEL_DEBUG, NULL, fmt, ap); }
    void moan(const char *fmt, ...) { va_list ap; va_start(ap, fmt); emit(LEVEL_ERROR, "retrying", fmt, ap); }
    #define tell_here(fmt, ...) tell("%s: " fmt, __func__, __VA_ARGS__)
"""


def statements(files, function, wrappers=()):
    return [describe(site) for site in sites_of(files, wrappers) if site.function.endswith(function)]


@pytest.mark.parametrize(
    ("code", "statement"),
    [
        ('tell("%s user %s", known ? "Known" : "New", name);', "INFO Known user {} | New user {}"),
        ('moan("no route to %s", host);', "ERROR no route to {}: retrying"),
        ('tell_here("slot %d is free", n);', "INFO serve: slot {} is free"),
        ('void (*out)(const char *, ...) = mutter; if (loud) out = tell; out("key %d", n);', "key {}"),
    ],
)
def test_c_wrappers_of_wrappers(code, statement):
    assert statements({"out.c": C_LOGGER, "main.c": f"void serve() {{ {code} }}"}, "serve") == [statement]


def test_a_wrapper_gives_its_prefix_level_and_logger():
    source = """
        OUT = logging.getLogger("pool")
        class Pool:
            def _note(self, message, *args):
                OUT.warning("pool %s: " + message, self.name, *args)
            def take(self):
                self._note("no %s left", "sockets")
    """
    site = sites_of({"pool.py": source})[-1]
    assert (describe(site), site.logger, site.line) == ("WARN pool {}: no sockets left", "pool", 7)


def test_a_prefix_without_words_may_be_the_header():
    files = {
        "out.js": "export function say(...args) { console.log(`[${now()}]`, ...args); }",
        "app.js": 'import { say } from "./out.js";\nfunction start() { say("Bound to", port); }',
    }
    assert statements(files, "start") == ["Bound to {} | [{}] Bound to {}"]


def test_overloads_pass_the_level_on():
    files = {
        "Out.java": """
            class Out {
                static void put(String text) { put(Level.WARNING, text); }
                static void put(Level level, String text) { LOG.log(level, text); }
            }
        """,
        "Cart.java": 'class Cart { void add() { Out.put("Cart is full"); list.put("Not a statement"); } }',
    }
    assert statements(files, "add") == ["WARN Cart is full"]


def test_a_function_that_logs_a_value_keeps_its_statement():
    source = """
        def connect(host):
            log.info("Connecting to %s", host)
        def hang_up(message):
            log.info("Disconnecting: %s", message)
            flush(); notify(); close(); release(); forget()
        def main():
            connect("the database")
            hang_up("too many errors")
    """
    assert list(map(describe, sites_of({"net.py": source}))) == [
        "INFO Connecting to {}",
        "INFO Disconnecting: {}",
    ]


def test_a_loop_is_a_statement_in_its_callers_words():
    source = """
        class Env {
            static void list(String text) { for (Entry e : all()) LOG.info(text + e); }
            void client() { list("Client has "); }
            void server() { list("Server has "); }
        }
    """
    [site] = sites_of({"Env.java": source})
    assert (site.function, describe(site)) == ("list", "INFO Client has {} | Server has {}")


def test_wrappers_that_call_each_other_end():
    source = """
        def ping(msg): log.info(msg); pong("a " + msg)
        def pong(msg): ping(msg + msg); pong(msg)
        def main(): ping("Ball is out")
    """
    [statement] = statements({"game.py": source}, "main")
    assert "Ball is out" in statement.removeprefix("INFO ").split(" | ")


def test_named_wrappers():
    files = {
        "app.py": 'def main():\n    self.audit.record("user one", "Paid %d", n)\n    shout("Till is open")'
    }
    assert statements(files, "main") == []
    assert statements(files, "main", ["audit.record:2:warn", "shout"]) == ["WARN Paid {}", "Till is open"]


@pytest.mark.parametrize(
    ("spec", "cause"),
    [("", "NAME"), ("a b", "NAME"), ("say:0", "position 1"), ("say:1:loud", "level must be")],
)
def test_a_bad_wrapper_is_refused(spec, cause):
    with pytest.raises(SymbolsError, match=cause):
        parse_wrappers([spec])


def test_a_wrapper_that_passes_on_everything():
    source = """
        class Server:
            def say(self, *args: Any, **options: Any) -> None:
                self.logger.debug(*args, **options)
            def main(self):
                self.say("Client %s left", name)
                self.log_warning("No source for this one")
    """
    assert statements({"server.py": source}, "main") == [
        "DEBUG Client {} left",
        "WARN No source for this one",
    ]


def test_a_label_beside_the_message_is_not_a_message():
    source = """
        function note(message, area) { console.info(`${area}: ${lazy ? message() : message}`); }
        function main() { note("Door is open", "hall"); }
    """
    assert statements({"app.js": source}, "main") == ["INFO hall: Door is open"]
