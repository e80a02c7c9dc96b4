"""The pictures of `golf shots`: for each stroke on a hole, what the bot `phase-space` sampled."""

from dataclasses import dataclass
from typing import Any

from playbench.bots.phase_space.bot import last_search
from playbench.bots.phase_space.plot import Plot
from playbench.bots.phase_space.search import SearchResult
from playbench.core.chance import Chance, game_key
from playbench.core.errors import InputError
from playbench.core.game import Game
from playbench.core.internals import referee_of
from playbench.core.picture import Picture
from playbench.core.referee import Listener, ListeningReferee, Question
from playbench.games.golf.drawing import MARGIN, MIST, draw_samples, heading
from playbench.games.golf.ground import Shot
from playbench.loader.job import Job

_MAX_BALLS = 5000
_KEY = ("holes out", "pit or out of bounds")


@dataclass(frozen=True)
class Stroke:
    story: str
    space: Picture
    balls: Picture


def trace_shots(job: Job) -> list[Stroke]:
    listener = _StrokeDrawer()
    referee = ListeningReferee(job.source.game_class, job.lineup(0), listener)
    referee.play(job.factory().new_game(Chance(game_key(job.seed, 0)), referee))
    if not listener.strokes:
        raise InputError(f"The bot {job.bots[0].label!r} samples no shots. Name phase-space, easy, medium or hard.")
    return listener.strokes


class _StrokeDrawer(Listener):
    def __init__(self) -> None:
        self.strokes: list[Stroke] = []

    def on_answers(self, game: Game[Any], questions: list[Question], picks: list[Any]) -> None:
        if survey := last_search(referee_of(game).bots[0]):
            self.strokes.append(_draw_stroke(game, survey, len(self.strokes) + 1))


def _draw_stroke(game: Any, survey: SearchResult, number: int) -> Stroke:
    ground, plot = game.ground(), Plot(survey)
    shot = Shot(game.players[0].lie, survey.played["angle"], survey.played["power"], game.clock)
    story = f"angle {shot.angle:.1f}, power {shot.power:.2f}. The ball {ground.play(shot).describe()}."
    shown = survey.scores[:_MAX_BALLS].argsort(kind="stable")  # the best last, to lie on top
    ends = survey.space.score.balls(*survey.points[shown].T)  # type: ignore[attr-defined]
    dots = list(
        zip(ends["x"].tolist(), ends["y"].tolist(), plot.colours.of(survey.scores[shown]).tolist(), strict=True)
    )
    balls = draw_samples(ground, shot, dots, f"Stroke {number}: {story}")
    with balls.group(MARGIN, balls.height - MARGIN - 2):
        plot.colours.draw_key(balls, *_KEY, MIST)
    return Stroke(story, plot.draw(f"{heading(ground.hole)}, stroke {number}", *_KEY), balls)
