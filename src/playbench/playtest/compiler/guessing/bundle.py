"""A bundle whose unannotated functions are specialised, and the guesses that it keeps from run to run."""

import ast
import json
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count

from playbench.core.errors import RulesError
from playbench.playtest.compiler.bundle import Bundle, cached, prune
from playbench.playtest.compiler.guessing.candidates import Guesses, candidates, function_at
from playbench.playtest.compiler.guessing.declarations import Declarations
from playbench.playtest.compiler.guessing.specialising import specialise
from playbench.playtest.compiler.guessing.watching import watch
from playbench.playtest.compiler.refusals import CannotCompileError, Complaint
from playbench.playtest.compiler.sources import SourceTree
from playbench.playtest.job import Job
from playbench.playtest.orders import pack
from playbench.playtest.ready_strategies import ready_strategies
from playbench.playtest.worker import Worker

_FORMAT = 1
_MOST_WITHDRAWALS = 2

_AllGuesses = dict[str, dict[str, Guesses]]
"""By path within the tree, and then by function."""


def with_every_bot(jobs: Sequence[Job]) -> Job:
    """No job to play, but one that names all the code of the others."""
    return jobs[0].with_bots([bot for job in jobs for bot in job.bots])


class GuessingBundle(Bundle):
    """The games are watched once for each version of the rules, so other seeds, bots and numbers find it built."""

    def __init__(self, tree: SourceTree, jobs: Sequence[Job], timeout: float) -> None:
        super().__init__(tree)
        self.guesses: _AllGuesses = {}
        self._as_written, self._jobs, self._timeout = tree, jobs, timeout
        own = with_every_bot(jobs).modules.values()
        sources = {path: ast.parse(one.origin.read_bytes()) for path, one in tree.compiled.items() if one.origin in own}
        self._sources = {path: source for path, source in sources.items() if any(candidates(source))}
        self._notes = cached("guesses", (_FORMAT, tree.texts())).with_suffix(".json")
        self._has_watched = not self._sources
        with suppress(OSError, ValueError, KeyError):
            self._guess(json.loads(self._notes.read_bytes())["guesses"])

    @property
    def is_built(self) -> bool:
        return self._has_watched and super().is_built

    def build(self) -> None:
        """A function that mypyc refuses once it is specialised goes back to how it was written."""
        if not self._has_watched:
            self._guess(self._watch())
        for attempt in count():
            try:
                super().build()
                break
            except CannotCompileError as refusal:
                if not self.guesses or self.is_abandoned:
                    raise
                self._guess(self._without(refusal.complaints) if attempt < _MOST_WITHDRAWALS else {})
        self._keep_notes()

    def does_better_unguessed(self, is_sound: Callable[[], bool]) -> bool:
        """Build the rules as written, and keep to that from now on if it `is_sound`."""
        self._guess({})
        with suppress(CannotCompileError):
            super().build()
        if is_better := self.is_built and is_sound():
            self._keep_notes()
        return is_better

    def _watch(self) -> _AllGuesses:
        job, everyone = self._jobs[0], with_every_bot(self._jobs)
        plans = [*everyone.bots, *ready_strategies(job.source.game_class), job.plan("random")]
        light = {plan.label: plan.lightened()[0] for plan in plans}
        files = {path: self._as_written.compiled[path].origin for path in self._sources}
        with suppress(RulesError), Worker(pack(job)._replace(files=everyone.files), self._timeout) as worker:
            return worker.call(watch, files, list(light.values()))
        return {}

    def _guess(self, guesses: _AllGuesses) -> None:
        compiled = self._as_written.compiled
        if guesses:
            known = Declarations({_module_at(path): ast.parse(one.text) for path, one in compiled.items()})
            try:
                compiled = compiled | {path: specialise(compiled[path], guesses[path], known) for path in guesses}
            except (RecursionError, SyntaxError):  # an expression has come to be nested too deeply
                guesses = {}
        self._adopt(replace(self._as_written, compiled=compiled))
        self.guesses, self._has_watched = guesses, True

    def _without(self, complaints: Sequence[Complaint]) -> _AllGuesses:
        """No guesses at all, unless some complaint is about a function that had them."""
        own = (one for one in complaints if one.path in self._sources)
        blamed = {(one.path, function_at(self._sources[one.path], one.line)) for one in own}
        left = {
            path: {name: guesses for name, guesses in functions.items() if (path, name) not in blamed}
            for path, functions in self.guesses.items()
        }
        return {} if left == self.guesses else left

    def _keep_notes(self) -> None:
        if self._sources:
            with suppress(OSError):
                self._notes.parent.mkdir(exist_ok=True)
                draft = self._notes.with_suffix(f".{os.getpid()}")
                draft.write_text(json.dumps({"format": _FORMAT, "guesses": self.guesses}), encoding="utf-8")
                draft.replace(self._notes)
            prune(self._notes.parent)


def _module_at(path: str) -> str:
    return path.removesuffix(".py").replace("/", ".")
