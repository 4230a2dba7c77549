"""Turns the names that compilers make up into the names in the source, so that a jar and its source agree."""

import re

_LAMBDA = re.compile(
    r"lambda\$(?P<java>[^$]+)\$.*|\$anonfun\$(?P<scala>[^$]+)\$.*|(?P<kotlin>[^$]+)\$lambda.*"
)
_INITIALIZERS = {"new": "<init>", "_init_": "<init>", "static": "<clinit>"}
_CLOSURE_METHODS = ("invoke", "invokeSuspend", "apply")


def dotted(class_name: str) -> str:
    return class_name.replace("/", ".")


def simple_name(class_name: str) -> str:
    """`Line` for `org/shop/Cart$Line`."""
    return class_name.rstrip("$").rpartition("/")[2].rpartition("$")[2]


def scope_of(class_name: str) -> str:
    """Anonymous classes and closures belong to the named class around them."""
    package, slash, name = class_name.rpartition("/")
    outermost, *inner = name.split("$")
    named = (step for step in (each.lstrip("0123456789") for each in inner) if step[:1].isupper())
    return dotted(package + slash + "$".join([outermost, *named]))


def is_lambda(method_name: str) -> bool:
    return _LAMBDA.fullmatch(method_name) is not None


def supplied_text(class_name: str) -> str:
    """Names, as a constant, the text that an anonymous class supplies. Kotlin 1 makes one of `info { }`."""
    return f"{class_name}#text".upper() if class_name.rpartition("$")[2].isdigit() else ""


def is_supplier(class_name: str, method_name: str, descriptor: str) -> bool:
    returns_text = descriptor in ("()Ljava/lang/String;", "()Ljava/lang/Object;")
    return returns_text and method_name in ("get", *_CLOSURE_METHODS) and bool(supplied_text(class_name))


def is_accessor(method_name: str) -> bool:
    """Before Java 11, an inner class reads a private field of its outer class through one."""
    return method_name.startswith("access$")


def function_of(class_name: str, method_name: str) -> str:
    if found := _LAMBDA.fullmatch(method_name):
        around = found["java"] or found["scala"] or found["kotlin"]
        return _INITIALIZERS.get(around, around)
    if method_name in _CLOSURE_METHODS:  # Kotlin and Scala name a closure's class after the function
        steps = class_name.split("$")[1:]
        return next(
            (each for each in steps if each[:1].islower() and not each.startswith("anon")), method_name
        )
    return method_name


def source_path(class_name: str, source_file: str) -> str:
    package, slash, name = class_name.rpartition("/")
    return package + slash + (source_file or f"{name.partition('$')[0]}.class")
