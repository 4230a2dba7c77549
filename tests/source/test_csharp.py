import pytest

from tests.support.extraction import cases, check, describe, sites_of

CASES = r"""
_logger.LogInformation("Cart {CartId} holds {@Items:N0} {{items}}", id, items);
> Cart 7 holds 2 {items}
= INFO Cart {} holds {} {items}

_logger?.Log(LogLevel.Critical, error, $"{nameof(Add)} lost {count,4} rows");
> Add lost    2 rows
= FATAL Add lost {} rows

Log.ForContext<Cart>().Warning(error, @"No ""price"" for {Sku}", sku);
> No "price" for "A1"
= WARN No "price" for {}

var paid = LoggerMessage.Define<int>(LogLevel.Debug, new EventId(1, "Paid"), "Paid {Sum}");
> Paid 5
= DEBUG Paid {}

var text = new StringBuilder("Till ").AppendFormat("{0} is ", id);
text.Append(open switch { true => "open", _ => "shut" });
Console.WriteLine(text.ToString());
> Till 2 is shut
= Till {} is open | Till {} is shut
"""


@pytest.mark.parametrize(("code", "printed", "statement"), cases(CASES))
def test_statement(code, printed, statement):
    check("Cart.cs", f"class Cart {{ void Add() {{\n{code}\n}} }}", printed, statement)


def test_logger_message_attribute():
    source = """
        namespace Shop.Carts;
        static partial class Log {
            [LoggerMessage(EventId = 1, Level = LogLevel.Warning, Message = "Cart {Id} expired")]
            public static partial void Expired(ILogger logger, int id);
        }
    """
    [site] = sites_of({"Log.cs": source})
    assert (site.scope, site.function, describe(site)) == (
        "Shop.Carts.Log",
        "Expired",
        "WARN Cart {} expired",
    )
