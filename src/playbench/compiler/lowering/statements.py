"""Lowering statements, `match` patterns and whole functions."""

import ast
import contextlib
import importlib
from collections.abc import Mapping, Sequence
from typing import Final

from playbench.compiler.fallbacks import Fallback, UntranslatableError
from playbench.compiler.functions import Foreign, Function, c_array
from playbench.compiler.library.registry import MISSING
from playbench.compiler.lookups import LookupSite
from playbench.compiler.lowering.builder import UNKNOWN, Value, Variable
from playbench.compiler.lowering.calls import Calls
from playbench.compiler.lowering.exceptions import Exceptions, Loop
from playbench.compiler.program import Program
from playbench.compiler.words import C

_MATCHED_WHOLE: Final = (bool, dict, float, frozenset, int, list, set, str, tuple)


class Pattern:
    """Writes the tests of one case. Its names are bound only once all have passed, as in CPython."""

    def __init__(self, lowering: Calls, failed: str) -> None:
        self.captures: dict[str, str] = {}
        self._w = lowering
        self._failed = failed

    def match(self, pattern: ast.pattern, subject: Value) -> None:
        w = self._w
        match pattern:
            case ast.MatchValue(value):
                self._require(f"equal({subject.code}, {w.value(value).code})")
            case ast.MatchSingleton(singleton):
                self._require(f"{subject.code} == {w.constant(singleton).code}")
            case ast.MatchAs(inner, name):
                if inner:
                    self.match(inner, subject)
                self._capture(name, subject.code)
            case ast.MatchOr(alternatives):
                failed, matched = self._failed, w.name("matched")
                for alternative in alternatives:
                    self._failed = w.name("failed")
                    self.match(alternative, subject)
                    w.emit(f"goto {matched};")
                    w.place(self._failed)
                self._failed = failed
                w.emit(f"goto {failed};")
                w.place(matched)
            case ast.MatchSequence(parts):
                self._sequence(parts, subject.code)
            case ast.MatchMapping():
                self._mapping(pattern, subject.code)
            case ast.MatchClass():
                self._instance(pattern, subject)

    def _require(self, condition: str) -> None:
        self._w.emit(f"if (!({condition})) goto {self._failed};")

    def _capture(self, name: str | None, code: str) -> None:
        if name:
            self.captures[name] = self.captures.get(name) or self._w.declare("t")
            self._w.emit(f"{self.captures[name]} = {code};")

    def _sequence(self, parts: list[ast.pattern], subject: str) -> None:
        w = self._w
        is_sequence, is_text = map(w.program.lookups.class_test, [(Sequence,), (str, bytes)])
        self._require(f"{is_sequence}({subject}) && !{is_text}({subject})")
        items = w.temporary(f"to_sequence({subject})").code
        star = next((at for at, part in enumerate(parts) if isinstance(part, ast.MatchStar)), len(parts))
        self._require(f"LENGTH({items}) {'==' if star == len(parts) else '+ 1 >='} {len(parts)}")
        for at, part in enumerate(parts):
            if isinstance(part, ast.MatchStar):
                stop = f"INT({at + 1 - len(parts)})" if at + 1 < len(parts) else "NONE"
                self._capture(part.name, f"to_list(get_slice({items}, INT({at}), {stop}, NONE))")
            else:
                self.match(part, w.temporary(f"get_item({items}, INT({at if at < star else at - len(parts)}))"))

    def _mapping(self, pattern: ast.MatchMapping, subject: str) -> None:
        w = self._w
        self._require(f"{w.program.lookups.class_test((Mapping,))}({subject})")
        keys, missing = [w.value(key).code for key in pattern.keys], w.constant(MISSING).code
        for key, part in zip(keys, pattern.patterns, strict=True):
            value = w.temporary(f"{w.dispatch(LookupSite('call', 'get', None, 2))}({subject}, {key}, {missing})")
            self._require(f"{value.code} != {missing}")
            self.match(part, value)
        if pattern.rest:
            self._capture(pattern.rest, "new_dict()")
            w.emit(f"dict_update({self.captures[pattern.rest]}, {subject});")
            for key in keys:
                w.emit(f"dict_pop({self.captures[pattern.rest]}, {key}, NONE);")

    def _instance(self, pattern: ast.MatchClass, subject: Value) -> None:
        w, cls = self._w, self._w.known(pattern.cls)
        if not isinstance(cls, type):
            raise UntranslatableError("syntax:a pattern whose class is in a variable")
        self._require(f"{w.program.lookups.class_test((cls,))}({subject.code})")
        parts, names = pattern.patterns, getattr(cls, "__match_args__", ())
        if len(parts) == 1 and not names and issubclass(cls, _MATCHED_WHOLE):
            self.match(parts[0], subject)
            parts = []
        if len(parts) > len(names):
            raise UntranslatableError("error")
        for name, part in zip([*names[: len(parts)], *pattern.kwd_attrs], [*parts, *pattern.kwd_patterns], strict=True):
            self._require(f"{w.dispatch(LookupSite('has', name))}({subject.code}) == TRUE")
            self.match(part, w.attribute(subject, name))


def lower(program: Program, function: Function) -> None:
    """Write a function's declarations and lines."""
    captured: set[str] = set()
    while True:
        known = len(captured)
        Statements(program, function, captured).whole_function()
        if len(captured) == known:
            return


class Statements(Exceptions):
    def whole_function(self) -> None:
        definition, function = self.definition, self.function
        function.yields, function.resumes, function.refusals = 0, {}, []
        prefix = "frame->" * definition.is_generator
        self.scopes[0] |= {
            name: Variable("", f"AS(Function, {prefix}closure)->cells[{at}]") for at, name in enumerate(definition.free)
        }
        once = [name for name, count in definition.bindings.items() if count == 1]
        self.scopes[0] |= self.new_variables(definition.bindings, once)
        for number, name in enumerate(definition.parameters):
            self._take_parameter(name, f"{prefix}a{number}", is_first=number == 0)
        start = len(function.lines)
        if len(definition.parameters) >= C.MAX_ARGUMENTS:
            self.emit('bail("syntax:a function with so many parameters");')
        if self.body(definition.node.body):
            self.emit("return 0;" if definition.is_generator else "return NONE;")
        if any(one.reason.startswith("syntax") for one in function.refusals) and (lines := self._handing_to_python()):
            function.lines[start:start] = lines
            function.refusals = []
        if not definition.is_designers:
            function.refusals = []

    def _take_parameter(self, name: str, code: str, is_first: bool) -> None:
        variable, receiver = self.scopes[0][name], self.function.receiver if is_first else None
        self.write(name, Value(code, None if self.function.takes_class else receiver))
        if variable.is_assigned_once:
            variable.code = code
            self.assigned.add(code)
        if receiver and self.function.takes_class:
            variable.known = receiver

    def _handing_to_python(self) -> list[str]:
        """Return lines that leave a function to Python, whenever its arguments can cross."""
        definition = self.definition
        original = definition.namespace.get(definition.node.name)
        if getattr(original, "__code__", None) is not definition.code or definition.parameters != definition.positional:
            return []
        if definition.is_generator:
            return []
        arguments = [f"a{number}" for number in range(len(definition.parameters))]
        test = " && ".join(f"is_plain_data({argument})" for argument in arguments) or "1"
        return [f"  if ({test}) return call_slow({self.constant(Foreign(original)).code}, {c_array(arguments)}, 0);"]

    def body(self, statements: list[ast.stmt]) -> bool:
        """Write some statements. Return whether control can run off their end."""
        for statement in statements:
            start = len(self.function.lines)
            self.at_line(statement.lineno)
            try:
                if self._statement(statement) is False:
                    return False
            except UntranslatableError as refusal:
                labels = [line for line in self.function.lines[start:] if line.startswith(("resume_", "handler_"))]
                self.function.lines[start:] = labels  # which a generator's switch may name
                if str(refusal) != "error":
                    self.function.refusals.append(
                        Fallback(str(refusal), self.definition.code.co_filename, statement.lineno)
                    )
                self.at_line(statement.lineno)
                self.emit(f'bail("{"".join(letter for letter in str(refusal) if _is_plain(letter))}");')
                return False
        return True

    def _statement(self, node: ast.stmt) -> bool | None:
        """Return False if control cannot go on to the next statement."""
        match node:
            case ast.Expr(ast.YieldFrom(iterable)):
                with self.start_loop(iterable) as item:
                    self.yield_value(self.whole(item))
            case ast.Expr(value):
                self.value(value) if not isinstance(value, ast.Constant) else None
            case ast.Assign([ast.Tuple() as target], value):
                self.assign(target, self.item(value))
            case ast.Assign(targets, value):
                item = self.held(self.value(value)) if len(targets) > 1 else self.value(value)
                for one in targets:
                    self.assign(one, item)
            case ast.AnnAssign(annotated, _, optional):
                self.assign(annotated, self.value(optional)) if optional else None
            case ast.AugAssign():
                self._augment(node)
            case ast.Delete(targets):
                for one in targets:
                    self._delete(one)
            case ast.If():
                return self._if(node)
            case ast.While() | ast.For():
                self._loop(node)
            case ast.Match():
                self._match(node)
            case ast.Return() | ast.Break() | ast.Continue():
                self.jump(node)
                return False
            case ast.Raise(error, cause):
                self.raise_error(error, cause)
                return False
            case ast.Assert(condition, message):
                with self.block(f"if (UNLIKELY(!({self.test(condition)})))"):
                    if message and any(isinstance(one, ast.Call) for one in ast.walk(message)):
                        self.emit('bail("error");')
                    self.raise_without_message(AssertionError)
            case ast.Try():
                self.try_statement(node)
            case ast.With():
                self.with_statement(node)
            case ast.FunctionDef():
                self._define(node)
            case ast.Import() | ast.ImportFrom():
                self._import(node)
            case ast.Pass() | ast.Global() | ast.Nonlocal():
                pass
            case _:
                raise UntranslatableError(f"syntax:`{ast.unparse(node).partition(chr(10))[0][:40]}`")
        return None

    # Assignments.

    def _augment(self, node: ast.AugAssign) -> None:
        def updated(current: Value) -> Value:
            return self.temporary(f"{self.operation(node)}({current.code}, {self.value(node.value).code})")

        match node.target:
            case ast.Name(name):
                self.write(name, updated(self.value(ast.Name(name, ast.Load()))))
            case ast.Attribute(holder_node, name):
                holder = self.value(holder_node)
                self.set_attribute(holder_node, holder, name, updated(self.attribute(holder, name)), is_update=True)
            case ast.Subscript(container, key):
                place = f"{self.value(container).code}, {self.value(key).code}"
                access = self.access(node.target)
                self.emit(f"set_{access}({place}, {updated(self.temporary(f'get_{access}({place})')).code});")

    def _delete(self, target: ast.expr) -> None:
        match target:
            case ast.Subscript(container, key):
                self.emit(f"delete_item({self.value(container).code}, {self.value(key).code});")
            case ast.Name(name):
                self.value(ast.Name(name, ast.Load()))
                self.write(name, Value("0"))
            case _:
                raise UntranslatableError(f"syntax:`del {ast.unparse(target)}`")

    def _define(self, node: ast.FunctionDef) -> None:
        decorators = [self.value(decorator) for decorator in node.decorator_list]
        function = self.closure(node)
        for decorator in reversed(decorators):
            function = self.call_value(decorator, [function.code], {})
        self.write(node.name, function)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            try:
                if isinstance(node, ast.Import):
                    value = importlib.import_module(alias.name) if alias.asname else __import__(alias.name)
                else:
                    module = __import__(node.module or "", self.definition.namespace, None, [alias.name], node.level)
                    value = getattr(module, alias.name)
            except (ImportError, AttributeError):
                raise UntranslatableError("error") from None
            name = alias.asname or alias.name.partition(".")[0]
            if (variable := self.variable(name)) and variable.is_assigned_once:
                variable.known = value
            if not variable or variable.known is UNKNOWN or variable.cell:
                self.write(name, self.constant(value))

    # Control flow.

    def _if(self, node: ast.If) -> bool:
        condition = self.test(node.test)
        if condition in ("0", "1"):
            return self.body(node.body if condition == "1" else node.orelse)
        outcomes = []
        for head, statements in ((f"if ({condition})", node.body), ("else", node.orelse)):
            with self.block(head) if statements else contextlib.nullcontext():
                if self.body(statements):
                    outcomes.append(self.assigned)
        self.assigned = set.intersection(*outcomes) if outcomes else self.assigned
        return bool(outcomes)

    def _loop(self, node: ast.While | ast.For) -> None:
        loop, done, before = Loop(self.name("next"), self.name("end")), self.name("done"), self.assigned.copy()
        with self.start_loop(node.iter, node.target) if isinstance(node, ast.For) else self.block("for (;;)") as item:
            self.at_line(node.lineno)
            if isinstance(node, ast.While):
                self.emit("count_iteration();")
                self.emit(f"if (!({self.test(node.test)})) goto {done};")
            elif item is not None:
                self.assign(node.target, item)
            with self.within(loop):
                self.body(node.body)
            self.place(loop.next_turn)
        self.place(done)
        self.body(node.orelse)
        self.place(loop.end)
        self.assigned = before

    def _match(self, node: ast.Match) -> None:
        subject, end = self.temporary(self.value(node.subject).code), self.name("end")
        for case in node.cases:
            failed = self.name("failed")
            with self.block(""):
                pattern = Pattern(self, failed)
                pattern.match(case.pattern, subject)
                for name, code in pattern.captures.items():
                    self.write(name, Value(code))
                if case.guard:
                    self.emit(f"if (!({self.test(case.guard)})) goto {failed};")
                self.body(case.body)
                self.emit(f"goto {end};")
            self.place(failed)
        self.place(end)


def _is_plain(letter: str) -> bool:
    """Return whether a letter can stand in a C string as it is."""
    return letter.isascii() and letter.isprintable() and letter not in '"\\?'
