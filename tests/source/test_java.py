import pytest

from tests.support.extraction import cases, check, describe, sites_of

CASES = r'''
log.info(String.join(" ", "Order", id, "is ready"));
> Order 4 is ready
= INFO Order {} is ready

log.info(LogMessage.format("Bean %s is ready", id));
> Bean a is ready
= INFO Bean {} is ready

LOG.info("Sent " + count + " items to " + user.name());
> Sent 3 items to ada
= INFO Sent {} items to {}

LOG.warn(MARKER, "Retry {} of {} with \\{} left", n, max, e);
> Retry 1 of 5 with {} left
= WARN Retry {} of {} with {} left

LOG.error(String.format(Locale.ROOT, "%5d%% of %s at %tT%n", n, disk, now), e);
>    93% of sda at 10:00:01
= ERROR {}% of {} at {}

logger.log(Level.FINE, "Can''t reach {0} after {1,number} tries", new Object[] {host, n});
> Can't reach db after 3 tries
= DEBUG Can't reach {} after {} tries

LOG.atWarn().addKeyValue("user", id).log("Quota is nearly spent");
> Quota is nearly spent
= WARN Quota is nearly spent

logger.atSevere().withCause(e).log("Lost %d rows", n);
> Lost 12 rows
= ERROR Lost {} rows

LOG.debug(() -> "Cache has " + size() + " keys");
> Cache has 9 keys
= DEBUG Cache has {} keys

LOG.info("Door is " + (open ? "open" : "shut"));
> Door is shut
= INFO Door is open | Door is shut

StringBuilder text = new StringBuilder(64);
text.append("Closed ").append(id);
if (late) text.append(" too late");
LOG.info(text.toString());
> Closed 7 too late
= INFO Closed {} | Closed {} too late

StringBuilder text = new StringBuilder("Peers: ");
for (Peer peer : peers) text.append(peer).append(", ");
LOG.info(text.toString());
> Peers: a, b, c,
= INFO Peers: {}

StringBuilder text = new StringBuilder("State of ");
describe(text);
LOG.info(text.toString());
> State of node 4
= INFO State of {}

String verb;
switch (mode) { case 1: verb = "Reading"; break; default: verb = "Writing"; }
LOG.info(verb + " block " + id);
> Writing block 5
= INFO Reading block {} | Writing block {}

String state = "new";
while (more()) { LOG.info("Job is " + state); state = next(); }
> Job is done
= INFO Job is {}

System.err.println("""
    Usage: sync \
    FILE""");
> Usage: sync FILE
= Usage: sync FILE

Log.w(TAG, "Battery at " + level);
> Battery at 4
= WARN Battery at {}
'''


@pytest.mark.parametrize(("code", "printed", "statement"), cases(CASES))
def test_statement(code, printed, statement):
    check("Cart.java", f"class Cart {{ void add() {{\n{code}\n}} }}", printed, statement)


def test_names_are_those_of_the_bytecode():
    source = """
        package shop.cart;
        class Cart {
            static { LOG.info("static block"); }
            static final Runnable HOOK = () -> LOG.info("static lambda");
            Runnable task = () -> LOG.info("field lambda");
            Cart() { LOG.info("constructor"); }
            void add() {
                items.forEach(item -> LOG.info("lambda"));
                new Thread() { public void run() { LOG.info("anonymous"); } };
            }
            enum Line { A; void total() { LOG.info("nested"); } }
        }
    """
    assert [(site.scope, site.function) for site in sites_of({"Cart.java": source})] == [
        ("shop.cart.Cart", "<clinit>"),
        ("shop.cart.Cart", "<clinit>"),
        ("shop.cart.Cart", "<init>"),
        ("shop.cart.Cart", "<init>"),
        ("shop.cart.Cart", "add"),
        ("shop.cart.Cart", "run"),
        ("shop.cart.Cart$Line", "total"),
    ]


@pytest.mark.parametrize(
    ("argument", "logger"),
    [
        ("Cart.class", "shop.Cart"),
        ("Cart.class.getName()", "shop.Cart"),
        ("Till.class", "store.Till"),
        ('"audit"', "audit"),
        ("getClass()", ""),
    ],
)
def test_logger_name(argument, logger):
    source = f"""
        package shop;
        import store.Till;
        class Cart {{
            class Line {{ void total() {{ OUT.error("No price"); }} }}
            static final Logger OUT = LoggerFactory.getLogger({argument});
        }}
    """
    assert [site.logger for site in sites_of({"Cart.java": source})] == [logger]


def test_constants_come_from_other_files_but_changing_fields_do_not():
    files = {
        "Texts.java": 'interface Texts { String PAID = "Order " + Texts.WHAT; String WHAT = "{} paid"; }',
        "Other.java": 'class Other { final String user = "nobody"; }',
        "Cart.java": """
            class Cart {
                String state = "new";
                void pay() { LOG.info(Texts.PAID, id); LOG.info("Cart of " + user + " is " + state); }
            }
        """,
    }
    assert list(map(describe, sites_of(files))) == ["INFO Order {} paid", "INFO Cart of {} is {}"]
