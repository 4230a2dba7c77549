import random
import time

import pytest

from linestamp.replay import turns


@pytest.fixture(params=[1, 2, 4], autouse=True)
def cores(request, monkeypatch):
    monkeypatch.setattr(turns, "usable_cores", lambda: request.param)


def dawdling(seen, failing=None):
    def work(item, in_turn):
        chance = random.Random(item)
        for step, passed in enumerate(seen):
            time.sleep(chance.random() / 1000)
            if (item, step) == failing:
                raise LookupError(item)
            with in_turn():
                passed.append(item)

    return work


def test_each_step_goes_in_order():
    seen = [], []
    turns.work_in_turns(iter(range(200)), dawdling(seen))
    assert seen == (list(range(200)), list(range(200)))


@pytest.mark.parametrize("step", [0, 1])
def test_items_before_a_failed_one_finish_and_later_ones_do_not(step):
    seen = [], []
    with pytest.raises(LookupError, match="30"):
        turns.work_in_turns(iter(range(10**9)), dawdling(seen, (30, step)))
    assert seen[1] == list(range(30))


def test_what_was_read_before_an_error_is_finished():
    def items():
        yield from range(30)
        raise OSError("gone")

    seen = [], []
    with pytest.raises(OSError, match="gone"):
        turns.work_in_turns(items(), dawdling(seen))
    assert seen[1] == list(range(30))
