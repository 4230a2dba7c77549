import random

import xxhash

from linestamp.codec.xxh3 import digest


def test_equals_the_reference_at_every_size():
    data = random.Random(1).randbytes(70_000)
    for size in [*range(2200), 65_536, 70_000]:
        assert digest(data[:size]) == xxhash.xxh3_64_intdigest(data[:size]), size
