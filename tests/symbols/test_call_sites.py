"""Real libraries at DEBUG say which call printed each line; the hash must agree without being told."""

from benchmarks.call_sites import python_libraries
from benchmarks.call_sites.scoring import score
from linestamp_symbols.build import build
from linestamp_symbols.library import save


def test_python_libraries_get_the_statement_that_printed_them(tmp_path):
    save(build(python_libraries.sources()).library, tmp_path / "python.lib")
    result = score(python_libraries.record(), tmp_path / "python.lib", shows_logger=True)
    assert result.statements >= 80
    assert len(result.absent) < result.judged / 10
    assert result.right_percent >= 99, result.misses()
    assert result.wrong_percent <= 0.1, result.misses()
