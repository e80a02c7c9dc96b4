"""Tic-tac-toe, also known as noughts and crosses."""

from playbench import Game

ROWS = [["a3", "b3", "c3"], ["a2", "b2", "c2"], ["a1", "b1", "c1"]]
COLUMNS = [list(column) for column in zip(*ROWS, strict=True)]
DIAGONALS = [["a1", "b2", "c3"], ["a3", "b2", "c1"]]
SQUARES = [square for row in ROWS for square in row]
LINES_THROUGH = {
    square: [line for line in ROWS + COLUMNS + DIAGONALS if square in line] for square in SQUARES
}


class TicTacToe(Game):
    """Take turns to mark a square; three in a line wins.

    X begins. If the board fills up with no line, the game is a draw.
    """

    board: dict[str, str] = dict.fromkeys(SQUARES, ".")
    empty: list[str] = SQUARES.copy()
    has_line: bool = False

    def play_round(self) -> None:
        player = self.players[(self.round - 1) % 2]
        square = player.choose("square", self.empty)
        self.empty.remove(square)
        self.board[square] = mark = "XO"[player.seat]
        for first, second, third in LINES_THROUGH[square]:
            if self.board[first] == self.board[second] == self.board[third] == mark:
                self.has_line = True
                player.score = 1

    def is_over(self) -> bool:
        return self.has_line or not self.empty

    def as_text(self, seat: int) -> str:
        rows = [f"{row[0][1]}  {' '.join(self.board[square] for square in row)}" for row in ROWS]
        return "\n".join([*rows, "   a b c"])
