"""The check that a bot's answers depend on nothing that is hidden from its seat.

Twins are the proof, but few pairs of them show it. So a copy of each bot is first asked everything on a redealt copy
of the game, as at a live table, and twins are made mostly of the games in which the two disagree.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from playbench.bots.factory import BotSpec
from playbench.checks.common import play_with, time_budget
from playbench.checks.findings import SECRETS, Finding
from playbench.checks.twins import Twin, some_twins
from playbench.core.chance import Chance, branch_key
from playbench.core.declarations import EVERY_DECISION
from playbench.core.game import Game
from playbench.core.internals import game_of, parts_of, seated
from playbench.core.redeal import redeal
from playbench.core.referee import Listener, Question, Referee
from playbench.loader.failures import format_place
from playbench.loader.job import Job
from playbench.workers.batch import LoadedJob

_GAMES, _MAX_DECISIONS = 40, 600
_MAX_SUSPICIONS, _TWINS_OF_EACH = 12, 30
_DISTANCES = (8, 30, 150)
"""How many steps before a suspicion its twins may part. The nearest are the cheapest."""
_UNGUIDED_EFFORT = 0.25
_PROOF_BUDGET_FACTOR = 4
"""The budget is multiplied by this once there is a suspicion. Honest bots seldom come under suspicion."""


class _Suspicion(BaseException):
    def __init__(self, seat: int, step: int) -> None:
        self.seat, self.step = seat, step


class _RedealComparer(Listener):
    """Raises a `_Suspicion` at the first decision that a bot answers otherwise after a redeal."""

    def __init__(self, loaded: LoadedJob, seats: set[int]) -> None:
        self.decisions = 0
        self._loaded = loaded
        self._second_bots = {seat: loaded.job.bots[seat].make() for seat in seats}
        self._step = 0

    def on_start(self, game: Game[Any]) -> None:
        self._step = 0
        for seat, bot in self._second_bots.items():
            bot.begin(branch_key(game.chance._key, -1 - seat))

    def on_answers(self, game: Game[Any], questions: list[Question], picks: list[Any]) -> None:
        self._step += not questions[0].decision.picked  # a series of picks is one step
        can_redeal = parts_of(game) or self._loaded.factory.secret_parameters
        self.decisions += 1
        for question, pick in zip(questions, picks, strict=True):
            seat = question.decision.seat
            if (
                can_redeal
                and seat in self._second_bots
                and len(question.options) != 1
                and self._answer_after_redeal(question) != pick
            ):
                raise _Suspicion(seat, self._step)

    def _answer_after_redeal(self, question: Question) -> Any:
        """Return the answer of the seat's second bot on a redealt copy of the game, or None if it fails there."""
        game, seat, snapshots = game_of(question.player), question.decision.seat, self._loaded.factory.snapshots
        asked = question.options, question.about, question.series
        twin, (options, about, series) = snapshots.copy_with(game, Referee(type(game), []), asked)
        redeal(twin, seat, Chance(self.decisions))
        with suppress(Exception):
            copied = Question(seated(twin)[seat], options, about, question.decision, series)
            return copied.put_to(self._second_bots[seat])
        return None


def could_peek(job: Job) -> set[int]:
    """Return the seats whose bots run the designer's code, and are no oracles."""
    return {seat for seat, spec in enumerate(job.bots) if spec.built_in is None and not spec.is_oracle}


def check_peeking(loaded: LoadedJob, seats: set[int], effort: float = 1, seconds: float = math.inf) -> list[Finding]:
    """Check the bots in `seats` for peeking. They must give the same answers whenever a game is played again."""
    suspicions: list[tuple[int, _Suspicion]] = []
    with time_budget(seconds / 2):
        _gather_suspicions(loaded, seats, effort, suspicions)
    with time_budget(seconds * _PROOF_BUDGET_FACTOR if suspicions else seconds / 2):
        for twin in chain(
            _twins_of(loaded, suspicions), some_twins(loaded, effort * _UNGUIDED_EFFORT, sorted(seats), shuffles=False)
        ):
            for ours, theirs in twin.beside_original():
                if ours.looks_like(theirs) and ours.answer != theirs.answer:
                    [decision] = (one.name for one in ours.asked if one.seat == twin.seat)
                    return [_peeking_finding(loaded.job.bots[twin.seat], decision, ours.place)]
    return []


def _gather_suspicions(loaded: LoadedJob, seats: set[int], effort: float, found: list[tuple[int, _Suspicion]]) -> None:
    comparer = _RedealComparer(loaded, seats)
    for index in range(math.ceil(effort * _GAMES)):
        try:
            play_with(loaded, index, comparer)
        except _Suspicion as suspicion:
            found.append((index, suspicion))
        except Exception:  # the run will report it, or else the game cannot be copied or redealt
            continue
        if len(found) == _MAX_SUSPICIONS or comparer.decisions > effort * _MAX_DECISIONS:
            return


def _twins_of(loaded: LoadedJob, suspicions: list[tuple[int, _Suspicion]]) -> Iterator[Twin]:
    chance = Chance(0)
    for distance in _DISTANCES:
        for index, suspicion in sorted(suspicions, key=lambda found: found[1].step):
            watched = range(max(1, suspicion.step - distance), suspicion.step + 1)
            yield from Twin(loaded, index, suspicion.seat, watched).watch().twins(chance, _TWINS_OF_EACH)


def _peeking_finding(bot: BotSpec, decision: str, asked_at: str) -> Finding:
    function, *_ = bot.bindings.get(decision) or bot.bindings.get(EVERY_DECISION) or [None]
    code = None if getattr(function, "__module__", "").startswith("playbench.") else getattr(function, "__code__", None)
    return Finding(
        SECRETS,
        f"The bot {bot.label!r} answers {decision!r} differently in games that look the same to its seat, so it "
        "is peeking: at a hidden card, at what is left in a deck, at a Secret or at an attribute that begins with an "
        "underscore.",
        "Have it read only its own hand and what is on the table. If players do see that thing, show it to them, as "
        "with seen_by=self.players. If the bot is meant to see every secret, declare it with oracle=True.",
        format_place(code.co_filename, code.co_firstlineno) if code else asked_at,
    )
