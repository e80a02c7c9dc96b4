"""Lowering `raise`, `try`, `with` and `yield`, and the jumps that leave them. An exception is a `longjmp`."""

import ast
import contextlib
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Final, NamedTuple

from playbench.compiler.fallbacks import UntranslatableError
from playbench.compiler.functions import Function, has_yield
from playbench.compiler.lookups import LookupSite
from playbench.compiler.lowering.builder import Value
from playbench.compiler.lowering.calls import Calls
from playbench.compiler.program import Program

_TRACEBACK: Final = object()
"""What `__exit__` is given for one."""


class Loop(NamedTuple):
    next_turn: str
    end: str


class _Handler(NamedTuple):
    name: str
    resumes: dict[int, str]
    """For each `yield` inside it, where to go on once the handler is set up again."""


_Cleanup = Callable[[], object]
"""Writes what must run when a jump leaves a `try` or a `with`."""


class Exceptions(Calls):
    def __init__(self, program: Program, function: Function, captured: set[str]) -> None:
        super().__init__(program, function, captured)
        self._enclosing: list[Loop | _Handler | _Cleanup] = []
        self._caught: list[str] = []
        decorators = self.definition.node.decorator_list
        self._is_manager = any(self.known(one) is contextlib.contextmanager for one in decorators)

    @abstractmethod
    def body(self, statements: list[ast.stmt]) -> bool: ...

    @contextmanager
    def within(self, construct: Loop | _Handler | _Cleanup) -> Iterator[None]:
        self._enclosing.append(construct)
        try:
            yield
        finally:
            self._enclosing.pop()

    def jump(self, node: ast.Return | ast.Break | ast.Continue) -> None:
        result = self.value(node.value) if isinstance(node, ast.Return) and node.value else self.constant(None)
        enclosing = self._enclosing
        if any(map(callable, enclosing)):
            result = self.temporary(result.code)
        try:
            for depth, construct in reversed(list(enumerate(enclosing))):
                self._enclosing = enclosing[:depth]
                if isinstance(construct, _Handler):
                    self.emit(f"handler = {construct.name}.outer;")
                elif not isinstance(construct, Loop):
                    construct()
                elif not isinstance(node, ast.Return):
                    self.emit(f"goto {construct.end if isinstance(node, ast.Break) else construct.next_turn};")
                    return
        finally:
            self._enclosing = enclosing
        self.emit(f"return {0 if self.definition.is_generator else result.code};")

    def yield_value(self, value: Value) -> None:
        self.function.yields += 1
        state, handlers = self.function.yields, [one for one in self._enclosing if isinstance(one, _Handler)]
        (handlers[-1].resumes if handlers else self.function.resumes)[state] = f"resume_{state}"
        if handlers:
            self.emit(f"handler = {handlers[0].name}.outer;")
        self.emit(f"frame->head.state = {state};")
        self.emit(f"return {value.code};")
        self.place(f"resume_{state}")
        self.at_line()
        self.emit("state = 0;")
        if self._is_manager or self.definition.is_designers:
            self.emit("if (frame->head.thrown) throw(frame->head.thrown);")

    def raise_error(self, error: ast.expr | None, cause: ast.expr | None = None) -> None:
        if error is None:
            self.emit(f"throw({self._caught[-1]});" if self._caught else 'bail("error");')
            return
        if self.definition.is_designers:
            raised = self.value(error)
            if cause:
                self.value(cause)
            self.emit(f"throw(to_exception({raised.code}));")
            return
        # Playbench's own messages take much code to put together. If one is needed, Python will do it.
        match error:
            case ast.Call(ast.Attribute(ast.Call() as made, "_blame_on")):
                error = made
        cls = self.known(error.func if isinstance(error, ast.Call) else error)
        if isinstance(cls, type) and self.program.can_construct(cls) and cls is not TypeError:
            self.raise_without_message(cls)
        else:
            self.emit('bail("error");')

    def raise_without_message(self, cls: type) -> None:
        self.emit(f"throw(new_{self.program.instantiate(cls).name}());")

    def try_statement(self, node: ast.Try) -> None:
        catches_all = any(not clause.type or "Base" in ast.unparse(clause.type) for clause in node.handlers)
        self._refuse_cleanup_after_yield(node, has_cleanup=bool(node.finalbody) or catches_all)
        if not node.finalbody:
            self._try_except(node)
            return

        def on_error(error: str) -> None:
            self._handling(error, node.finalbody)
            self.emit(f"throw({error});")

        self._guarded(
            lambda: self._try_except(node) if node.handlers else self.body(node.body),
            on_error,
            cleanup=lambda: self.body(node.finalbody),
        )

    def with_statement(self, node: ast.With) -> None:
        self._refuse_cleanup_after_yield(node, has_cleanup=True)
        (first, *others), body = node.items, node.body
        context = first.context_expr
        inner: list[ast.stmt] = [ast.copy_location(ast.With(others, body), node)] if others else body
        if isinstance(context, ast.Call) and self.known(context.func) is contextlib.suppress:
            classes = self.sequence(context.args, tuple).code
            self._guarded(
                lambda: self.body(inner),
                lambda error: self.emit(f"if (!is_instance_slow({error}, {classes})) throw({error});"),
            )
            return
        manager = self.temporary(self.value(context).code).code
        entered = self.result_of_call(f"{self.dispatch(LookupSite('call', '__enter__'))}({manager})")
        leave, left = self.dispatch(LookupSite("call", "__exit__", None, 3)), self.name("left")

        def write_body() -> None:
            if first.optional_vars:
                self.assign(first.optional_vars, entered)
            self.body(inner)

        def on_error(error: str) -> None:
            arguments = f"{manager}, class_of({error}), {error}, {self.constant(_TRACEBACK).code}"
            self.emit(f"if (!truth({leave}({arguments}))) throw({error});")
            self.emit(f"goto {left};")

        self._guarded(write_body, on_error, cleanup=lambda: self.emit(f"{leave}({manager}, NONE, NONE, NONE);"))
        self.place(left)

    def _refuse_cleanup_after_yield(self, node: ast.stmt, has_cleanup: bool) -> None:
        """Python cleans up when a generator is dropped, which native code does not notice. A manager's never is."""
        if has_cleanup and has_yield([node]) and not self._is_manager:
            raise UntranslatableError("syntax:a yield with something to clean up after it")

    def _guarded(
        self, write_body: Callable[[], object], on_error: Callable[[str], None], cleanup: _Cleanup = lambda: None
    ) -> None:
        """Write a body, the `cleanup` for every other way out of it, and what is to run if it raises."""
        handler, lines = _Handler(self.name("handler"), {}), self.function.lines
        self.place(f"{handler.name}_begins")
        with self.block(""):
            self.emit(f"Handler {handler.name};")
            self.emit(f"push_handler(&{handler.name});")
            with self.block(f"if (!SET_JUMP({handler.name}.jump))"):
                start = len(lines)
                with self.within(cleanup), self.within(handler):
                    write_body()
                self.emit(f"handler = {handler.name}.outer;")
            with self.block("else"):
                on_error(self.temporary("exception", c_type="volatile V").code)
        if handler.resumes:
            lines.insert(start, f"switch (state) {{ {resume_cases(handler.resumes)} }}")
            outer = [one.resumes for one in self._enclosing if isinstance(one, _Handler)] or [self.function.resumes]
            outer[-1].update(dict.fromkeys(handler.resumes, f"{handler.name}_begins"))
        cleanup()

    def _try_except(self, node: ast.Try) -> None:
        end, before = self.name("end"), self.assigned.copy()

        def on_error(error: str) -> None:
            for clause in node.handlers:
                with self.block(f"if ({self._is_caught(error, clause.type)})"):
                    if clause.name:
                        self.write(clause.name, Value(error))
                    with self.within(unbind := self._unbinding(clause.name)):
                        self._handling(error, clause.body)
                    unbind()
                    self.emit(f"goto {end};")
            self.emit(f"throw({error});")

        self._guarded(lambda: self.body(node.body), on_error)
        self.body(node.orelse)
        self.place(end)
        self.assigned = before

    def _unbinding(self, name: str | None) -> _Cleanup:
        return lambda: self.write(name, Value("0")) if name else None

    def _handling(self, error: str, statements: list[ast.stmt]) -> None:
        self._caught.append(error)
        self.body(statements)
        self._caught.pop()

    def _is_caught(self, error: str, classes: ast.expr | None) -> str:
        if classes is None:
            return "1"
        if (known := self.known_classes(classes)) is not None:
            if not all(issubclass(cls, BaseException) for cls in known):
                raise UntranslatableError("error")
            return f"{self.program.lookups.class_test(known)}({error})"
        return f"is_instance_slow({error}, {self.value(classes).code})"


def resume_cases(resumes: dict[int, str]) -> str:
    return " ".join(f"case {state}: goto {label};" for state, label in resumes.items())
