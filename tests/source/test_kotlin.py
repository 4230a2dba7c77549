import pytest

from tests.support.extraction import cases, check, describe, sites_of

CASES = r'''
logger.warn(e) { "Order $id of ${user.name} costs \$5" }
> Order 1 of ada costs $5
= WARN Order {} of {} costs $5

log.info("Paid {} in {}", sum, if (cash) "cash" else "kind")
> Paid 3 in kind
= INFO Paid {} in cash | Paid {} in kind

val verb = when (mode) {
    1 -> "Opened"
    else -> "Closed"
}
log?.debug("$verb till %d".format(n))
> Closed till 2
= DEBUG Closed till {} | Opened till {}

println("""
    Ready on $port
    """.trimIndent())
> Ready on 80
= Ready on {}
'''


@pytest.mark.parametrize(("code", "printed", "statement"), cases(CASES))
def test_statement(code, printed, statement):
    check("Cart.kt", f"fun add() {{\n{code}\n}}", printed, statement)


def test_names():
    source = """
        package shop
        fun main() { log.info("Starting") }
        class Cart(@Value($$"${size}") val size: Int) {
            fun add() { log.info(ADDED) }
            companion object {
                const val ADDED = "Added"
                fun make() { log.info("Made") }
            }
        }
    """
    assert [(site.scope, site.function, describe(site)) for site in sites_of({"app.kt": source})] == [
        ("shop.AppKt", "main", "INFO Starting"),
        ("shop.Cart", "add", "INFO Added"),
        ("shop.Cart$Companion", "make", "INFO Made"),
    ]
