"""Connect four, on the usual upright board of seven columns and six rows."""

from typing import Final

from playbench import Game, Picture
from playbench.games._grids import draw_columns

WIDTH: Final = 7
HEIGHT: Final = 6
DIRECTIONS: Final = [(0, 1), (1, 0), (1, 1), (1, -1)]


class ConnectFour(Game):
    """Drop discs into columns; four in a line wins.

    X begins. A disc falls to the lowest free place in its column. A line may run across, up or aslant. If
    the board fills up with no line, the game is a draw.
    """

    columns: list[list[int]] = [[] for _ in range(WIDTH)]  # the seat of each disc, from the bottom up
    open_columns: list[int] = list(range(1, WIDTH + 1))
    has_line: bool = False

    def play_round(self) -> None:
        player = self.players[(self.round - 1) % 2]
        number = player.choose("column", self.open_columns)
        column = self.columns[number - 1]
        column.append(player.seat)
        if len(column) == HEIGHT:
            self.open_columns.remove(number)
        x, y = number - 1, len(column) - 1
        for dx, dy in DIRECTIONS:
            if self.beside(x, y, dx, dy, player.seat) + 1 + self.beside(x, y, -dx, -dy, player.seat) >= 4:
                self.has_line = True
                player.score = 1

    def beside(self, x: int, y: int, dx: int, dy: int, seat: int) -> int:
        """How many of a seat's discs lie in a row next to (x, y), in one direction."""
        count = 0
        x, y = x + dx, y + dy
        while 0 <= x < WIDTH and 0 <= y < len(self.columns[x]) and self.columns[x][y] == seat:
            count += 1
            x, y = x + dx, y + dy
        return count

    def is_over(self) -> bool:
        return self.has_line or not self.open_columns

    def as_text(self, seat: int) -> str:
        rows = [["XO"[column[y]] if y < len(column) else "." for column in self.columns] for y in range(HEIGHT)]
        numbers = [str(x + 1) for x in range(WIDTH)]
        return "\n".join(" ".join(row) for row in [*reversed(rows), numbers])

    def picture(self, seat: int) -> Picture:
        return draw_columns(self.columns, HEIGHT, [] if self.is_over() else self.open_columns)
