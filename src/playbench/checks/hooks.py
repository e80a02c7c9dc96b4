"""Checks on what a playtest does not notice: `picture`, `as_text`, cards' resolvers, and cards that are copied."""

import gc
import html
import inspect
import json
import math
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from playbench.checks.common import current_place, heartbeat, new_game, play_sample, play_with, time_budget
from playbench.checks.findings import DRAWING, RANDOM_PLAY, Finding
from playbench.core.errors import RulesError, nearest
from playbench.core.game import Game
from playbench.core.internals import seated
from playbench.core.referee import Listener, Question, Referee
from playbench.core.text import pluralize
from playbench.core.view import picture_of, text_of
from playbench.loader.failures import failure_of
from playbench.parts.deck import COPIED_AFTER_PEEK
from playbench.workers.batch import LoadedJob

_FIRST_MOMENTS = 12
_DRAWING_REPAIR = "It must work for any seat from setup() on: before each round, at each decision, and at the end."
_NAMED_COLOUR = re.compile(r' (?:fill|stroke)="(?!none"|transparent"|currentcolor")([a-z]+)"', re.IGNORECASE)
_AIM = re.compile(r'data-aim="([^"]*)"')

_MAX_FINDINGS = 5

_GAMES_FOR_COPIES = 10


class _DrawingCheck(Listener):
    """Draws a game wherever a command or a table would: before a round, at a decision, and at the end.

    A quick look takes the first of those moments, and then ever fewer. Otherwise it takes one in every `stride`.
    """

    def __init__(self) -> None:
        self.ranges: set[str] = set()
        self.aimed: set[tuple[str, str]] = set()
        """The names that aims gave for their angle and power."""
        self.colours: set[str] = set()
        """The colours that were given by name."""
        self.stride = 0
        """0 for a quick look."""
        self.moments = self.drawn = 0
        self.seconds = 0.0

    def on_start(self, game: Game[Any]) -> None:
        self._start = self.moments

    def on_round(self, game: Game[Any]) -> None:
        self._draw_if_due(game, [0])  # as `replay` does

    def on_questions(self, game: Game[Any], questions: list[Question]) -> None:
        self.ranges.update(*(question.decision.ranges for question in questions))
        self._draw_if_due(game, range(len(seated(game))) if self.stride else [questions[0].player.seat])

    def on_end(self, game: Game[Any]) -> None:
        self._draw(game, range(len(seated(game))))

    def _draw_if_due(self, game: Game[Any], seats: Sequence[int]) -> None:
        self.moments += 1
        count = self.moments - self._start
        if self.moments % self.stride == 0 if self.stride else count <= _FIRST_MOMENTS or count.bit_count() == 1:
            self._draw(game, seats)

    def _draw(self, game: Game[Any], seats: Sequence[int]) -> None:
        began = time.process_time()
        for seat in seats:
            text_of(game, seat)
            if (picture := picture_of(game, seat)) is not None:
                svg = picture.svg()
                aims = (json.loads(html.unescape(found)) for found in _AIM.findall(svg))
                self.aimed.update((aim["angle"], aim["power"]) for aim in aims)
                self.colours.update(map(str.lower, _NAMED_COLOUR.findall(svg)))
        self.drawn += len(seats)
        self.seconds += time.process_time() - began


def check_drawing(loaded: LoadedJob, games: int, seconds: float) -> list[Finding]:
    """Check that `picture` and `as_text` work throughout a job's games.

    A quick look at the first game is followed by as close a look at all as there is time for.
    """
    game_class, job = loaded.factory.game_class, loaded.job
    if game_class.as_text is Game.as_text and game_class.picture is Game.picture:
        return []
    check, index = _DrawingCheck(), 0
    try:
        play_with(loaded, index, check)
        whole_game = check.seconds / check.drawn * check.moments * job.players
        check.stride = math.ceil(whole_game / seconds) | 1  # odd, so as not to keep in step with the turns
        with time_budget(seconds):
            for index in range(games):
                play_with(loaded, index, check)
    except Exception as error:
        failure = failure_of(error)
        problem = (
            f"With {pluralize(job.players, 'player')}, all {job.bots[0].label!r}, game {index} could not be drawn."
        )
        return [Finding(DRAWING, f"{problem} {failure.message}", _DRAWING_REPAIR, failure.place)]
    problem = "aim() sets {!r}, but no decision had such a range."
    return [
        Finding(DRAWING, problem.format(name), nearest(name, sorted(check.ranges)), is_warning=True)
        for name in _idle_names(check.aimed, check.ranges)
    ] + (_unknown_colours(check.colours) if check.colours else [])


def _unknown_colours(names: set[str]) -> list[Finding]:
    from matplotlib.colors import CSS4_COLORS

    repair = "Use one of CSS's names, such as 'olivedrab', or a code, such as '#6b8e23'."
    return [
        Finding(DRAWING, f"Browsers know no colour called {name!r}.", repair, is_warning=True)
        for name in sorted(names - CSS4_COLORS.keys())
    ]


def _idle_names(aimed: set[tuple[str, str]], ranges: set[str]) -> list[str]:
    """Return the names that aims set but no decision had.

    A decision may do without the angle or the power, so a default name may be idle if the other name is not.
    """
    idle = set()
    for names in aimed if ranges else ():
        may_be_idle = {"angle", "power"} if ranges.intersection(names) else set()
        idle |= set(names) - ranges - may_be_idle
    return sorted(idle)


# Resolvers


def check_resolvers(loaded: LoadedJob) -> list[Finding]:
    """Warn of cards whose resolver has no method. The rules may have their reasons never to resolve them."""
    game_class = loaded.factory.game_class
    methods = [name for name in dir(game_class) if name.startswith("resolve_")]
    if not methods or game_class.resolve is not Game.resolve:
        return []
    heartbeat(loaded)
    referee = Referee(game_class, loaded.lineups[0])
    game = new_game(loaded, 0, referee)
    with suppress(Exception):  # a game that fails is for the check of random play to find
        referee.set_up(game)
    for name in methods:
        setattr(game, name, lambda card: None)
    problems: dict[str, str] = {}
    for card in _cards_in(game):
        try:
            game.resolve(card)
        except RulesError as error:
            problems.setdefault(card.resolver, str(error))
    repair = "No game here came to resolve it, but one that does will fail. Mend the card, or write the method."
    return [Finding(RANDOM_PLAY, problem, repair, is_warning=True) for problem in sorted(problems.values())][
        :_MAX_FINDINGS
    ]


def _cards_in(game: Game[Any]) -> Iterator[Any]:
    """Yield whatever the game holds, however deep, that names a resolver."""
    waiting: list[Any] = [game]
    met: dict[int, object] = {}
    while waiting:
        thing = waiting.pop()
        if id(thing) not in met and not (callable(thing) or inspect.ismodule(thing)):
            met[id(thing)] = thing
            waiting += gc.get_referents(thing)
            with suppress(Exception):  # an object of the designer's may raise anything for a name that it lacks
                if isinstance(thing.resolver, str):
                    yield thing


# Copied cards


class _CopyCheck(Listener):
    def __init__(self) -> None:
        self.places: set[str] = set()

    def on_log(self, words: tuple[object, ...], category: str) -> None:
        if category == "notice" and words == (COPIED_AFTER_PEEK,):
            self.places.add(current_place())


def check_copies(loaded: LoadedJob, effort: float) -> list[Finding]:
    """Warn of cards that are put back on a deck that they never left. `effort` is the share of the usual sample."""
    play_sample(loaded, math.ceil(effort * _GAMES_FOR_COPIES), check := _CopyCheck(), math.inf)
    repair = "To change their order, use deck.reorder(player, cards)."
    return [Finding(RANDOM_PLAY, COPIED_AFTER_PEEK, repair, place, is_warning=True) for place in sorted(check.places)]
