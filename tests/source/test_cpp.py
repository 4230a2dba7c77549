import pytest

from tests.support.extraction import cases, check, describe, sites_of

CASES = r"""
LOG(WARNING) << "Shard " << id << " is slow" << std::endl;
> Shard 3 is slow
= WARN Shard {} is slow

PLOG(ERROR) << "Cannot map " << path;
> Cannot map /a: No such file
= ERROR Cannot map {}: {}

spdlog::info("Loaded {:>3} of {} tiles", n, total);
> Loaded   1 of 4 tiles
= INFO Loaded {} of {} tiles

logger->error(fmt::format(R"(Bad key "{}")", key));
> Bad key "x"
= ERROR Bad key "{}"

std::ostringstream text;
text << "Queue " << name;
text << " drained";
std::cerr << text.str() << '\n';
> Queue a drained
= Queue {} drained

std::string text("Peer ");
text += name + " left";
qWarning() << text;
> Peer b left
= WARN Peer {} left

BOOST_LOG_TRIVIAL(info) << "Bound to " << port;
> Bound to 80
= INFO Bound to {}
"""


@pytest.mark.parametrize(("code", "printed", "statement"), cases(CASES))
def test_statement(code, printed, statement):
    check("cart.cc", f"void add() {{\n{code}\n}}", printed, statement)


def test_names():
    source = 'namespace shop { const Line &Cart::add(int n) { LOG(INFO) << "Added"; } }'
    [site] = sites_of({"src/cart.cc": source})
    assert (site.scope, site.function, describe(site)) == ("cart.cc", "Cart.add", "INFO Added")
