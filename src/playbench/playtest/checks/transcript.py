"""A game written down in enough detail to say where two plays of it part."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from playbench.core.decisions import Event
from playbench.core.game import Game
from playbench.core.internals import factory_of
from playbench.core.referee import Listener, Question
from playbench.core.serialize import ORACLE, legible
from playbench.core.text import describe
from playbench.core.view import position
from playbench.loader.failures import failure_of
from playbench.playtest.checks.probing import here, play_with
from playbench.workers.state import Stage

_MOST_STEPS_KEPT = 300


@dataclass(frozen=True)
class Step:
    """The game just before a decision, or at its end."""

    state: dict[str, Any]
    place: str = field(compare=False, default="")


@dataclass(frozen=True)
class Transcript:
    index: int
    steps: list[Step]
    history: list[Event] = field(compare=False)


class _Transcriber(Listener):
    def __init__(self, index: int) -> None:
        self.transcript = Transcript(index, [], [])

    def on_answers(self, game: Game[Any], questions: list[Question], picks: list[Any]) -> None:
        if len(steps := self.transcript.steps) < _MOST_STEPS_KEPT:
            state = position(factory_of(game), game, ORACLE)
            options = [question.decision.labels or question.decision.ranges for question in questions]
            steps.append(Step({"the options": options, **state, "the answer": picks}, here()))

    def on_event(self, event: Event) -> None:
        self.transcript.history.append(event)

    def on_end(self, game: Game[Any]) -> None:
        statistics = {"the statistics": legible(game.stats())}
        self.transcript.steps.append(Step(position(factory_of(game), game, ORACLE) | statistics))


def transcribe(stage: Stage, index: int) -> Transcript:
    listener = _Transcriber(index)
    try:
        play_with(stage, index, listener)
    except Exception as error:
        failure = failure_of(error)
        listener.transcript.steps.append(Step({"the failure": failure.message}, failure.place))
    return listener.transcript


def transcribe_some(stage: Stage, games: int, steps: int) -> list[Transcript]:
    """The first `games` games, or fewer if they are long: no more are begun after `steps` decisions."""
    transcripts: list[Transcript] = []
    while len(transcripts) < games and sum(len(transcript.history) for transcript in transcripts) < steps:
        transcripts.append(transcribe(stage, len(transcripts)))
    return transcripts


def parting(ones: list[Transcript], others: list[Transcript]) -> tuple[str, str] | None:
    """How the first game that differs does so, and at which line; None if all are the same."""
    for one, other in zip(ones, others, strict=False):
        for step, rival in zip(one.steps, other.steps, strict=False):
            if step != rival:
                return (
                    f"game {one.index} differed: {difference(step.state, rival.state)}",
                    step.place or rival.place,
                )
    return None


def difference(one: dict[str, Any], other: dict[str, Any]) -> str:
    """The first value that differs between two positions, in words."""
    ours, theirs = dict(named_values(one)), dict(named_values(other))
    name = next((name for name in ours | theirs if ours.get(name) != theirs.get(name)), "a value")
    return f"{name} was {describe(ours.get(name))[:80]} in one and {describe(theirs.get(name))[:80]} in the other"


def named_values(state: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """A position's values, under the names that the rules know them by."""
    for key, value in state.items():
        if key in ("table", "parameters"):
            yield from ((f"self.{name}", item) for name, item in value.items())
        elif key == "players":
            for player in value:
                yield from ((f"seat {player['seat']}'s {name}", item) for name, item in player.items())
        else:
            yield {"text": "as_text()", "picture": "picture()", "order": "the turn order"}.get(key, key), value
