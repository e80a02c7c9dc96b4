"""Twin games: the same seed and answers, but for one draw, one secret answer, or the places of unseen cards.

While a seat cannot tell twins apart, nothing that it is shown may differ, its bot must answer alike, and a redeal must
make them equal. `some_twins` picks them so that a short check reaches every kind of decision, the rare ones too.
"""

import copy
import inspect
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from playbench.checks.common import HandWatcher, current_place, heartbeat, new_game
from playbench.checks.plain_attributes import declared_values
from playbench.core.chance import Chance, branch_key, game_key
from playbench.core.decisions import Decision, Event, Move
from playbench.core.errors import IllegalChoiceError
from playbench.core.game import Game
from playbench.core.inference import shuffle_unseen
from playbench.core.internals import in_true_order, parts_of, seated, sees_into, unseen_cards
from playbench.core.player import Player
from playbench.core.redeal import redeal
from playbench.core.referee import Question, RecordingReferee, Referee
from playbench.core.serialize import ORACLE, to_plain
from playbench.core.series import PickSeries
from playbench.core.view import position, state_of, view
from playbench.loader.failures import designers_frames, designers_line, failure_of
from playbench.parts.deck import Deck
from playbench.parts.hand import Hand
from playbench.workers.batch import LoadedJob

_STEPS_AFTER_REDEAL = 40

_GAMES, _MAX_STEPS = 24, 30_000
_MAX_STEPS_SEARCHED, _OPENING_STEPS = 400, 24
_TWINS_OF_AN_OPENING, _VISITS_A_GAME, _TWINS_OF_A_VISIT, _SHUFFLES_OF_A_VISIT = 6, 16, 2, 3
_LINES_OF_A_READ, _WEIGHT_OF_A_REACTION = 3, 3
_MAX_STEPS_BEFORE, _STEPS_AFTER_SHUFFLE = 12, 3


class _StopTwin(BaseException):
    pass


class TwinChange(NamedTuple):
    """What sets a twin apart: a draw, a secret answer or a secret parameter comes out otherwise, or cards are mixed."""

    step: int
    """The decisions that have been asked by then. A joint one counts once, and so does a series of picks."""
    number: int
    """Among the draws of that step; for a shuffle, the place of a hand among the game's parts."""
    shift: float = 0.0
    """From 0 to 1: which of the other outcomes it has."""
    is_shuffle: bool = False
    """Whether all the cards that the seat has not seen are mixed, as the rules first read that hand in that step.
    No deal need lead there, so it proves less."""


@dataclass(frozen=True)
class TwinState:
    """The state of a twin just before a decision, or at its end, as regards one seat."""

    step: int
    place: str
    asked: list[Decision]
    news: list[dict[str, Any]]
    """What the seat has heard since the last moment."""
    disclosed: Any
    """What it is shown on purpose: by the parts, and in the attributes that are declared public."""
    shown: dict[str, Any]
    """Its whole position and its options."""
    truth: Any
    """What the parts and the secret parameters hide from it."""
    unshown: dict[str, Any]
    """Local variables and attributes with a leading underscore, if the decision is the seat's."""
    answer: Any
    """The pick of the seat's bot; None if the decision is not the seat's."""

    @property
    def waits_for(self) -> list[tuple[int, str]]:
        return [(decision.seat, decision.name) for decision in self.asked]

    def is_told_the_same(self, other: "TwinState") -> bool:
        return self.news == other.news and self.disclosed == other.disclosed

    def looks_like(self, other: "TwinState") -> bool:
        return self.is_told_the_same(other) and self.shown == other.shown and self.waits_for == other.waits_for


class Twin(RecordingReferee, HandWatcher):
    """Plays a game, and notes a `TwinState` at each of the steps `watched`. The steps before them cost little.

    Given an `original`, it makes that one's moves, and stops once the seat can tell the two apart.
    """

    def __init__(
        self,
        loaded: LoadedJob,
        index: int,
        seat: int,
        watched: range,
        original: "Twin | None" = None,
        change: TwinChange | None = None,
    ) -> None:
        super().__init__(loaded.factory.game_class, loaded.lineups[0])
        self.seat = seat
        self.step = 0
        self.states: dict[int, TwinState] = {}
        self.draws: defaultdict[object, list[TwinChange]] = defaultdict(list)
        """In an original: what a twin may change, by the line that draws it."""
        self.changed_answer: tuple[str, str] | None = None
        """If its change is to a secret answer: the decision's name and place."""
        self.listening = watched.start == 1
        self._loaded, self._index, self._watched = loaded, index, watched
        self._original, self.change = original, change
        self._moves: dict[int, list[Move]] = {}
        self._drawn = self._heard = 0
        self._forced: tuple[int, int] | None = None
        self._forced_news = 0
        """How many of the forced answers the seat has heard of."""
        self._redeal_at: int | None = None
        self._game: Game[Any] = loaded.factory.new_game(_TamperedChance(game_key(loaded.job.seed, index), self), self)

    def watch(self) -> "Twin":
        """Play to the end of the steps that are watched."""
        with suppress(_StopTwin, Exception):  # a game that fails is for the run, or the check of random play, to report
            self._play()
            self.step += 1
            self._note([], [])
        return self

    def twins(self, chance: Chance, count: int) -> Iterator["Twin"]:
        """Play twins of this original. Each line that draws gets the same attention, however often it runs."""
        for _ in range(min(count, 2 * sum(map(len, self.draws.values())))):
            yield self.twin(chance.pick(chance.pick(self.draws.values()))._replace(shift=chance.random()))

    def twin(self, change: TwinChange) -> "Twin":
        """Play one twin of this original."""
        watched = range(change.step + 1, self._watched.stop)
        return Twin(self._loaded, self._index, self.seat, watched, self, change).watch()

    def beside_original(self) -> list[tuple[TwinState, TwinState]]:
        """Return each moment of the original with this twin's. Only the last pair may look different."""
        originals = self._original.states if self._original else {}
        return [(originals[step], state) for step, state in self.states.items() if step in originals]

    def again(self, is_changed: bool) -> "Twin":
        """Return this twin, or else its original, ready to be played anew from where the two part."""
        change = self.change if is_changed else None
        return Twin(self._loaded, self._index, self.seat, self._watched, self._original, change)

    def after_answer(self, step: int, pick: int) -> TwinState | None:
        """Give `pick` at `step`, and return the next moment as if that decision had not been asked.

        A series is given as few picks as it takes.
        """
        self._forced, self._watched = (step, pick), range(self._watched.start, step + 2)
        states = self.watch().states
        if step + 1 not in states:
            return None
        return replace(states[step + 1], news=states[step].news + states[step + 1].news[self._forced_news :])

    def after_redeal(self, step: int) -> tuple[Any, Exception | None]:
        """Return how the game goes on if it is redealt at `step`, and the error that cut it short, if any."""
        self._redeal_at, self._watched = step, range(self._watched.start, step + _STEPS_AFTER_REDEAL)
        failed = None
        try:
            self._play()
        except _StopTwin:
            pass
        except Exception as error:
            failed = error
        end = position(self._loaded.factory, self._game, self.seat)
        return (self.history, end, failed and failure_of(failed).message), failed

    def draw(self, original_outcome: int, outcomes: int, decision: str = "") -> int:
        """Return how a draw, or the secret answer to a `decision`, comes out in this twin."""
        if outcomes < 2 or not self.listening:
            return original_outcome
        draw, self._drawn = TwinChange(self.step, self._drawn), self._drawn + 1
        if self._original is None:
            self.draws[designers_line(inspect.currentframe())].append(draw)
        if self.change is None or self.change._replace(shift=0.0) != draw:
            return original_outcome
        self.changed_answer = (decision, current_place()) if decision else None
        return (original_outcome + 1 + int(self.change.shift * (outcomes - 1))) % outcomes

    def choose(self, player: Player, *question: Any) -> int:
        return int(self._ask("choose", player, *question))

    def choose_within(self, player: Player, *question: Any) -> dict[str, float]:
        return dict(self._ask("choose_within", player, *question))

    def choose_together(self, players: list[Player], *question: Any) -> list[Any]:
        return self._ask("choose_together", players, *question) if players else []

    def choose_several(self, players: list[Player], *question: Any) -> list[PickSeries]:
        return self._ask("choose_several", players, *question) if players else []

    def before_read(self, hand: Hand[Any]) -> None:
        if self.change and parts_of(self._game).index(hand) == self.change.number:
            self.watch_hands(self._game, False)
            shuffle_unseen(self._game, self.seat, Chance(hash(self.change.shift)))
            self._game.redeal(self.seat)

    def answer(self, questions: list[Question]) -> list[Any]:
        return self._amend(questions, super().answer(questions))

    def answer_series(self, wholes: list[Question]) -> None:
        """Answer each series as a whole, so that it is one step however many picks it takes."""
        all_series = [whole.series for whole in wholes if whole.series]
        trials = [series.restarted() for series in all_series]
        for whole, trial in zip(wholes, trials, strict=True):
            self.finish_series(whole.player, whole.decision.name, trial, whole.about)
        for series, whole in zip(all_series, self._amend(wholes, [trial.positions for trial in trials]), strict=True):
            series.follow(whole)

    def record(self, event: Event) -> None:
        super().record(event)
        if self._forced and self._forced[0] == self.step and isinstance(event, Move) and event.seen_from(self.seat):
            self._forced_news += 1

    def _amend(self, questions: list[Question], picks: list[Any]) -> list[Any]:
        """Note the bots' picks, and return those that this twin makes."""
        if self.step in self._watched and self._redeal_at is None:
            self._note(questions, picks)
        decisions = [question.decision for question in questions]
        if self._forced and self._forced[0] == self.step:
            pick = self._forced[1]
            return [
                list(range(one.at_least)) if one._is_series else min(pick, len(one.options) - 1) for one in decisions
            ]
        if self._original:
            picks = _same_picks(self._original._moves.get(self.step, []), questions, picks)
        self._moves[self.step] = [Move(0, "", one, pick) for one, pick in zip(decisions, picks, strict=True)]
        return [
            self._secret_pick(decision, pick) if decision.secret else pick
            for decision, pick in zip(decisions, picks, strict=True)
        ]

    def _secret_pick(self, decision: Decision, pick: Any) -> Any:
        """Return how a secret answer comes out in this twin. Several picks move on by the same number of places."""
        count = len(decision.options)
        if not isinstance(pick, list):
            return self.draw(pick, count, decision.name)
        shift = self.draw(0, count, decision.name) if pick else 0
        return [(at + shift) % count for at in pick]

    def _play(self) -> None:
        for name, among in self._loaded.factory.secret_parameters.items():
            if among and (value := getattr(self._game, name)) in among:
                setattr(self._game, name, among[self.draw(among.index(value), len(among))])
        self.play(self._game)

    def _ask(self, method: str, *question: Any) -> Any:
        if self._shuffles_now():
            self.watch_hands(self._game, False)
        answer = getattr(self._next_step(), method)(self, *question)
        if self._shuffles_now():
            self.watch_hands(self._game, True)
        return answer

    def _shuffles_now(self) -> bool:
        return self.change is not None and self.change.is_shuffle and self.change.step == self.step

    def _next_step(self) -> type[Referee]:
        """Count a step, and return the class that handles it: the one that writes nothing down, while that will do."""
        heartbeat(self._loaded)
        self.step, self._drawn = self.step + 1, 0
        if self.step == self._watched.stop:
            raise _StopTwin
        if self.step == self._redeal_at:
            self._original, self.history = None, []
            redeal(self._game, self.seat, Chance(self.step))
            for seat, bot in enumerate(self.bots):
                bot.begin(seat)
        self.listening = self.step + 1 >= self._watched.start
        return RecordingReferee if self.listening else Referee

    def _note(self, questions: list[Question], picks: list[Any]) -> None:
        state = self.states[self.step] = self._state(questions, picks)
        if self._original and not self._forced:
            original = self._original.states.get(self.step)
            if original is None or not original.looks_like(state):
                raise _StopTwin

    def _state(self, questions: list[Question], picks: list[Any]) -> TwinState:
        game, seat, factory = self._game, self.seat, self._loaded.factory
        shown, answer = view(factory, game, seat, [], []), None
        for question, pick in zip(questions, picks, strict=True):
            if (own := question.decision).seat == seat:
                shown[f"the offer in {own.name!r}"], answer = _offer_in(own), pick
        events, self._heard = self.history[self._heard :], len(self.history)
        hidden = unseen_cards(parts_of(game), seat)
        other_secrets = [part for part in parts_of(game) if not isinstance(part, Deck | Hand)]
        other_secrets += [getattr(game, name) for name in factory.secret_parameters]
        # A redeal leaves known cards where they lie, so it cannot make twins equal that differ in that.
        parts = [in_true_order(part, seat) if isinstance(part, Hand) else part for part in parts_of(game)]
        return TwinState(
            self.step,
            current_place(),
            [question.decision for question in questions],
            [heard for event in events if (heard := event.seen_from(seat))],
            (to_plain(parts, seat), declared_values(factory.game_class, shown)),
            shown,
            ([factory.snapshots.sort_key(card) for card in hidden], to_plain(other_secrets, ORACLE)),
            {} if answer is None else self._unshown(),
            answer,
        )

    def _unshown(self) -> dict[str, Any]:
        found: defaultdict[str, list[Any]] = defaultdict(list)
        for holder in [self._game, *seated(self._game)]:
            for name, value in state_of(holder).items():
                if name[0] == "_":
                    found[f"the attribute `{name}`"].append(value)
        for frame in designers_frames(inspect.currentframe(), Twin._play.__code__):
            for name, value in frame.f_locals.items():
                found[f"the variable `{name}` in {frame.f_code.co_name}()"].append(value)
        return {name: to_plain(values, self.seat) for name, values in found.items()}


class _TamperedChance(Chance):
    _GRAINS = 1 << 30

    def __init__(self, key: int, twin: Twin) -> None:
        super().__init__(key)
        self._draw = twin.draw

    def _below(self, count: int) -> int:
        return self._draw(super()._below(count), count)

    def random(self) -> float:
        """Return the number that an ordinary `Chance` would, unless this is the draw that is changed."""
        original_outcome = super().random()
        grain = int(original_outcome * self._GRAINS)
        return original_outcome + (self._draw(grain, self._GRAINS) - grain) / self._GRAINS

    def _branch(self, number: int) -> Chance:
        branch = copy.copy(self)
        branch._restart(branch_key(self._key, number))
        return branch


def _same_picks(moves: list[Move], questions: list[Question], picks: list[Any]) -> list[Any]:
    """Return the picks that make the same `moves`. A secret one that is not on offer here keeps its own pick."""
    if [(move.decision.seat, move.decision.name) for move in moves] != [
        (question.decision.seat, question.decision.name) for question in questions
    ]:
        raise _StopTwin
    same = []
    for move, question, pick in zip(moves, questions, picks, strict=True):
        found = _same_pick(move, question.decision)
        if found is None and not question.decision.secret:
            raise _StopTwin
        same.append(pick if found is None else found)
    return same


def _same_pick(move: Move, decision: Decision) -> Any:
    """Return the pick that makes the same move in another decision, or None if there is none."""
    if not isinstance(move.pick, list):
        if move.decision.options == decision.options:
            return move.pick
        return decision.options.index(move.choice) if move.choice in decision.options else None
    try:
        series = PickSeries(decision.options, decision.at_least, decision.at_most, False)
        return series.positions_of(decision.name, move.choice)
    except IllegalChoiceError:
        return None


def _offer_in(decision: Decision) -> list[Any]:
    """Return all that a seat is shown of its own decision."""
    return [decision.options, decision.ranges, decision.about, decision.prompt, decision.at_least, decision.at_most]


# Which twins to play


class _DecisionPlace(NamedTuple):
    """A decision of one game."""

    game: int
    """The game's index."""
    step: int
    seats: list[set[int]]
    """The seats that are asked at each step of that game, the first at position 1."""


class _HandRead(NamedTuple):
    """The rules' first look into a hand, on the way to a decision."""

    before: _DecisionPlace
    part: int
    unaware: list[int]
    """The seats that do not see into that hand."""


class _StopFinding(BaseException):
    pass


class _DecisionFinder(HandWatcher):
    """Plays games at full speed, and notes where each kind of decision comes up, and each kind of look into a hand."""

    def __init__(self, loaded: LoadedJob, reads: bool) -> None:
        super().__init__(loaded.factory.game_class, loaded.lineups[0])
        self.places: defaultdict[object, list[_DecisionPlace | _HandRead]] = defaultdict(list)
        """By the decision's name and line, and for a look also by its own lines."""
        self._loaded, self._notes_reads = loaded, reads

    def add(self, index: int) -> None:
        self._index, self._seats = index, [set[int]()]
        self._read: list[tuple[object, Hand[Any]]] = []
        self._game = new_game(self._loaded, index, self)
        with suppress(_StopFinding, Exception):  # a game that fails is for the run to report
            self.play(self._game)

    def choose(self, player: Player, name: str, *rest: Any) -> int:
        with self._asking([player], name):
            return super().choose(player, name, *rest)

    def choose_within(self, player: Player, name: str, *rest: Any) -> dict[str, float]:
        with self._asking([player], name):
            return super().choose_within(player, name, *rest)

    def choose_together(self, players: list[Player], name: str, *rest: Any) -> list[Any]:
        with self._asking(players, name) if players else nullcontext():
            return super().choose_together(players, name, *rest)

    def choose_several(self, players: list[Player], name: str, *rest: Any) -> list[PickSeries]:
        with self._asking(players, name) if players else nullcontext():
            return super().choose_several(players, name, *rest)

    def before_read(self, hand: Hand[Any]) -> None:
        frames = designers_frames(inspect.currentframe(), _DecisionFinder.add.__code__)
        self._read.append((tuple((frame.f_code, frame.f_lineno) for frame in frames[:_LINES_OF_A_READ]), hand))

    @contextmanager
    def _asking(self, players: list[Player], name: str) -> Iterator[None]:
        heartbeat(self._loaded)
        if (step := len(self._seats)) > _MAX_STEPS_SEARCHED:
            raise _StopFinding
        self._seats.append({player.seat for player in players})
        kind, asking = (name, designers_line(inspect.currentframe())), _DecisionPlace(self._index, step, self._seats)
        self.places[kind].append(asking)
        for lines, hand in self._read:
            unaware = [seat for seat in range(self._loaded.factory.players) if not sees_into(hand, seat)]
            if unaware and hand in parts_of(self._game):
                self.places[kind, lines].append(_HandRead(asking, parts_of(self._game).index(hand), unaware))
        self._read = []
        self.watch_hands(self._game, False)
        yield
        self.watch_hands(self._game, self._notes_reads)


def some_twins(loaded: LoadedJob, effort: float, seats: Sequence[int], shuffles: bool) -> Iterator[Twin]:
    """Play twins for the `seats`: of a game's opening, then of the steps before some of its decisions, and so on.

    `effort` is the share of the usual sample. With `shuffles`, some twins differ in all the cards that are unseen.
    """
    began, chance = loaded.shared_progress[0], Chance(game_key(loaded.job.seed, 0))._branch(-1000)
    finder, visits = _DecisionFinder(loaded, reads=shuffles), defaultdict[object, int](int)
    for index in range(math.ceil(effort * _GAMES)):
        opening = Twin(loaded, index, seats[index % len(seats)], range(1, _OPENING_STEPS)).watch()
        yield from opening.twins(chance, _TWINS_OF_AN_OPENING)
        finder.add(index)
        for _ in range(min(_VISITS_A_GAME, 2 * len(finder.places))):
            kind = min(finder.places, key=lambda kind: (visits[kind] + 1) / _weight(finder.places[kind][0]))
            visits[kind] += 1
            place = min(chance.pick(finder.places[kind]), chance.pick(finder.places[kind]), key=_steps_before)
            if isinstance(place, _HandRead):
                yield from _shuffled_twins(loaded, place, chance)
            else:
                yield from _twins_before(loaded, place, seats, chance, for_asked=visits[kind] % 2 == 0)
        if loaded.shared_progress[0] - began > effort * _MAX_STEPS:
            return


def _weight(place: _DecisionPlace | _HandRead) -> int:
    """Return the attention that this kind of place gets: most, if a hand is read as play passes to its holder."""
    if isinstance(place, _DecisionPlace):
        return 1
    _, step, seats = place.before
    return _WEIGHT_OF_A_REACTION if seats[step].difference(place.unaware, seats[step - 1]) else 1


def _steps_before(place: _DecisionPlace | _HandRead) -> int:
    return place.before.step if isinstance(place, _HandRead) else place.step


def _twins_before(
    loaded: LoadedJob, asking: _DecisionPlace, seats: Sequence[int], chance: Chance, for_asked: bool
) -> Iterator[Twin]:
    """Play twins that part shortly before a decision: for the seat that is asked, or for the last that was not."""
    asked, earlier = asking.seats[asking.step], range(asking.step - 1, 0, -1)[:_MAX_STEPS_BEFORE]
    others = [seat for step in earlier for seat in sorted(asking.seats[step] - asked) if seat in seats]
    seat = others[0] if others and not for_asked else chance.pick(sorted(asked.intersection(seats)) or seats)
    start = next((step for step in earlier if seat in asking.seats[step]), max(0, asking.step - 2))
    yield from (
        Twin(loaded, asking.game, seat, range(start + 1, asking.step + 2)).watch().twins(chance, _TWINS_OF_A_VISIT)
    )


def _shuffled_twins(loaded: LoadedJob, reading: _HandRead, chance: Chance) -> Iterator[Twin]:
    """Play twins in which the rules find other cards in the hand: if possible, for a seat that is asked next."""
    index, step, seats = reading.before
    seat = chance.pick(sorted(seats[step].intersection(reading.unaware)) or reading.unaware)
    original = Twin(loaded, index, seat, range(step, step + _STEPS_AFTER_SHUFFLE)).watch()
    for _ in range(_SHUFFLES_OF_A_VISIT):
        yield original.twin(TwinChange(step - 1, reading.part, chance.random(), is_shuffle=True))
