import pytest

from tests.support.extraction import cases, check, describe, sites_of

CASES = r"""
const { error } = require('./logger');
error('Upload failed');
> Upload failed
= ERROR Upload failed

console.log(JSON.stringify({ level: 'info', msg: 'Order placed', id }));
> Order placed
= Order placed

console.log(chalk.red.bold(`Build ${id} failed`), 'again');
> Build 4 failed again
= Build {} failed again

console.error("Upload of %s failed:", name, error.code);
> Upload of a.png failed: 413
= ERROR Upload of {} failed: {}

console.log(`Listening on ${host}:${port}`);
> Listening on a:80
= Listening on {}:{}

req.log.info({ user, note: "first visit" }, "Signed in");
> Signed in
= INFO Signed in

logger.log({ level: "warn", message: 'Disk is ' + used + '% full' });
> Disk is 93% full
= WARN Disk is {}% full

logger.log("error", "Charge refused");
> Charge refused
= ERROR Charge refused

log.debug("Cache miss", details);
> Cache miss
= DEBUG Cache miss | Cache miss {}

let text = "Job queued";
if (late) text += " late";
this.logger?.warn(text);
> Job queued late
= WARN Job queued | Job queued late

let state = "idle";
timer(() => console.info("Worker is " + state));
state = next();
> Worker is busy
= INFO Worker is {}
"""


@pytest.mark.parametrize(("code", "printed", "statement"), cases(CASES))
def test_statement(code, printed, statement):
    check("cart.js", f"function add() {{\n{code}\n}}", printed, statement)


def test_names():
    source = """
        const pay = async (sum) => { items.forEach((item) => console.log("Paying")); };
        class Cart { add() { console.log("Adding"); } }
    """
    sites = sites_of({"package.json": '{"author": {"name": "x"}, "name": "shop"}', "src/cart.js": source})
    assert [(site.scope, site.function) for site in sites] == [
        ("shop/src/cart", "pay"),
        ("shop/src/cart", "Cart.add"),
    ]


@pytest.mark.parametrize("file", ["cart.ts", "cart.tsx"])
def test_typescript_constants(file):
    files = {
        "texts.ts": """
            export enum Events { Paid = "Order paid" }
            export const TEXTS = { lost: "Order lost" } as const;
        """,
        file: """
            import { Events, TEXTS } from "./texts";
            function pay(sum: number): void { logger!.info(Events.Paid); logger.warn(TEXTS.lost); }
        """,
    }
    assert list(map(describe, sites_of(files))) == ["INFO Order paid", "WARN Order lost"]
