"""`Witness`, which replays the true past and writes down only what one seat saw of it.

All that inference knows comes from here, so positions that look alike to a seat give it the same to work with.
"""

from __future__ import annotations

from typing import Any, Final

from playbench.core.chance import Word
from playbench.core.declarations import TRACKER_PREFIX
from playbench.core.deduction.looks import Look
from playbench.core.deduction.routes import ANY, Move, Routes, Zone
from playbench.core.game import Game
from playbench.core.inference import pools_known_to
from playbench.core.part import CardPool, Part, Spot, has_seen
from playbench.core.past import MOVES_WEIGHED, Stretch
from playbench.core.player import Player
from playbench.core.series import PickSeries
from playbench.core.tracer import Tracer
from playbench.core.view import attribute_items

# The types of step.
ASK: Final = 0
DRAW: Final = 1
MOVE: Final = 2
WORDS: Final = 3

_NO_PART: Final = -1

Sight = tuple[int, str, Look]
"""A plain attribute as it was seen: its player's seat or -1 for the game, its name and its value."""
Roll = tuple[int, int, int]
"""One value of a hidden die or a secret: the part's number, the position in it, and how many it had before."""


class Step:
    """One thing that the seat saw happen: a decision, a card that moved, or an announcement."""

    def __init__(self, kind: int, subject: int, time: int) -> None:
        self.kind = kind
        self.subject = subject
        """The seat that is asked, or the number of the part that a card leaves."""
        self.time = time
        """On the clock of the `Routes`."""
        self.luck: Word | None = None
        """The state of the game's generator after the step before, if luck has since been drawn in the open.

        Luck that is mixed with a secret may be as hidden as that is, so a trial must not use what it really was.
        """
        self.name = ""
        self.looks: list[Look] = []
        """The card, the words, or what was answered, if the seat saw that."""
        self.is_secret = False
        """Whether the answer is hidden from the seat."""
        self.is_weighed = False
        self.point: dict[str, float] = {}
        self.offer: list[Look] | None = None
        """In the seat's own decision: what it was about, and then the options."""
        self.sights: list[Sight] = []
        self.news: list[Look] = []
        """The attributes that have changed since they were last seen. A player's has that player before it."""
        self.move: Move | None = None
        """None for a card that the seat never lost sight of."""
        self.holder = -1
        """The seat whose part a card leaves."""
        self.target = _NO_PART
        self.with_next = False
        """Whether the card moves at once with that of the next step."""


class Witness(Tracer):
    """One seat's record of a stretch: the `steps`, and the moves of the unseen cards as `routes`."""

    def __init__(self, stretch: Stretch, seat: int) -> None:
        super().__init__(type(stretch.snapshot), stretch.picks)
        self.seat = seat
        self.steps: list[Step] = []
        self.routes = Routes()
        self.kinds: list[Look] = []
        self.shown_faces: dict[Roll, int] = {}
        """For each hidden value that the seat was later shown, its position among the faces."""
        self.starts: dict[int, list[Move]] = {}
        """By the number of the part, the move that brings each of its unseen cards there when the stretch begins."""
        self.ends: dict[int, list[Move]] = {}
        """The same for the last move of each card that is unseen now."""
        self.is_whole = False
        """Whether the replay has reached the present."""
        self._game = stretch.snapshot._factory.snapshots.copy(stretch.snapshot, self)
        self._is_new = stretch.is_new
        self._kind_of: dict[str, int] = {}
        self._zones: dict[Any, Zone] = {}
        self._asked: list[Step] = []
        self._rolls: dict[tuple[int, int], tuple[int, list[Any]]] = {}
        self._sights: dict[tuple[int, str], Sight] = {}
        self._has_secret_answers = False
        self._may_differ = len(stretch.snapshot._factory.secret_parameters) > 0
        """Whether the rules have had anything that is hidden from the seat. Until then, all pasts look the same."""
        self._told: dict[int, list[Any]] = {}
        self._luck: Word = self._game.chance._state
        self._has_read = False
        """Whether the rules have had something that is hidden from the seat, since the last step."""
        self._luck_on_table: Word | None = None
        """The generator's state when they first had, if its luck had changed an attribute by then."""
        self._time = 0
        self._is_at_once = False

    def watch(self) -> bool:
        """Replay the stretch, and return whether that led to the present."""
        self._note_start()
        return self.replay(self._game, self._is_new, False) and self.is_whole

    def kinds_in(self, game: Game[Any]) -> dict[int, list[int]]:
        """Return, by part, the kinds in the unseen places of a game. They serve only to find a card, to move it."""
        sort_key = game._factory.snapshots.sort_key
        return {
            part._number: [self._kind_of.get(sort_key(one.cards[one.position]), ANY) for one in part._unseen(self.seat)]
            for part in game._parts
        }

    def told_of(self, at: int, player: Player) -> list[Any]:
        """Return what was said of a player after the secret answer at a step, until their next decision."""
        if at not in self._told:
            told: list[Any] = []
            for step in self.steps[at + 1 :]:
                for look in step.looks if step.kind == WORDS else step.news:
                    told += look.said_of(player)
                if step.kind == ASK and step.subject == player.seat:
                    break
            self._told[at] = told
        return self._told[at]

    def reach_present(self, game: Game[Any]) -> None:
        for part in game._parts:
            places = part._unseen(self.seat)
            self.ends[part._number] = [self._add(self._zone((part, one.pile)), None, ANY) for one in places]
        others = [step for step in self.steps if step.kind == ASK and step.subject != self.seat and step.looks]
        for step in others[-MOVES_WEIGHED:]:
            step.is_weighed = True
        self.is_whole = True

    def _note_start(self) -> None:
        """Note how the cards came to be where they are at the start, as far as the pools tell."""
        zones: dict[Any, Zone] = {}
        zone_of: dict[CardPool, Zone] = {}
        for node, cards in pools_known_to(self._game, self.seat):
            zone = zones[node] = Zone(_NO_PART)
            for key in node.known:
                self._add(None, zone, self._kind(cards[key]))
            for edge in node.edges:
                for _ in edge.places:
                    self._add(zones[edge.source], zone, ANY)
            for key in node.shown:
                self._add(zone, None, self._kind(cards[key]))
            for place in node.places:
                zone_of[place.pool] = zone
        for part in self._game._parts:
            places = part._unseen(self.seat)
            self.starts[part._number] = [
                self._add(zone_of[one.pool], self._zone((part, one.pile)), ANY) for one in places
            ]
            for position, faces in part._unseen_values(self.seat):
                self.roll(part, position, faces, None, 0)

    def begin_round(self, game: Game[Any]) -> None:
        self._has_read = self._has_read and game.chance._state != self._luck

    def read(self, part: Part) -> None:
        if not self._has_read and part._hides_from(self.seat):
            self._has_read, self._may_differ, luck = True, True, self._game.chance._state
            self._luck_on_table = luck if luck != self._luck and self._has_table_changed() else None

    # Cards.

    def stack(self, cards: list[Any], target: Spot) -> None:
        for card in sorted(cards, key=self._game._factory.snapshots.sort_key):
            self._add(None, self._zone(target), self._kind(card))

    def draw(
        self, cards: list[Any], position: int, source: Spot, target: Spot | None, seen: int, seen_after: int
    ) -> int:
        self._note_card(DRAW, cards[position], source, target, seen, seen_after)
        return position

    def move(self, card: Any, source: Spot, target: Spot | None, seen: int, seen_after: int) -> None:
        if is_noticed(self.seat, source, target, seen_after):
            self._note_card(MOVE, card, source, target, seen, seen_after)

    def carry(self, card: Any, source: Spot, target: Spot, seen: int, seen_after: int) -> None:
        if source != target or has_seen(self.seat, seen):
            move = self._route(card, source, target, seen, seen_after)
            if move is not None and move.source is not None:
                move.is_carried = True

    def at_once(self, is_beginning: bool) -> None:
        self._is_at_once = is_beginning
        self._time += 1
        if self.steps:
            self.steps[-1].with_next = False

    def _note_card(self, kind: int, card: Any, source: Spot, target: Spot | None, seen: int, seen_after: int) -> None:
        step, holder = self._step(kind, source[0]._number), source[0]._holder
        step.holder = holder.seat if isinstance(holder, Player) else -1
        step.target = _NO_PART if target is None else target[0]._number
        step.with_next = self._is_at_once
        if kind == MOVE and len(self.steps) > 1 and step.target not in (_NO_PART, step.subject):
            last = self.steps[-2]  # cards that the rules pass one by one go in the order of a hand, which nobody sees
            last.with_next |= last.kind == MOVE and last.subject == step.subject and last.target == step.target
        step.move = self._route(card, source, target, seen, seen_after)
        if step.move is None or step.move.wanted != ANY:
            step.looks = [self.kinds[self._kind(card)]]

    def _route(self, card: Any, source: Spot, target: Spot | None, seen: int, seen_after: int) -> Move | None:
        """Add the move of a card to the routes, unless the seat sees it throughout."""
        was_seen = has_seen(self.seat, seen)
        if target is None or has_seen(self.seat, seen_after):
            return None if was_seen else self._add(self._zone(source), None, self._kind(card))
        if was_seen:
            return self._add(None, self._zone(target), self._kind(card))
        return self._add(self._zone(source), self._zone(target), ANY)

    def _add(self, source: Zone | None, target: Zone | None, kind: int) -> Move:
        move = self.routes.add(source, target, self._time, kind)
        if not self._is_at_once:
            self._time += 1
        return move

    def _zone(self, spot: Spot) -> Zone:
        zone = self._zones.get(spot)
        if zone is None:
            zone = self._zones[spot] = Zone(spot[0]._number)
        return zone

    def _kind(self, card: Any) -> int:
        key = self._game._factory.snapshots.sort_key(card)
        if key not in self._kind_of:
            self._kind_of[key] = len(self.kinds)
            self.kinds.append(Look(card))
        return self._kind_of[key]

    # Dice, secrets and announcements.

    def roll(self, part: Part, position: int, faces: list[Any], value: Any, seen: int) -> Any:
        if not has_seen(self.seat, seen):
            last = self._rolls.get((part._number, position))
            self._rolls[part._number, position] = 0 if last is None else last[0] + 1, faces
        return value

    def show(self, part: Part, values: list[Any], seats: int) -> None:
        if has_seen(self.seat, seats):
            self._step(WORDS, part._number).looks = [Look(values)]
            for position, value in enumerate(values):
                if (part._number, position) in self._rolls:
                    count, faces = self._rolls[part._number, position]
                    self.shown_faces[part._number, position, count] = Look(value).position_in(faces)

    def hear(self, words: tuple[object, ...], to: Player | None) -> None:
        if to is None or to.seat == self.seat:
            self._step(WORDS, _NO_PART).looks = [Look(words)]

    # Decisions.

    def ask(self, player: Player, name: str, options: list[Any], about: object, secret: bool) -> None:
        step = self._step(ASK, player.seat)
        step.name, step.is_secret = name, secret and player.seat != self.seat
        if player.seat == self.seat:
            step.offer = [Look(about), *[Look(option) for option in options]]
        if self._may_differ:
            self._look_round(step, player.seat == self.seat)
        self._asked.append(step)
        self._has_secret_answers |= step.is_secret
        self._may_differ |= step.is_secret

    def answer(self, player: Player, name: str, options: list[Any], about: object) -> int:
        pick, step = super().answer(player, name, options, about), self._answered()
        if not step.is_secret:
            step.looks = [Look(options[pick])]
        return pick

    def answer_within(self, player: Player, ranges: Any) -> dict[str, float]:
        point, step = super().answer_within(player, ranges), self._answered()
        if not step.is_secret:
            step.point = point.copy()
        return point

    def answer_series(self, player: Player, name: str, series: PickSeries, about: object) -> None:
        super().answer_series(player, name, series, about)
        step = self._answered()
        if not step.is_secret:
            step.looks = [Look(item) for item in [*series.picked, None]]

    def _answered(self) -> Step:
        step = self._asked.pop(0)
        self._has_read |= step.is_secret
        return step

    def _has_table_changed(self) -> bool:
        before = self._sights.copy()
        self._look_round(Step(ASK, self.seat, self._time), True)
        return any(self._sights[name][2] is not before[name][2] for name in before)

    def _look_round(self, step: Step, is_own_turn: bool) -> None:
        """Note the attributes of the game and its players. Objects, which are slow to compare, wait for own turns."""
        game, factory = self._game, self._game._factory
        for seat in range(-1, len(game._seated)):
            holder = game if seat < 0 else game._seated[seat]
            for slot, _ in attribute_items(holder):
                name = slot.removeprefix(TRACKER_PREFIX)
                if name[0] == "_" or name in ("seat", "name", "chance"):
                    continue
                if seat < 0 and (name in factory.parameters or name in factory.prepared):
                    continue
                value, sight = getattr(holder, name), self._sights.get((seat, name))
                if isinstance(value, Part) or (sight is not None and not sight[2].is_plain and not is_own_turn):
                    continue
                if sight is None or not sight[2].fits(value):
                    sight = self._sights[seat, name] = seat, name, Look(value)
                    if self._has_secret_answers:
                        step.news.append(sight[2] if seat < 0 else Look((holder, value)))
                if sight[2].is_plain or is_own_turn:
                    step.sights.append(sight)

    def _step(self, kind: int, subject: int) -> Step:
        step, luck = Step(kind, subject, self._time), self._game.chance._state
        was_read_for_options = kind == ASK and luck == self._luck_on_table and not self._has_table_changed()
        if luck != self._luck and (was_read_for_options or not self._has_read):
            step.luck = self._luck
        self._luck, self._luck_on_table, self._has_read = luck, None, False
        self.steps.append(step)
        return step


def is_noticed(seat: int, source: Spot, target: Spot | None, seen_after: int) -> bool:
    """Return whether a seat notices a card that the rules name. It does not if that is only shown to others."""
    return source != target or has_seen(seat, seen_after)
