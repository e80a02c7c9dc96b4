"""The rules of the costume puzzle."""

from typing import Any, Final

from playbench import Game, Picture, Workbook, param
from playbench.games.costume import drawing, pathfinding
from playbench.games.costume.level import (
    ABYSS,
    ALARM,
    BIRD,
    COSTUME_FOR,
    CRACK,
    LEVER,
    NONE,
    PLATE,
    SCANNER,
    SORCERESS,
    STEPS,
    T1,
    T2,
    USB,
    WALL,
    Level,
    load_level,
)

ACTIONS: Final = [*STEPS, "stop", "next_costume", "prev_costume", "pick_up", "drop", "deploy", "retract", "activate"]
SECONDS_A_STEP: Final = {USB: 3, BIRD: 1, SORCERESS: 2, NONE: 2}
SCAN_SECONDS: Final = 5


class Costume(Game):
    """Switch on inputs to open the exit, changing costume to suit each, and walk out.

    The USB stick is slow, works T2 computers and can leave a clone. The bird is fast, works T1 computers and
    passes cracked walls and abysses. The sorceress lifts heavy objects. Scanners know you only out of costume.
    Levers stay on, alarm clocks run down, and plates need a weight. An action that cannot be done wastes a move.
    """

    seats = 1
    max_rounds = 100_000

    level: str = param("basic")
    max_moves: int = param(500, low=1, high=100_000)

    at: int = 0
    costume: str = USB
    objects: list[int] = []  # the squares of those that lie about, in order
    is_carrying: bool = False
    clone: int | None = None
    switched: str = ""  # the letters of the levers and computers that are on, in order
    ticking: dict[str, int] = {}  # the seconds left to the alarm clocks and scanners that are on

    moves: int = 0
    seconds: int = 0
    costume_changes: int = 0
    falls: int = 0

    def prepare(self, book: Workbook) -> None:
        self.layout: Level = load_level(self.level)

    def setup(self) -> None:
        layout = self.layout
        self.at, self.costume, self.objects = layout.start, layout.first_costume, layout.objects.copy()
        self.is_carrying, self.clone, self.switched, self.ticking = False, None, "", {}
        self.scan()

    def play_round(self) -> None:
        self.perform(self.players[0].choose("action", ACTIONS))

    def perform(self, action: str) -> None:
        """An action takes its time first, and then has its effect."""
        self.moves += 1
        self.pass_time(SECONDS_A_STEP[self.costume] if action in STEPS else 1)
        if action in STEPS:
            self.step(self.layout.beside(self.at, action))
        elif action == "next_costume":
            self.change_costume(1)
        elif action == "prev_costume":
            self.change_costume(-1)
        elif action == "pick_up" and self.costume == SORCERESS and self.at in self.objects and not self.is_carrying:
            self.objects.remove(self.at)
            self.is_carrying = True
        elif action == "drop" and self.is_carrying and self.is_on_floor() and self.at not in self.objects:
            self.objects = sorted([*self.objects, self.at])
            self.is_carrying = False
        elif action == "deploy" and self.costume == USB and self.clone is None and self.is_on_floor():
            self.clone = self.at
        elif action == "retract":
            self.clone = None
        elif action == "activate":
            self.activate(self.layout.tiles[self.at], self.layout.kind_at(self.at))
        if self.layout.tiles[self.at] == ABYSS and self.costume != BIRD:
            self.announce(self.players[0], "falls into the abyss, and the level starts again")
            self.falls += 1
            self.setup()
        self.scan()

    def pass_time(self, seconds: int) -> None:
        self.seconds += seconds
        if self.ticking:
            self.ticking = {letter: left - seconds for letter, left in self.ticking.items() if left > seconds}

    def step(self, square: int) -> None:
        """A door must be open when you get there, so a plate that you step off is no help."""
        tile = self.layout.tiles[square]
        if tile == WALL or (tile == CRACK and self.costume != BIRD):
            return
        door = self.layout.doors.get(tile)
        if door is None or door.opens(self.inputs_on(square)):
            self.at = square

    def change_costume(self, turn: int) -> None:
        """There is no room to change inside a cracked wall."""
        ring = self.layout.ring
        if len(ring) > 1 and self.layout.tiles[self.at] != CRACK:
            self.costume = ring[(ring.index(self.costume) + turn) % len(ring)]
            self.costume_changes += 1

    def activate(self, letter: str, kind: str) -> None:
        if kind == ALARM:
            self.ticking[letter] = self.layout.timer
        elif kind == LEVER:
            self.switched = "".join(sorted(set(self.switched) | {letter}))
        elif kind in (T1, T2) and self.costume == COSTUME_FOR[kind]:
            self.switched = "".join(sorted(set(self.switched) ^ {letter}))

    def scan(self) -> None:
        """A scanner sees its own square and the eight around it."""
        if self.costume == NONE:
            for device in self.layout.inputs.values():
                if device.kind == SCANNER and max(self.layout.offset(self.at, device.square)) <= 1:
                    self.ticking[device.letter] = SCAN_SECONDS

    def inputs_on(self, player_at: int | None) -> str:
        """Return the letters of the inputs that are on, with the player's weight on that square or on none."""
        on = self.switched + "".join(self.ticking)
        for device in self.layout.inputs.values():
            if device.kind == PLATE and (device.square in (player_at, self.clone) or device.square in self.objects):
                on += device.letter
        return on

    def is_on_floor(self) -> bool:
        """Nothing can be left in a doorway, in a cracked wall or over an abyss."""
        return not self.layout.needs_wings(self.at) and self.layout.tiles[self.at] not in self.layout.doors

    def is_won(self) -> bool:
        return self.at == self.layout.exit_door.square

    def is_over(self) -> bool:
        return self.is_won() or self.moves >= self.max_moves

    def ending(self) -> str:
        return "escaped" if self.is_won() else "out of moves"

    def stats(self) -> dict[str, object]:
        return {
            "completion_time": self.seconds if self.is_won() else None,
            "moves": self.moves,
            "moves_to_finish": self.moves if self.is_won() else None,
            "costume_changes": self.costume_changes,
            "falls": self.falls,
        }

    def situation(self) -> Any:
        """Return what decides the future. A clone that is not on a plate does nothing, so its square is left out."""
        clone = self.clone if self.clone is None or self.layout.kind_at(self.clone) == PLATE else -1
        ticking = tuple(sorted(self.ticking.items()))
        return self.at, self.costume, tuple(self.objects), self.is_carrying, clone, self.switched, ticking

    def evaluate(self, seat: int) -> float:
        return pathfinding.progress(self)

    def as_text(self, seat: int) -> str:
        return drawing.format_game(self)

    def picture(self, seat: int) -> Picture:
        return drawing.draw_game(self)
