"""The check for an answer that everyone hears, though it names a card that stays face down."""

import math
from typing import Any

from playbench.core.decisions import Announcement, Event
from playbench.core.game import Game
from playbench.core.internals import holder_of, parts_of, unseen_cards
from playbench.core.referee import Listener, Question
from playbench.core.serialize import SPECTATOR, label
from playbench.parts.hand import Hand
from playbench.playtest.checks.findings import SECRETS, Finding
from playbench.playtest.checks.probing import here, play_sample
from playbench.workers.state import Stage

_ANSWER_GAMES = 10


class _AnswerCheck(Listener):
    def __init__(self) -> None:
        self.verdicts: dict[tuple[str, str], bool] = {}
        """By decision and place: whether the card that it named went on face down every time."""

    def on_start(self, game: Game[Any]) -> None:
        self._named: list[tuple[tuple[str, str], Any, list[int]]] = []

    def on_answers(self, game: Game[Any], questions: list[Question], picks: list[Any]) -> None:
        for decision, card, before in self._named:
            after = _hiding_places(game, card)
            moved_unseen = len(after) == len(before) and after != before
            self.verdicts[decision] = moved_unseen and self.verdicts.get(decision, True)
        self._named = [
            ((question.decision.name, here()), question.options[pick], _hiding_places(game, question.options[pick]))
            for question, pick in zip(questions, picks, strict=True)
            if _names_a_hidden_card(game, question, pick)
        ]

    def on_event(self, event: Event) -> None:
        if isinstance(event, Announcement) and event.to is None:  # a card that is shown may go where it likes
            told = event.text.partition(": ")[2].split(", ")
            self._named = [named for named in self._named if label(named[1]) not in told]


def check_answers(stage: Stage, seconds: float = math.inf) -> list[Finding]:
    play_sample(stage, _ANSWER_GAMES, listener := _AnswerCheck(), seconds)
    problem = "Everyone hears the answer to {!r}, but it names a card that then moves face down."
    return [
        Finding(SECRETS, problem.format(name), "Ask with secret=True.", place)
        for (name, place), tells in listener.verdicts.items()
        if tells
    ]


def _names_a_hidden_card(game: Game[Any], question: Question, pick: Any) -> bool:
    if question.decision.secret or not question.options:
        return False
    hands = (part for part in parts_of(game) if isinstance(part, Hand) and holder_of(part) is question.player)
    return question.options[pick] in unseen_cards(hands, SPECTATOR)


def _hiding_places(game: Game[Any], card: object) -> list[int]:
    """Return the number of the part that hides each copy of `card`."""
    hidden = (unseen_cards([part], SPECTATOR) for part in parts_of(game))
    return [number for number, cards in enumerate(hidden) for held in cards if held == card]
