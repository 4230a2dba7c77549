import pytest

from tests.support.chaos import FluentBitPeers, run_chaos
from tests.support.programs import need


@pytest.mark.parametrize("pods", [False, True], ids=["lasting state", "state deleted with each kill"])
def test_no_acked_event_is_lost(tmp_path, moto_s3, pods):
    outcome = run_chaos(tmp_path, moto_s3, events=20_000, kills=4, seed=1, pods=pods, lasting=0.5)
    assert outcome.missing == 0
    assert min(outcome.forwarded, outcome.archived) > 5_000


def test_no_line_is_lost_between_two_fluent_bits(tmp_path, moto_s3):
    need("fluent-bit")
    outcome = run_chaos(tmp_path, moto_s3, events=20_000, kills=2, seed=2, peers=FluentBitPeers, lasting=0.5)
    assert outcome.missing == 0
