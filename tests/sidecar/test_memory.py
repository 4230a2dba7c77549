import pytest

from linestamp.sidecar.memory import Memory


def test_an_upload_leaves_senders_half_the_budget_and_gives_its_share_back_even_if_it_fails():
    memory, woken = Memory(1000), []
    with pytest.raises(OSError, match="refused"), memory.lent(10**9):
        memory.in_flight += 499
        assert memory.may_process
        memory.in_flight += 1
        assert not memory.may_process
        memory.waiters[lambda: woken.append(memory.in_flight)] = None
        raise OSError("refused")
    assert woken == [500]
