"""Serve made-up visitors, and log to standard output."""

import logging
import random
import sys

from .cart import CartStore
from .checkout import place_order

log = logging.getLogger("shop.web")
PRODUCTS = ("kettle", "desk lamp", "rain coat", "atlas", "tea towel")


def serve(visits: int, chance: random.Random) -> None:
    carts = CartStore()
    for visit in range(visits):
        user = f"u{chance.randrange(1000, 9000)}"
        if visit % 3 == 0:
            log.info("Health check passed in %.1f ms", chance.uniform(0.2, 4))
        for _ in range(chance.randrange(1, 4)):
            carts.get(user)
        if chance.random() < 0.6:
            carts.add(user, chance.choice(PRODUCTS))
        if chance.random() < 0.25:
            place_order(user, carts, chance)


if __name__ == "__main__":
    layout = "%(asctime)s %(levelname)s %(name)s: %(message)s"
    logging.basicConfig(stream=sys.stdout, level=logging.DEBUG, format=layout)
    serve(int(sys.argv[1]), random.Random(sys.argv[2]))
