"""Which questions a report asks: ours, and those that the game adds or puts in their place."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from playbench.balance.budget import NoTimeError
from playbench.balance.findings import Finding
from playbench.balance.groundwork import Groundwork
from playbench.balance.questions import factions, leader, length, options, own, pairs, seats, skill, strategies
from playbench.core.declarations import sections
from playbench.core.errors import InputError, nearest


class Item(NamedTuple):
    topic: str
    question: str
    ask: Callable[[Groundwork], Finding | None]

    def answer(self, ground: Groundwork) -> Finding | None:
        """None if the question does not apply to the game."""
        try:
            return self.ask(ground)
        except NoTimeError as lack:
            topic, question = skill.heading(ground) if self.topic == "skill" else (self.topic, self.question)
            verdict = "The games are too slow for there to be time for this."
            return Finding(topic, question, "inconclusive", verdict, bots=[], games=0, advice=str(lack))


USUAL = [
    Item("seats", seats.QUESTION, seats.ask),
    Item("strategies", strategies.QUESTION, strategies.ask),
    Item("factions", factions.QUESTION, factions.ask),
    Item("options", options.QUESTION, options.ask),
    Item("pairs", pairs.QUESTION, pairs.ask),
    Item("skill", skill.QUESTION, skill.ask),
    Item("leader", leader.QUESTION, leader.ask),
    Item("length", length.QUESTION, length.ask),
]


def agenda_for(game_class: type, only: str | Iterable[str]) -> list[Item]:
    usual = {item.topic: item for item in USUAL}
    known = usual.copy()
    for name, function in sections(game_class).items():
        topic = _topic(name)
        ask = partial(own.ask, topic=topic, function=function, may_decline=topic in usual)
        known[topic] = Item(topic, own.question_of(function), ask)
    words = [_topic(word) for word in (only.split(",") if isinstance(only, str) else only) if word.strip()]
    wanted = ["skill" if word == "difficulty" and word not in known else word for word in words]
    for word in wanted:
        if word not in (*known, "failures"):
            raise InputError(f"--only knows no question {word!r}. {nearest(word, known)}")
    return [item for topic, item in known.items() if topic in wanted or not only]


def _topic(name: str) -> str:
    return name.strip().casefold().replace("_", "-")
