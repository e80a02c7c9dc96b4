"""The check for an answer that everyone hears, though it names a card that stays face down."""

import math
from contextlib import suppress
from typing import Any

from playbench.core.clerk import Clerk, Question
from playbench.core.game import Game
from playbench.core.legible import SPECTATOR, label
from playbench.parts.hand import Hand
from playbench.playtest.checks.findings import SECRETS, Finding
from playbench.playtest.checks.probing import for_at_most, heartbeat, here, new_game
from playbench.playtest.stage import Stage

_GAMES = 10


class _Listener(Clerk):
    def __init__(self, stage: Stage) -> None:
        super().__init__(stage.rules.game_class, stage.lineups[0])
        self.verdicts: dict[tuple[str, str], bool] = {}
        """By decision and place: whether the card that it named went on face down every time."""
        self._stage = stage
        self._named: list[tuple[tuple[str, str], Any, list[int]]] = []

    def answer(self, questions: list[Question]) -> list[Any]:
        heartbeat(self._stage)
        game = questions[0].player._game
        for decision, card, before in self._named:
            after = _hiding_places(game, card)
            moved_unseen = len(after) == len(before) and after != before
            self.verdicts[decision] = moved_unseen and self.verdicts.get(decision, True)
        picks = super().answer(questions)
        self._named = [
            (
                (question.decision.name, here()),
                question.options[pick],
                _hiding_places(game, question.options[pick]),
            )
            for question, pick in zip(questions, picks, strict=True)
            if _names_a_hidden_card(question, pick)
        ]
        return picks

    def play(self, game: Game[Any]) -> None:
        self._named = []
        with suppress(Exception):  # a game that fails is for the check of random play to find
            super().play(game)

    def announce(self, game: Game[Any], words: tuple[object, ...], to: Any) -> None:
        """A card that is shown in the meantime may go where it likes."""
        if to is None:
            told = " ".join(map(label, words)).partition(": ")[2].split(", ")
            self._named = [named for named in self._named if label(named[1]) not in told]


def check_answers(stage: Stage, seconds: float = math.inf) -> list[Finding]:
    listener = _Listener(stage)
    with for_at_most(seconds):
        for index in range(_GAMES):
            listener.play(new_game(stage, index, listener))
    problem = "Everyone hears the answer to {!r}, but it names a card that then moves face down."
    return [
        Finding(SECRETS, problem.format(name), "Ask with secret=True.", place)
        for (name, place), tells in listener.verdicts.items()
        if tells
    ]


def _names_a_hidden_card(question: Question, pick: Any) -> bool:
    if question.decision.secret or not question.options:
        return False
    hands = (
        part for part in question.player._game._parts if isinstance(part, Hand) and part._holder is question.player
    )
    return any(
        question.options[pick] == card.cards[card.position] for hand in hands for card in hand._unseen(SPECTATOR)
    )


def _hiding_places(game: Game[Any], card: object) -> list[int]:
    """The number of the part that hides each copy of `card`."""
    unseen = ((number, place) for number, part in enumerate(game._parts) for place in part._unseen(SPECTATOR))
    return [number for number, place in unseen if place.cards[place.position] == card]
