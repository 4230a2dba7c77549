import pytest

from tests.support.extraction import cases, check, describe, sites_of

CASES = r"""
Rails.logger.info "Rendered #{name} in #{ms}ms"
> Rendered home in 3ms
= INFO Rendered {} in {}ms

@log.debug("worker") { 'Job #{1} done' }
> Job #{1} done
= DEBUG Job #{1} done

logger.error format("%<code>d from %{host}", code: 500, host: host)
> 500 from db
= ERROR {} from {}

text = +"Import finished"
text << " with errors" unless clean
logger.warn(text)
> Import finished with errors
= WARN Import finished | Import finished with errors

$stderr.puts <<~TEXT
  No such task: #{task}
TEXT
> No such task: sync
= No such task: {}

logger.add(Logger::FATAL, "Lost %s" % [name])
> Lost db
= FATAL Lost {}
"""


@pytest.mark.parametrize(("code", "printed", "statement"), cases(CASES))
def test_statement(code, printed, statement):
    check("cart.rb", f"def add\n{code}\nend", printed, statement)


def test_names_and_constants():
    source = """
        module Shop
          class Cart
            Added = "Item added".freeze
            def self.add
              items.each { |item| logger.info(Added) }
            end
          end
        end
    """
    [site] = sites_of({"cart.rb": source})
    assert (site.scope, site.function, describe(site)) == ("Shop::Cart", "add", "INFO Item added")
