import pytest

from tests.support.extraction import cases, check, describe, sites_of

CASES = r"""
writeln!(std::io::stderr(), "cannot read {}", path).unwrap();
> cannot read a
= cannot read {}

log::warn!("Retry {n} of {} for {:?} {{soon}}", max, key);
> Retry 1 of 3 for "a" {soon}
= WARN Retry {} of {} for {} {soon}

info!(target: "audit", user.name = "some one", %id, "Signed in");
> Signed in
= INFO Signed in

event!(Level::ERROR, code = 5, "Disk is {}", if full { "full" } else { "gone" });
> Disk is gone
= ERROR Disk is full | Disk is gone

let mut text = format!("Peer {}", id);
text.push_str(" left");
eprintln!("{text}");
> Peer 3 left
= Peer {} left

let Some(host) = host else { error!(r#"No "host" given"#); return; };
> No "host" given
= ERROR No "host" given

tokio::select! { _ = stop.recv() => { debug!("Told to \
    stop"); } }
> Told to stop
= DEBUG Told to stop
"""


@pytest.mark.parametrize(("code", "printed", "statement"), cases(CASES))
def test_statement(code, printed, statement):
    check("cart.rs", f"fn add() {{\n{code}\n}}", printed, statement)


def test_names():
    source = 'mod line { impl<T> Total for Line<T> { fn total(&self) { info!(target: "till", "Summed"); } } }'
    [site] = sites_of({"Cargo.toml": '[package]\nname = "web-shop"', "src/cart/mod.rs": source})
    assert (site.scope, site.function, site.logger) == ("web_shop::cart::line", "Line.total", "till")


def test_a_macro_is_a_wrapper():
    source = """
        macro_rules! note { ($($arg:tt)*) => { warn!("relay: {}", format_args!($($arg)*)) }; }
        fn main() { note!("port {} is taken", port); }
    """
    assert describe(sites_of({"main.rs": source})[-1]) == "WARN relay: port {} is taken"
