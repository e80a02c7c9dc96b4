"""Keeping a person's cards from the strategies that they play against in the terminal."""

import io
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import Any

from playbench.core.decisions import Suggestion
from playbench.core.errors import CannotRedealError, ReplayError
from playbench.core.factory import Rules
from playbench.core.internals import game_of, parts_of
from playbench.core.match import MatchState
from playbench.core.referee import Bot, Question


class Screen:
    """A `MatchState` follows the game, so that a bot that could peek is asked in a redealt copy, as at a live table."""

    def __init__(self, rules: Rules, seed: int, bots: list[Bot], warn: Callable[[str], None]) -> None:
        self._rules, self._seed, self._bots, self._warn = rules, seed, bots, warn
        self._match: MatchState | None = None
        self._unfed: list[tuple[int, Any]] = []
        self._is_down = False

    def note(self, questions: list[Question], picks: list[Any]) -> None:
        self._unfed += zip([question.player.seat for question in questions], picks, strict=True)

    def advice(self, question: Question) -> tuple[Any, Suggestion]:
        seat, game = question.player.seat, game_of(question.player)
        has_secrets = parts_of(game) or self._rules.secret_parameters
        if has_secrets and self._bots[seat].looks_at_game and len(question.options) != 1 and not self._is_down:
            with redirect_stdout(io.StringIO()):  # the rules have printed it all before
                try:
                    return self._caught_up().consult(seat, seat)
                except (CannotRedealError, ReplayError) as error:
                    reason = error
            self._is_down = True
            self._warn(f"From here on, strategies see the real game. {reason}")
        return question.advice_from(self._bots[seat])

    def _caught_up(self) -> MatchState:
        try:
            self._match = self._match or MatchState(self._rules, self._seed, 0, self._bots.__getitem__)
            while self._unfed:
                self._match.feed(*self._unfed.pop(0))
        except Exception as error:  # the real game got past this, so it is the copy that fails
            raise ReplayError(str(error)) from None
        return self._match
