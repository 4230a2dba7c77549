import pytest

from tests.support.extraction import cases, check, describe, sites_of

CASES = r"""
$this->logger->warning('User {id} isn\'t known', ['id' => $id]);
> User 7 isn't known
= WARN User {} isn't known

Log::error("Order $id of {$user->name} failed: " . $e->getMessage());
> Order 1 of ada failed: no stock
= ERROR Order {} of {} failed: {}

$text = sprintf('Mail to %2$s', $a, $to);
$text .= $sent ? ' sent' : ' held';
error_log($text);
> Mail to ada held
= Mail to {} held | Mail to {} sent

$logger->log(LogLevel::DEBUG, <<<TEXT
    Cache $name is cold
    TEXT);
> Cache a is cold
= DEBUG Cache {} is cold

echo "Listening on ", $port, PHP_EOL;
> Listening on 80
= Listening on {}
"""


@pytest.mark.parametrize(("code", "printed", "statement"), cases(CASES))
def test_statement(code, printed, statement):
    check("cart.php", f"<?php function add() {{\n{code}\n}}", printed, statement)


def test_names_and_constants():
    source = r"""<?php
        namespace App\Shop;
        define('WHAT', 'Item');
        class Cart {
            const ADDED = ' added';
            function add() { $this->logger->info(WHAT . self::ADDED); }
        }
    """
    [site] = sites_of({"Cart.php": source})
    assert (site.scope, site.function, describe(site)) == (r"App\Shop\Cart", "add", "INFO Item added")
