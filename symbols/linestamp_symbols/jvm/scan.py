"""One class file in, its calls out, ready for `link`."""

import re
import struct
from collections.abc import Sequence
from functools import lru_cache

from linestamp_symbols.jvm import naming
from linestamp_symbols.jvm.classfile import ClassFile, Member
from linestamp_symbols.source import names
from linestamp_symbols.source.extract import Scan, parse_wrappers
lazy from linestamp_symbols.jvm.interpreter import Interpreter

_TAKES_TEXT = re.compile(r"\(.*(java/lang/(String|CharSequence);|Supplier;|Function0;).*\)")
_PLATFORM = ("java/", "javax/", "kotlin/", "scala/collection/", "scala/runtime/")
_PLATFORM_PRINTERS = ("java/io/PrintStream", "java/util/logging/Logger", "java/lang/System$Logger")
_CALL = re.compile(rb"[\xb6-\xb9](?=(..))", re.DOTALL)
_INVOKE_DYNAMIC = b"\xba"

Outline = dict[int, bytes]
"""Names by line number, in place of source."""


def scan_class(data: bytes, wrappers: Sequence[str] = ()) -> tuple[Scan, Outline]:
    try:
        return _scan(ClassFile(data), wrappers)
    except (LookupError, ValueError, struct.error) as error:
        cause = error if type(error) is ValueError else "it is damaged or cut short"
        return Scan("", "", "java", problem=f"not a sound class file: {cause}"), {}


def _scan(file: ClassFile, wrappers: Sequence[str]) -> tuple[Scan, Outline]:
    named = parse_wrappers(wrappers)
    wrapper_names = {names.last_name(wrapper.path) for wrapper in named}

    def may_log(method: Member) -> bool:
        return method.name in wrapper_names or _may_log(method)

    scan = Scan(naming.source_path(file.name, file.source_file), naming.dotted(file.name), "java")
    # Most methods give no text to anything. A search of their bytes shows that far sooner than a run.
    telling = {
        index.to_bytes(2)
        for index, method in file.called_methods()
        if may_log(method) or _makes_logger(method)
    }
    if not (telling or naming.supplied_text(file.name)):
        return scan, {}
    methods = list(file.methods())
    worth_a_run = {method for method in methods if not telling.isdisjoint(_CALL.findall(method.code))}
    worth_a_run.update(
        method
        for method in methods
        if naming.is_accessor(method.name) or naming.is_supplier(file.name, method.name, method.descriptor)
    )
    has_telling_lambda = any(naming.is_lambda(method.name) for method in worth_a_run)
    interpreter = Interpreter(file, scan, may_log, lambda path: any(each.fits(path) for each in named))
    for method in methods:
        makes_one = has_telling_lambda and _INVOKE_DYNAMIC in method.code
        if (method in worth_a_run or makes_one) and not naming.is_lambda(method.name):
            interpreter.run_method(method)
    while interpreter.lambdas:
        if (method := interpreter.lambdas.popitem()[1]) in worth_a_run:
            interpreter.run_method(method)
    scan.calls = interpreter.calls
    return scan, {line: " ".join(used).encode() for line, used in interpreter.outline.items()}


def _makes_logger(method: Member) -> bool:
    return method.name.startswith(("getLog", "getFormatterLog"))


@lru_cache(maxsize=1 << 16)
def _may_log(method: Member) -> bool:
    """A logger's method, or any method of the program that takes text and so may pass it to one."""
    if method.name == "<init>":
        return False
    if method.owner.startswith(_PLATFORM):
        return method.owner in _PLATFORM_PRINTERS
    return bool(_TAKES_TEXT.match(method.descriptor)) or (
        "Ljava/lang/Object;" in method.descriptor and names.is_logging_function(method.name)
    )
