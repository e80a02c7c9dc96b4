"""A game written down in enough detail to say where two plays of it part."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from playbench.core.clerk import Clerk, Question
from playbench.core.events import Event
from playbench.core.legible import ORACLE, legible
from playbench.core.view import position
from playbench.playtest.checks.probing import heartbeat, here, new_game
from playbench.playtest.failures import failure_of
from playbench.playtest.stage import Stage
from playbench.playtest.wording import describe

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


class _Scribe(Clerk):
    def __init__(self, stage: Stage) -> None:
        super().__init__(stage.rules.game_class, stage.lineups[0])
        self.steps: list[Step] = []
        self._stage = stage

    def answer(self, questions: list[Question]) -> list[Any]:
        heartbeat(self._stage)
        picks = super().answer(questions)
        if len(self.steps) < _MOST_STEPS_KEPT:
            state = position(self._stage.rules, questions[0].player._game, ORACLE)
            options = [question.decision.labels or question.decision.ranges for question in questions]
            self.steps.append(Step({"the options": options, **state, "the answer": picks}, here()))
        return picks


def transcribe(stage: Stage, index: int) -> Transcript:
    scribe = _Scribe(stage)
    game = new_game(stage, index, scribe)
    try:
        scribe.play(game)
        last = Step(position(stage.rules, game, ORACLE) | {"the statistics": legible(game.stats())})
    except Exception as error:
        failure = failure_of(error)
        last = Step({"the failure": failure.message}, failure.place)
    return Transcript(index, [*scribe.steps, last], scribe.history)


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
