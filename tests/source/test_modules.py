from pathlib import PurePosixPath

import pytest

from linestamp_symbols.source.extract import Modules

REPOSITORY = {
    ".git": b"",
    "py/pyproject.toml": b"",
    "py/src/acme/shop/__init__.py": b"",
    "lib/shop/__init__.py": b"",
    "go/go.mod": b"\xef\xbb\xbf// shop\r\nmodule example.com/shop\r\n",
    "web/package.json": b'{"name": "@acme/web"}',
    "web/esm/package.json": b'{"type": "module"}',
    "broken/package.json": b"{",
    "rs/Cargo.toml": b'[package]\nname = "web-shop"',
}
ABOVE = {"__init__.py": b"", "package.json": b'{"name": "stray"}', "go.mod": b"module stray"}


@pytest.mark.parametrize("checkout", ["/home/a/shop", "/build/x_1"])
@pytest.mark.parametrize(
    ("file", "module"),
    [
        ("lib/shop/cart.py", "shop.cart"),
        ("lib/shop/__init__.py", "shop"),
        ("lib/shop/migrations/first.py", "shop.migrations.first"),
        ("py/src/acme/shop/cart.py", "acme.shop.cart"),
        ("env/site-packages/acme/till.py", "acme.till"),
        ("tools/run.py", "run"),
        ("go/cart/line.go", "example.com/shop/cart"),
        ("go/vendor/example.com/till/sum.go", "example.com/till"),
        ("web/esm/cart.mjs", "@acme/web/esm/cart"),
        ("broken/cart.ts", "cart"),
        ("rs/src/main.rs", "web_shop"),
        ("rs/src/cart/line.rs", "web_shop::cart::line"),
        ("rs/src/bin/till.rs", "till"),
        ("src/net/auth.c", "auth.c"),
    ],
)
def test_a_module_does_not_depend_on_the_checkout(checkout, file, module):
    root = PurePosixPath(checkout)
    files = {root / name: data for name, data in REPOSITORY.items()}
    files |= {root.parent / name: data for name, data in ABOVE.items()}
    assert Modules(files.get).of(root / file) == module
