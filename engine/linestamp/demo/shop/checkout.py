import logging
import random

from .cart import CartStore

log = logging.getLogger(__name__)


def charge(order: str, cents: int, chance: random.Random) -> None:
    if chance.random() < 0.1:
        log.warning(
            "Payment gateway is slow, retrying order %s after %d ms", order, chance.randrange(50, 900)
        )
    if chance.random() < 0.03:
        raise ConnectionError("the payment gateway closed the connection")
    log.info("Charged %d cents for order %s", cents, order)


def place_order(user: str, carts: CartStore, chance: random.Random) -> None:
    order = f"ord-{chance.getrandbits(32):08x}"
    try:
        charge(order, 499 * (1 + len(carts.get(user))), chance)
    except ConnectionError:
        log.exception("Could not place order %s", order)
        return
    carts.empty(user)
    log.info("Finished the request for %s", user)
