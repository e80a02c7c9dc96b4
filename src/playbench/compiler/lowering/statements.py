"""Lowering statements, and whole functions."""

import ast
import contextlib
import importlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from playbench.compiler.fallbacks import Fallback, UntranslatableError
from playbench.compiler.lowering.builder import UNKNOWN, Value, Variable
from playbench.compiler.lowering.calls import Calls
from playbench.compiler.lowering.expressions import OPERATORS
from playbench.compiler.lowering.patterns import Pattern
from playbench.compiler.program import Foreign, Function, Program, Site, c_array
from playbench.compiler.source import has_yield
from playbench.compiler.words import C


class _Loop(NamedTuple):
    next_turn: str
    end: str


_Cleanup = Callable[[], None]
"""Writes what must run when a jump leaves a `try` or a `with`."""


def lower(program: Program, function: Function) -> None:
    """Write a function's declarations and lines."""
    captured: set[str] = set()
    while True:
        known = len(captured)
        Statements(program, function, captured).whole_function()
        if len(captured) == known:
            return


class Statements(Calls):
    def whole_function(self) -> None:
        self._enclosing: list[_Loop | _Cleanup] = []
        self._caught: list[str] = []
        definition, function = self.definition, self.function
        function.yields, function.refusals = 0, []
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
            start, yields = len(self.function.lines), self.function.yields
            self.at_line(statement.lineno)
            try:
                if self._statement(statement) is False:
                    return False
            except UntranslatableError as refusal:
                del self.function.lines[start:]
                self.function.yields = yields
                if str(refusal) != "error":
                    self.function.refusals.append(
                        Fallback(str(refusal), self.definition.code.co_filename, statement.lineno)
                    )
                self.at_line(statement.lineno)
                self.emit(f'bail("{"".join(letter for letter in str(refusal) if _is_plain(letter))}");')
                return False
        return True

    def yield_value(self, value: Value) -> None:
        self.function.yields += 1
        self.emit(f"frame->head.state = {self.function.yields};")
        self.emit(f"return {value.code};")
        self.place(f"resume_{self.function.yields}")
        self.at_line()

    def _statement(self, node: ast.stmt) -> bool | None:
        """Return False if control cannot go on to the next statement."""
        match node:
            case ast.Expr(ast.YieldFrom(iterable)):
                with self.each(iterable) as item:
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
                self._jump(node)
                return False
            case ast.Raise(error):
                self._raise(error)
                return False
            case ast.Assert(condition):
                with self.block(f"if (UNLIKELY(!({self.test(condition)})))"):
                    self.emit('bail("error");')
            case ast.Try():
                self._try(node)
            case ast.With(items, statements):
                self._with(items, statements)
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
            return self.temporary(f"op_i{OPERATORS[type(node.op)]}({current.code}, {self.value(node.value).code})")

        match node.target:
            case ast.Name(name):
                self.write(name, updated(self.value(ast.Name(name, ast.Load()))))
            case ast.Attribute(holder_node, name):
                holder = self.value(holder_node)
                self.set_attribute(holder_node, holder, name, updated(self.attribute(holder, name)))
            case ast.Subscript(container, key):
                place = f"{self.value(container).code}, {self.value(key).code}"
                self.emit(f"set_item({place}, {updated(self.temporary(f'get_item({place})')).code});")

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
        loop, done, before = _Loop(self.name("next"), self.name("end")), self.name("done"), self.assigned.copy()
        with self.each(node.iter) if isinstance(node, ast.For) else self.block("for (;;)") as item:
            self.at_line(node.lineno)
            if isinstance(node, ast.While):
                self.emit("count_iteration();")
                self.emit(f"if (!({self.test(node.test)})) goto {done};")
            elif item is not None:
                self.assign(node.target, item)
            with self._within(loop):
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

    def _jump(self, node: ast.Return | ast.Break | ast.Continue) -> None:
        result = self.value(node.value) if isinstance(node, ast.Return) and node.value else self.constant(None)
        enclosing = self._enclosing
        if any(map(callable, enclosing)):
            result = self.temporary(result.code)
        try:
            for depth, construct in reversed(list(enumerate(enclosing))):
                self._enclosing = enclosing[:depth]
                if not isinstance(construct, _Loop):
                    construct()
                elif not isinstance(node, ast.Return):
                    self.emit(f"goto {construct.end if isinstance(node, ast.Break) else construct.next_turn};")
                    return
        finally:
            self._enclosing = enclosing
        self.emit(f"return {0 if self.definition.is_generator else result.code};")

    @contextmanager
    def _within(self, construct: _Loop | _Cleanup) -> Iterator[None]:
        self._enclosing.append(construct)
        try:
            yield
        finally:
            self._enclosing.pop()

    # Exceptions.

    def _raise(self, error: ast.expr | None) -> None:
        if error is None:
            self.emit(f"throw({self._caught[-1]});" if self._caught else 'bail("error");')
            return
        if self.definition.is_designers:
            self.emit(f"throw(to_exception({self.value(error).code}));")
            return
        # Playbench's own messages take much code to put together. If one is needed, Python will do it.
        match error:
            case ast.Call(ast.Attribute(ast.Call() as made, "_blaming")):
                error = made
        cls = self.known(error.func if isinstance(error, ast.Call) else error)
        if isinstance(cls, type) and self.program.can_construct(cls):
            self.emit(f"throw(new_{self.program.instantiate(cls).name}());")
        else:
            self.emit('bail("error");')

    def _guarded(self, write_body: Callable[[], object], on_error: Callable[[str], None]) -> None:
        """Write a body, and what is to run in place of its rest if it raises, which is given the exception."""
        handler = self.name("handler")
        with self.block(""):
            self.emit(f"Handler {handler}; {handler}.outer = handler; {handler}.depth = depth; handler = &{handler};")
            with self.block(f"if (!SET_JUMP({handler}.jump))"):
                with self._within(lambda: self.emit(f"handler = {handler}.outer;")):
                    write_body()
                self.emit(f"handler = {handler}.outer;")
            with self.block("else"):
                on_error(self.temporary("exception", c_type="volatile V").code)

    def _try(self, node: ast.Try) -> None:
        if has_yield(node.body) or (node.finalbody and has_yield([node])):
            raise UntranslatableError("syntax:yield inside try")
        if not node.finalbody:
            self._try_except(node)
            return

        def write_body() -> None:
            self._try_except(node) if node.handlers else self.body(node.body)

        def on_error(error: str) -> None:
            self.body(node.finalbody)
            self.emit(f"throw({error});")

        with self._within(lambda: None if self.body(node.finalbody) else None):
            self._guarded(write_body, lambda error: self._outside(on_error, error))
        self.body(node.finalbody)

    def _outside(self, write: Callable[[str], None], error: str) -> None:
        """Write something as if it were outside the innermost enclosing construct."""
        innermost = self._enclosing.pop()
        try:
            write(error)
        finally:
            self._enclosing.append(innermost)

    def _try_except(self, node: ast.Try) -> None:
        end = self.name("end")

        def on_error(error: str) -> None:
            for clause in node.handlers:
                with self.block(f"if ({self._is_caught(error, clause.type)})"):
                    if clause.name:
                        self.write(clause.name, Value(error))
                    self._caught.append(error)
                    self.body(clause.body)
                    self._caught.pop()
                    self.emit(f"goto {end};")
            self.emit(f"throw({error});")

        before = self.assigned.copy()
        self._guarded(lambda: self.body(node.body), on_error)
        self.body(node.orelse)
        self.place(end)
        self.assigned = before

    def _is_caught(self, error: str, classes: ast.expr | None) -> str:
        if classes is None:
            return "1"
        if (known := self.known_classes(classes)) is not None:
            return f"{self.program.class_test(known)}({error})"
        return f"is_instance_slow({error}, {self.value(classes).code})"

    def _with(self, items: list[ast.withitem], statements: list[ast.stmt]) -> None:
        if has_yield(statements):
            raise UntranslatableError("syntax:yield inside with")
        context, target = items[0].context_expr, items[0].optional_vars

        def write_body() -> None:
            self._with(items[1:], statements) if items[1:] else self.body(statements)

        if isinstance(context, ast.Call) and self.known(context.func) is contextlib.suppress:
            classes = ast.Tuple(context.args, ast.Load())
            self._guarded(
                write_body, lambda error: self.emit(f"if (!{self._is_caught(error, classes)}) throw({error});")
            )
            return
        manager = self.temporary(self.value(context).code).code
        entered = self.result_of_call(f"{self.dispatch(Site('call', '__enter__'))}({manager})")
        leave = self.dispatch(Site("call", "__exit__", None, 3))
        if target:
            self.assign(target, entered)
        left = self.name("left")

        def on_error(error: str) -> None:
            self.emit(f"if (!truth({leave}({manager}, class_of({error}), {error}, NONE))) throw({error});")
            self.emit(f"goto {left};")

        with self._within(lambda: self.emit(f"{leave}({manager}, NONE, NONE, NONE);")):
            self._guarded(write_body, on_error)
        self.emit(f"{leave}({manager}, NONE, NONE, NONE);")
        self.place(left)


def _is_plain(letter: str) -> bool:
    """Return whether a letter can stand in a C string as it is."""
    return letter.isascii() and letter.isprintable() and letter not in '"\\?'
