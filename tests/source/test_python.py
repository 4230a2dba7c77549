import pytest

from tests.support.extraction import cases, check, describe, sites_of

CASES = r"""
from logging import error
error("Lost order %s", number)
> Lost order 4
= ERROR Lost order {}

from logging import info as say
say("Found order %s", number)
> Found order 4
= INFO Found order {}

import logging as journal
journal.error("Lost order %s", number)
> Lost order 4
= ERROR Lost order {}

sys.exit("No such profile: " + name)
> No such profile: a
= No such profile: {}

self.stdout.write(self.style.SUCCESS("Import finished"))
> Import finished
= Import finished

log.info("Build %.4s is live", "abcdef")
> Build abcd is live
= INFO Build {} is live

print(json.dumps({"message": f"Order {number} placed", "user": user}))
> Order 4 placed
= Order {} placed

log.info("Sending " + json.dumps({"message": "hello there"}))
> Sending {"message": "hello there"}
= INFO Sending {}

getattr(log, level)("Order %s is late", number)
> Order 4 is late
= Order {} is late

print("rows", count, "copied", sep=": ")
> rows: 4: copied
= rows: {}: copied

LOG.info("Took %0.2f seconds for %(what)s", 1.5)
> Took 1.50 seconds for x
= INFO Took {} seconds for {}

LOG.warning(_LW("%(kind)s %(id)s is gone"), {"kind": "Volume", "id": uuid}, instance=vm)
> Volume 4f is gone
= WARN Volume {} is gone

log.info("100% done")
> 100% done
= INFO 100% done

logging.error("Bad {} at {line:>4}: {{x}}".format(word, line=n))
> Bad token at    7: {x}
= ERROR Bad {} at {}: {x}

self.log.exception(f"Lost {count=} of {total!r} {{rows}}\t" r"in \d")
> Lost count=2 of 9 {rows}	in \d
= ERROR Lost count={} of {} {rows}	in \d

logger.log(logging.DEBUG, "Read %d of %s" % (n, "pages"))
> Read 3 of pages
= DEBUG Read {} of pages

logger.success("Saved {} as {name}", path, name=name)
> Saved a as b
= INFO Saved {} as {}

structlog.get_logger().bind(user=id).info("user_signed_in", method="token")
> user_signed_in
= INFO user_signed_in

message = "Sync failed"
if reason:
    message += ": " + reason
log.error(message)
> Sync failed: timeout
= ERROR Sync failed | Sync failed: {}

text = "never printed"
if a:
    text = "Queue is full"
elif b:
    text = "Queue is shut"
else:
    text = "Queue is away"
    raise Gone(text)
log.warning(text)
> Queue is shut
= WARN Queue is full | Queue is shut

name = "default"
for name in names:
    pass
log.info("Last pool was %s", name)
> Last pool was blue
= INFO Last pool was {}

parts = ["Stopping"]
if forced:
    parts.append("by force")
log.info("Now: %s", " ".join(["Stopping", "worker", name]))
> Now: Stopping worker w1
= INFO Now: Stopping worker {}

print("Found", n, "files", file=sys.stderr)
> Found 2 files
= Found {} files

log.info("Summary:\n  %s rows\n", n)
> Summary:
= INFO Summary: | Summary:⏎  {} rows

log.info("\033[32mReady\033[0m on %s", port)
> Ready on 80
= INFO Ready on {}
"""


@pytest.mark.parametrize(("code", "printed", "statement"), cases(CASES))
def test_statement(code, printed, statement):
    check("cart.py", code, printed, statement)


def test_names():
    source = """
        LOG = logging.getLogger(__name__)
        class Cart:
            def add(self):
                LOG.info("Added")
    """
    [site] = sites_of({"shop/__init__.py": "", "shop/cart.py": source})
    assert (site.scope, site.function, site.logger, site.line) == ("shop.cart", "Cart.add", "shop.cart", 5)


def test_constants_follow_imports():
    files = {
        "texts.py": 'FULL = "Disk %s is full"',
        "other.py": 'FULL = "Bus is full"',
        "disk.py": "from texts import FULL\nimport other\nlog.error(other.FULL)",
        "cart.py": "from texts import FULL\ndef add():\n    log.error(FULL, name)",
    }
    assert list(map(describe, sites_of(files))) == ["ERROR Bus is full", "ERROR Disk {} is full"]


def test_a_constant_that_a_subclass_overrides_is_a_hole():
    source = """
        class Job:
            KIND = "job"
            def run(self):
                log.info("Running the %s now", self.KIND)
    """
    files = {"job.py": source, "backup.py": 'class Backup(Job):\n    KIND = "backup"'}
    assert list(map(describe, sites_of(files))) == ["INFO Running the {} now"]


def test_other_calls_are_not_statements():
    source = 'parser.error("bad flag")\nraise ValueError("bad value")\nlog.info(text)\nlog.info("%s", text)'
    assert sites_of({"cli.py": source}) == []


def test_a_logger_from_a_base_class_needs_no_telling_name():
    base = "class Base:\n    def __init__(self):\n        self.out = logging.getLogger('jobs')"
    job = "class Job(Base):\n    def run(self):\n        self.out.error('Job failed')"
    check("job.py", job, "Job failed", "ERROR Job failed", **{"base.py": base})
