import logging

log = logging.getLogger(__name__)


class CartStore:
    def __init__(self) -> None:
        self._carts: dict[str, list[str]] = {}

    def get(self, user: str) -> list[str]:
        items = self._carts.setdefault(user, [])
        log.debug(
            "Cart cache lookup for user %s returned %d items from shard %d", user, len(items), len(user) % 4
        )
        return items

    def add(self, user: str, product: str) -> None:
        self.get(user).append(product)
        log.info(f"Added {product} to the cart of {user}")

    def empty(self, user: str) -> None:
        self._carts.pop(user, None)
        log.info("Finished the request for %s", user)
