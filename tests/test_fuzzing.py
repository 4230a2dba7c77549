import pytest

from benchmarks.fuzzing import TARGETS, fuzz


@pytest.mark.parametrize("target", TARGETS)
def test_mutated_input_is_taken_or_clearly_refused(target):
    assert fuzz(target, rounds=300, seed=7) > 30
