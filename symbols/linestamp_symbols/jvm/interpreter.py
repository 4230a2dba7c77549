"""Follows text through a class's methods, and notes the calls that are given some.

The notes are those that source extraction takes, so one linker knows loggers, levels and wrappers for both.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence

from linestamp_symbols import limits
from linestamp_symbols.jvm import naming, text
from linestamp_symbols.jvm.classfile import ClassFile, ClassName, Member, Method, signature
from linestamp_symbols.jvm.flow import Flow
from linestamp_symbols.jvm.frame import Frame, Made, Slot
from linestamp_symbols.jvm.instructions import Instruction, Op
from linestamp_symbols.source import names
from linestamp_symbols.source.facts import Call, Definition, Function, Scan
from linestamp_symbols.source.values import HOLE, TEXT, Hole, Param, Ref, Value, either, items

_WIDTH = {"J": 2, "D": 2, "V": 0}
_LOGGER_FACTORIES = ("getLogger", "getLog", "getFormatterLogger")
_STRING = "Ljava/lang/String;"
_THIS = Ref("this")
_CLASS_LITERAL = ".class"
# The name of the logger in a field is kept as a constant, which the linker can find from other classes.
_LOGGER_NAME = "#logger"


class Interpreter:
    def __init__(
        self, file: ClassFile, scan: Scan, may_log: Callable[[Member], bool], is_named: Callable[[str], bool]
    ) -> None:
        self._file = file
        self._scan = scan
        self._may_log = may_log
        self._is_named = is_named
        self._scope = naming.scope_of(file.name)
        self._holder = naming.dotted(file.name)
        self._calls: dict[Hashable, Call] = {}  # a `finally` block is compiled once for each way out
        self.outline: defaultdict[int, list[str]] = defaultdict(list)
        """The names that each line uses. They stand in for its source where `--previous` needs context."""
        self.lambdas = {(m.name, m.descriptor): m for m in file.methods() if naming.is_lambda(m.name)}
        """Those that have not been run. Each is run where it is made, with the values that it captures."""
        self._function = ""
        self._owner = -1
        self._depth = 0

    @property
    def calls(self) -> list[Call]:
        return sorted(self._calls.values(), key=lambda call: call.line)

    def run_method(self, method: Method) -> None:
        self._function = naming.function_of(self._file.name, method.name)
        self._owner = len(self._scan.functions)
        types = signature(method.descriptor)[0]
        known = self._file.tables(method).parameter_names
        # Without debug information, any string may be a message.
        called = tuple(
            known.get(local, "string" if kind == _STRING else f"arg{local}")
            for local, kind in zip(_locals_of(method), types, strict=True)
        )
        self._scan.functions.append(Function(method.name, self._holder, called, method.is_variadic))
        last = len(called) - 1 if method.is_variadic else None
        result = self._run(
            method, [Param(self._owner, index, name, index == last) for index, name in enumerate(called)]
        )
        if naming.is_accessor(method.name) and isinstance(result, Ref):
            self._scan.constants.append(Definition(method.name + _LOGGER_NAME, self._holder, result.logger))
        if naming.is_supplier(self._file.name, method.name, method.descriptor) and isinstance(result, TEXT):
            self._scan.constants.append(
                Definition(naming.supplied_text(self._file.name), self._holder, result)
            )

    def _run(self, method: Method, arguments: Sequence[Slot]) -> Value:
        """Gives what the method returns."""
        entry = Frame(locals=dict(zip(_locals_of(method), arguments, strict=False)))
        if not method.is_static:
            entry.locals[0] = _THIS
        tables = self._file.tables(method)
        for _, _, handler, caught in tables.handlers:
            if caught:
                self.outline[tables.lines.get(handler, 0)] += "catch", self._file.class_name(caught)
        flow, returned = Flow(method.code, tables, entry), []
        for instruction in flow:
            frame, op = flow.frame, instruction.op
            if op is Op.OTHER:
                taken, left = instruction.effect
                frame.pop(taken)
                frame.stack += [HOLE] * left
            elif op is Op.LOAD:
                frame.stack.append(frame.locals.get(instruction.operand, HOLE))
            elif op is Op.INVOKE:
                self._invoke(flow, self._file.member(instruction.operand), bool(instruction.effect[0]))
            elif op is Op.RETURN_VALUE:
                returned.append(frame.value(frame.pop(1)[0]))
            else:
                self._step(frame, instruction)
        return either(returned)

    def _step(self, frame: Frame, instruction: Instruction) -> None:
        offset, op, operand, effect, _, _ = instruction
        if op is Op.GET_FIELD:
            field, is_own = self._file.member(operand), frame.pop(effect[0]) == [_THIS]
            assigned = frame.locals.get(-operand) if is_own else None
            frame.stack += _slots(field.descriptor, self._field(field) if assigned is None else assigned)
        elif op is Op.PUT_FIELD:
            field = self._file.member(operand)
            value = frame.value(frame.pop(_WIDTH.get(field.descriptor, 1))[0])
            self._define(field, value, not effect[0])
            if frame.pop(effect[0]) == [_THIS] and field.descriptor == _STRING:
                frame.locals[-operand] = value
        elif op is Op.CONSTANT:
            constant = self._file.constant(operand)
            if isinstance(constant, ClassName):
                frame.stack.append(Ref(_CLASS_LITERAL, naming.dotted(constant.name)))
            else:
                frame.stack.append(constant if isinstance(constant, str | int) else HOLE)
        elif op is Op.INTEGER or op is Op.NULL:
            frame.stack.append(operand if op is Op.INTEGER else HOLE)
        elif op is Op.STORE:
            frame.locals[operand] = frame.pop(1)[0]
        elif op is Op.SHUFFLE:
            taken = frame.pop(effect[0])
            frame.stack += [taken[index] for index in effect[1:]]
        elif op is Op.NEW:
            made = self._file.class_name(operand)
            frame.stack.append(Made(offset) if made in (*text.BUILDERS, text.MESSAGE) else _instance(made))
        elif op is Op.NEW_ARRAY:
            frame.stack[-1:] = [Made(offset)]
            frame.contents[Made(offset)] = items(())
        elif op is Op.STORE_ELEMENT:
            text.store_element(frame, *frame.pop(3))
        elif op is Op.INVOKE_DYNAMIC:
            self._invoke_dynamic(frame, operand)

    def _invoke(self, flow: Flow, method: Member, has_receiver: bool) -> None:
        frame, (types, returns) = flow.frame, signature(method.descriptor)
        self.outline[flow.first_line].append(method.name)
        slots = _pop_arguments(frame, types)
        args = text.argument_values(frame, types, slots)
        target = frame.pop(1)[0] if has_receiver else None
        receiver = None if target is None else frame.value(target)
        result: Slot | None
        if target is not None and method.owner in text.BUILDERS:
            result = text.call_builder(frame, target, method, args)
        elif (result := text.call_pure(method, receiver, args)) is not None:
            if isinstance(target, Made):
                frame.contents[target] = result
        elif naming.is_accessor(method.name) and len(types) <= 1 and names.is_logger(returns):
            result = Ref("logger", Ref(self._path(method) + _LOGGER_NAME))
        elif method.name in _LOGGER_FACTORIES:
            name = args[0].logger if args and isinstance(args[0], Ref) else args[0] if args else ""
            result = Ref("logger()", name)
        elif isinstance(receiver, Ref) and receiver.path == _CLASS_LITERAL and method.name == "getName":
            result = receiver
        else:
            result = self._call(flow, method, receiver, args)
            if not names.is_logging_function(method.name):
                for slot in slots:
                    frame.let_change(slot)
        frame.stack += _slots(returns, result)

    def _call(self, flow: Flow, method: Member, receiver: Value | None, args: Sequence[Value]) -> Value:
        path, logger = self._path(method), receiver.logger if isinstance(receiver, Ref) else ""
        if isinstance(receiver, Ref):
            as_written = f"{receiver.path}.{method.name}"
            if names.is_logger(receiver.path) or self._is_named(as_written):
                path = as_written[-limits.MAX_CALL_PATH :]
            elif method.owner == "java/io/PrintStream":
                is_standard = receiver.path.startswith("System.")
                path = as_written if is_standard else f"{names.last_name(receiver.path)}.{method.name}"
        if method.name != "<init>":
            self._scan.functions[self._owner].calls += 1
        if self._may_log(method) and not all(isinstance(each, Hole) for each in args):
            where = (self._scope, self._function, self._holder, self._owner, flow.looped)
            call = Call((path,), tuple(args), logger, *where, flow.first_line, flow.last_line)
            self._calls.setdefault((call.function, call.line, path, *filter(_is_text, args)), call)
            self._scan.imports[naming.simple_name(method.owner)] = naming.dotted(method.owner)
        first = names.last_name(args[0].path) if args and isinstance(args[0], Ref) else ""
        return Ref(f"{path}({first if names.level_within(first) else ''})", logger)

    def _invoke_dynamic(self, frame: Frame, index: int) -> None:
        bootstrap, constants = self._file.dynamic_call(index)
        types, returns = signature(bootstrap.descriptor)
        args = text.argument_values(frame, types, _pop_arguments(frame, types))
        result: Value = HOLE
        if bootstrap.owner.endswith("/StringConcatFactory"):
            result = text.concatenation(constants, args)
        elif self._depth < limits.MAX_LAMBDA_DEPTH:
            body = next((each for each in constants if isinstance(each, Member)), None)
            if body and (method := self.lambdas.pop((body.name, body.descriptor), None)):
                self._depth += 1
                result = self._run(method, args if method.is_static else args[1:])
                self._depth -= 1
        frame.stack += _slots(returns, result)

    def _field(self, field: Member) -> Value:
        if field.name == "INSTANCE" and naming.supplied_text(field.owner):
            return _instance(field.owner)
        if field.owner == self._file.name and field.name not in self._file.field_names:
            field = field._replace(owner=self._file.superclass)
            self._scan.imports[naming.simple_name(field.owner)] = naming.dotted(field.owner)
        path = self._path(field)
        return Ref(path, Ref(path + _LOGGER_NAME))

    def _define(self, field: Member, value: Value, is_static: bool) -> None:
        if isinstance(value, Ref) and value.path == "logger()":
            self._scan.constants.append(Definition(field.name + _LOGGER_NAME, self._holder, value.logger))
        elif is_static and self._function == "<clinit>" and isinstance(value, TEXT) and field.name.isupper():
            self._scan.constants.append(Definition(field.name, self._holder, value))

    def _path(self, member: Member) -> str:
        if member.owner == self._file.name:
            return member.name
        return f"{naming.simple_name(member.owner)}.{member.name}"


def _instance(class_name: str) -> Value:
    return Ref(name) if (name := naming.supplied_text(class_name)) else HOLE


def _is_text(value: Value) -> bool:
    return isinstance(value, TEXT)


def _locals_of(method: Method) -> list[int]:
    """The local that holds each parameter."""
    locals_, next_free = [], int(not method.is_static)
    for kind in signature(method.descriptor)[0]:
        locals_.append(next_free)
        next_free += _WIDTH.get(kind, 1)
    return locals_


def _pop_arguments(frame: Frame, types: Sequence[str]) -> list[Slot]:
    return [frame.pop(_WIDTH.get(kind, 1))[0] for kind in reversed(types)][::-1]


def _slots(kind: str, reference: Slot) -> list[Slot]:
    return [reference] if kind[0] in "L[" else [HOLE] * _WIDTH.get(kind, 1)
