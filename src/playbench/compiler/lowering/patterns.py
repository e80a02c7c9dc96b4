"""Lowering the patterns of a `match` statement."""

import ast
from collections.abc import Mapping, Sequence
from typing import Final

from playbench.compiler.fallbacks import UntranslatableError
from playbench.compiler.library.registry import MISSING
from playbench.compiler.lookups import Site
from playbench.compiler.lowering.builder import Value
from playbench.compiler.lowering.calls import Calls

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
            value = w.temporary(f"{w.dispatch(Site('call', 'get', None, 2))}({subject}, {key}, {missing})")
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
            self._require(f"{w.dispatch(Site('has', name))}({subject.code}) == TRUE")
            self.match(part, w.attribute(subject, name))
