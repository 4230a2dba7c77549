from collections import defaultdict
from itertools import accumulate

from hypothesis import given
from hypothesis import strategies as st

from linestamp.meter.cells import Cells

amounts = st.integers(0, 2**40) | st.integers(0, 300)
additions = st.tuples(st.integers(-700, 700), st.integers(0, 5) | amounts, amounts, amounts, amounts)


def numbers_in(width, data):
    return [int.from_bytes(data[at : at + width], "little") for at in range(0, len(data), width)]


@given(st.lists(additions, max_size=40))
def test_coarser_buckets_hold_the_sums_of_what_was_added(added):
    fine, coarse, expected = Cells(10), Cells(300), defaultdict(lambda: (0, 0, 0))
    for moment, series, *values in added:
        fine.add(moment, series, *values)
        key = moment // 300 * 300, series
        expected[key] = tuple(map(sum, zip(expected[key], values, strict=True)))
    coarse.add_all(fine)
    found = []
    for start, columns in coarse.buckets():
        gaps, *sums = (numbers_in(*column) for column in columns)
        found += [
            ((start, series), tuple(rest)) for series, *rest in zip(accumulate(gaps), *sums, strict=True)
        ]
    assert found == sorted(expected.items())
    for series, span in coarse.spans().items():
        starts = [start for start, other in expected if other == series]
        assert span == [min(starts), max(starts)]
