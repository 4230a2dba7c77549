import pytest

from tests.support.extraction import cases, check, describe, sites_of

CASES = r"""
sugar.Info("got ", n, " items today")
> got 4 items today
= INFO got {} items today

s.logf("peer %d is gone", n)
> peer 4 is gone
= peer {} is gone

s.l.With(zap.String("id", id)).Error("reserve failed", zap.Error(err))
> reserve failed
= ERROR reserve failed

slog.InfoContext(ctx, "order placed", "id", id)
> order placed
= INFO order placed

logger.LogAttrs(ctx, slog.LevelWarn, "slow", slog.String("at", "the door"))
> slow
= WARN slow

s.logger.With(zap.Int("n", n)).Error(fmt.Sprintf("lost %q after %v", key, wait), zap.Error(err))
> lost "a" after 2s
= ERROR lost {} after {}

logrus.WithField("id", id).Debugln("cache", name, "is cold")
> cache a is cold
= DEBUG cache {} is cold

log.Error().Err(err).Str("op", "read").Msgf("disk %d failed", n)
> disk 1 failed
= ERROR disk {} failed

klog.V(2).InfoS("Pod started", "pod", pod)
> Pod started
= INFO Pod started

klog.ErrorS(err, "Sync failed", "key", key)
> Sync failed
= ERROR Sync failed

log.Error(err, "unreachable", "node", node)
> unreachable
= ERROR unreachable

level.Warn(logger).Log("component", "wal", "msg", "Segment is torn")
> Segment is torn
= WARN Segment is torn

var text strings.Builder
text.WriteString("peers ")
fmt.Fprintf(&text, "up: %d", n)
log.Print(text.String())
> peers up: 3
= peers up: {}

fmt.Fprintf(os.Stderr, `no %s here`+"\n", name)
> no key here
= no {} here
"""


@pytest.mark.parametrize(("code", "printed", "statement"), cases(CASES))
def test_statement(code, printed, statement):
    check("cart.go", f"package cart\nfunc add() {{\n{code}\n}}", printed, statement)


def test_names_and_constants_of_the_package():
    files = {
        "go.mod": "module example.com/shop\n",
        "cart/texts.go": 'package cart\nconst (\n\tmsgAdded = "item added"\n)',
        "cart/cart.go": "package cart\nfunc (c *Cart[T]) Add() { go func() { slog.Info(msgAdded) }() }",
    }
    [site] = sites_of(files)
    assert (site.scope, site.function, describe(site)) == (
        "example.com/shop/cart",
        "Cart.Add",
        "INFO item added",
    )


def test_errors_and_keys_are_not_messages():
    source = """
        package cart
        func add() error {
            slog.Error(err.Error(), "key", key)
            http.Error(w, "not found", 404)
            level.Info(logger).Log("fd_limits", limits)
            return fmt.Errorf("no item %d", id)
        }
    """
    assert sites_of({"cart.go": source}) == []


def test_a_constant_may_be_named_in_lower_case():
    source = 'package main\nconst restocked = "restocked %d units"\nfunc f() { log.Printf(restocked, n) }'
    check("main.go", source, "restocked 4 units", "restocked {} units")
