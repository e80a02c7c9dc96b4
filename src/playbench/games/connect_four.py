"""Connect four, on the usual upright board of seven columns and six rows."""

from typing import Final

from playbench import Game, Picture
from playbench.games._drawing import draw_columns

WIDTH: Final = 7
HEIGHT: Final = 6
EMPTY: Final = -1

# The board is one list, column after column. A place that stays empty tops each, so no line runs on into the next.
STRIDE: Final = HEIGHT + 1
DOWN: Final = -1
SIDEWAYS: Final = [STRIDE, STRIDE + 1, STRIDE - 1]  # across, rising and falling


class ConnectFour(Game):
    """Drop discs into columns; four in a line wins.

    X begins. A disc falls to the lowest free place in its column. A line may run across, up or aslant. If
    the board fills up with no line, the game is a draw.
    """

    board: list[int] = [EMPTY] * (WIDTH * STRIDE)  # the seat of the disc in each place
    heights: list[int] = [0] * WIDTH
    open_columns: list[int] = list(range(1, WIDTH + 1))
    has_line: bool = False

    def play_round(self) -> None:
        player = self.players[(self.round - 1) % 2]
        column = player.choose("column", self.open_columns)
        height = self.heights[column - 1]
        self.heights[column - 1] = height + 1
        if height + 1 == HEIGHT:
            self.open_columns.remove(column)
        place = (column - 1) * STRIDE + height
        self.board[place] = player.seat
        if self.round >= 7 and self.completes_line(place, player.seat):  # X's fourth disc is the seventh in all
            self.has_line = True
            player.score = 1

    def completes_line(self, place: int, seat: int) -> bool:
        if self.beside(place, DOWN, seat) >= 3:
            return True
        return any(self.beside(place, step, seat) + self.beside(place, -step, seat) >= 3 for step in SIDEWAYS)

    def beside(self, place: int, step: int, seat: int) -> int:
        """Return how many of a seat's discs lie in a row next to a place, in one direction."""
        count = 0
        place += step
        while 0 <= place < WIDTH * STRIDE and self.board[place] == seat:
            count += 1
            place += step
        return count

    def is_over(self) -> bool:
        return self.has_line or not self.open_columns

    def columns(self) -> list[list[int]]:
        """Return the seat of each disc, from the bottom up."""
        return [self.board[x * STRIDE :][:height] for x, height in enumerate(self.heights)]

    def as_text(self, seat: int) -> str:
        rows = [["XO."[disc] for disc in self.board[y::STRIDE]] for y in range(HEIGHT)]
        numbers = [str(x + 1) for x in range(WIDTH)]
        return "\n".join(" ".join(row) for row in [*reversed(rows), numbers])

    def picture(self, seat: int) -> Picture:
        return draw_columns(self.columns(), HEIGHT, [] if self.is_over() else self.open_columns)
