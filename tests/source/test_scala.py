import pytest

from tests.support.extraction import cases, check, describe, sites_of

CASES = r'''
logger.error(cause)(s"Job $id failed")
> Job 4 failed
= ERROR Job {} failed

Console.err.println("Job " + id + " failed")
> Job 4 failed
= Job {} failed

logger.info(s"Stage $id took ${end - start} ms")
> Stage 1 took 20 ms
= INFO Stage {} took {} ms

logWarning(f"Heap is $used%.1f%% full")
> Heap is 91.5% full
= WARN Heap is {}% full

info("Serving %s:%d" format (host, port))
> Serving a:80
= INFO Serving {}:{}

var text = "Task " + id
text += (result match { case Ok => " passed"; case _ => " failed" })
log.error(text)
> Task 4 failed
= ERROR Task {} failed | Task {} passed

println("""|Ready now""".stripMargin)
> Ready now
= Ready now
'''


@pytest.mark.parametrize(("code", "printed", "statement"), cases(CASES))
def test_statement(code, printed, statement):
    check("Cart.scala", f"object Cart {{ def add(): Unit = {{\n{code}\n}} }}", printed, statement)


def test_names():
    source = """
        package shop
        package cart
        object Cart {
          val out = LoggerFactory.getLogger(classOf[Till])
          class Line { def total() = out.error("No price") }
        }
    """
    [site] = sites_of({"Cart.scala": source})
    assert (site.scope, site.function, site.logger) == ("shop.cart.Cart$Line", "total", "shop.cart.Till")
    assert describe(site) == "ERROR No price"
