"""A value that spells out another statement must not get its hash, or a rule for that one hides the line."""

import pytest

from tests.support.statements import stamper_of, statement

NOISY = {
    "Health check passed without any problem": "Health check passed without any problem",
    "Health check passed for the backend {}": "Health check passed for the backend b1",
    "{} answered the health check in time": "b1 answered the health check in time",
    "{} answered the health probe after {}": "b1 answered the health probe after 3ms",
    "[{}] finished the periodic health check": "[b1] finished the periodic health check",
}
HOSTS = [
    "Invalid user {} from {}",
    "Login failed for {}",
    "Bad user {}",
    "login: {}",
    "user={}",
    'Rejected name="{}"',
    "{} failed to log in",
    "{} tried the wrong password for {}",
]
HEADERS = ["", "2026-03-01 10:15:02,114 INFO ", "2026-03-01 10:15:02,114 INFO shop.cart - "]


@pytest.mark.parametrize("header", HEADERS)
@pytest.mark.parametrize("host", HOSTS)
def test_a_value_never_takes_the_hash_of_the_statement_it_spells(host, header):
    stamper = stamper_of(host, *NOISY)
    for template, message in NOISY.items():
        assert stamper.stamp(header + message).pattern_hash == statement(template).pattern_hash
        stamp = stamper.stamp(header + host.replace("{}", message, 1).replace("{}", "x"))
        assert stamp.statement in (None, statement(host)), message


@pytest.mark.parametrize("message", NOISY.values())
def test_the_line_keeps_its_own_statement_where_that_is_clear(message):
    stamp = stamper_of(HOSTS[0], *NOISY).stamp(f"Invalid user {message} from 10.0.0.1")
    assert stamp.statement == statement(HOSTS[0])


def test_the_logger_settles_which_is_the_value():
    outer = statement("Login failed for {}", scope="shop.auth")
    inner = statement("{} answered the health check in time", scope="shop.health")
    stamper = stamper_of(outer, inner)
    line = "2026-03-01 10:15:02 INFO {} - Login failed for b1 answered the health check in time"
    assert stamper.stamp(line.format("shop.auth")).statement == outer
    assert stamper.stamp(line.format("shop.health")).statement == inner


def test_words_in_trailing_context_do_not_count():
    done, failed = statement("Import job {} finished"), statement("Import job {} failed because of {}")
    line = 'Import job 7 finished note="last one failed because of a typo"'
    assert stamper_of(done, failed).stamp(line).statement == done


def test_a_second_line_in_a_value_does_not_count():
    stamp = stamper_of("Login failed for {}", *NOISY).stamp("Login failed for x\n" + next(iter(NOISY)))
    assert stamp.statement == statement("Login failed for {}")
