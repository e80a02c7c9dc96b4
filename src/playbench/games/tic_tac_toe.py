"""Tic-tac-toe, also known as noughts and crosses."""

from playbench import Game, Picture, Player
from playbench.games._drawing import draw_squares

SQUARES = [file + rank for rank in "123" for file in "abc"]
STRAIGHTS = [{square for square in SQUARES if name in square} for name in "abc123"]
LINES = [*STRAIGHTS, {"a1", "b2", "c3"}, {"a3", "b2", "c1"}]
LINES_THROUGH = {square: [line for line in LINES if square in line] for square in SQUARES}


class Side(Player):
    marks: set[str] = set()


class TicTacToe(Game[Side]):
    """Take turns to mark a square; three in a line wins.

    X begins. If the board fills up with no line, the game is a draw.
    """

    empty: list[str] = SQUARES.copy()
    has_line: bool = False

    def play_round(self) -> None:
        player = self.players[(self.round - 1) % 2]
        square = player.choose("square", self.empty)
        self.empty.remove(square)
        player.marks.add(square)
        if any(line <= player.marks for line in LINES_THROUGH[square]):
            self.has_line = True
            player.score = 1

    def is_over(self) -> bool:
        return self.has_line or not self.empty

    def as_text(self, seat: int) -> str:
        signs = {square: "XO"[player.seat] for player in self.players for square in player.marks}
        rows = [[rank, *(signs.get(file + rank, ".") for file in "abc")] for rank in "321"]
        return "\n".join(" ".join(row) for row in [*rows, list(" abc")])

    def picture(self, seat: int) -> Picture:
        marks = [player.marks for player in self.players]
        won = {square for line in LINES for own in marks if line <= own for square in line}
        return draw_squares(marks, [] if self.is_over() else self.empty, won)
