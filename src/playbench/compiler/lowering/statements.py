"""Lowering statements, and whole functions."""

import ast
import contextlib
import importlib

from playbench.compiler.fallbacks import Fallback, UntranslatableError
from playbench.compiler.functions import Foreign, Function, c_array
from playbench.compiler.lowering.builder import UNKNOWN, Value, Variable
from playbench.compiler.lowering.exceptions import Exceptions, Loop
from playbench.compiler.lowering.patterns import Pattern
from playbench.compiler.program import Program
from playbench.compiler.words import C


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
