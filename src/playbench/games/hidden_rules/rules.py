"""The rules of the game around the hidden one."""

from functools import cache
from typing import Any, Final

from playbench import Game, Picture, Workbook, param
from playbench.games.hidden_rules import drawing
from playbench.hidden_rules import Code, Episode, Finish, load_boards, load_rules
from playbench.hidden_rules.board import renumber_if_needed
from playbench.hidden_rules.episode import PlayerView, format_view, move_named, moves_on_offer
from playbench.hidden_rules.java_random import JavaRandom
from playbench.hidden_rules.learning.learner import sample_episode
from playbench.hidden_rules.lint import check_first_move, first_typo
from playbench.hidden_rules.loading import bundled_rules

SEEDS: Final = 2**32 - 1
RANDOM: Final = "random"


class HiddenRules(Game):
    """Clear board after board into four buckets, and find out by trial and error which moves a hidden rule allows.

    The buckets are 0 to 3, clockwise from the top left, and the move C2 puts piece C in bucket 2. The rule may go by
    a piece's color, shape or place, or by the moves before. Under fixed feedback you are shown which pieces can
    move. Each refused move is an error, and you win if you clear the last board without one.

    For a rule that not even you know, set the parameter rule to random. It is named when the game ends.
    """

    seats = 1
    lowest_wins = True
    hides_from_bots = True
    max_rounds = 10_000_000
    max_decisions = 10_000_000

    rule: str = param("color-buckets", secret=True)
    boards: str = param("", secret=True)  # a trial list would name the rule
    pieces: int = param(9, low=1, high=36)
    episodes: int = param(5, low=1, high=200)
    feedback: str = param("fixed", among=["fixed", "free"])
    patience: int = param(40, low=1, high=1000)  # errors in a row for each piece left, and the board is given up

    sight: Any = None  # the board, and all that has been tried
    episode: int = 0
    errors: list[int] = []  # in each episode so far
    attempts: int = 0
    errors_in_a_row: int = 0
    last_error: int = 0  # the number of that attempt
    stalemates: int = 0
    is_cleared: bool = False
    is_finished: bool = False

    def prepare(self, book: Workbook) -> None:
        self._rule: Any = None if self.rule == RANDOM else load_rules(self.rule)
        self._boards: Any = load_boards(self.boards, self.pieces)
        if self._rule is not None and (
            error := check_first_move(self._rule, self._boards) or first_typo(self._rule, self._boards.typical_looks())
        ):
            raise error

    def setup(self) -> None:
        self._luck: Any = JavaRandom(self.chance.between(0, SEEDS))
        self._in_play: Any = None
        self._drawn: str = self.chance.pick(bundled_rules()) if self._rule is None else ""
        self.deal(_load_bundled(self._drawn) if self._drawn else self._rule, None)

    def play_round(self) -> None:
        player = self.players[0]
        piece, bucket = move_named(self.sight, player.choose("move", moves_on_offer(self.sight)))
        episode = self._episode()
        code = episode.attempt(piece.id, bucket)
        self.sight = PlayerView(episode, self.sight)
        self.attempts += 1
        if code == Code.ACCEPT:
            self.announce("Bucket", bucket, "takes the", piece.look)
            self.errors_in_a_row = 0
        else:
            if code == Code.DENY:
                self.announce("Bucket", bucket, "refuses the", piece.look)
            else:
                self.announce("The", piece.look, "cannot move")
            self.errors[-1] += 1
            self.errors_in_a_row += 1
            self.last_error = self.attempts
            player.score += 1
        if episode.finish or self.errors_in_a_row >= self.patience * len(episode.pieces):
            self.end_episode(episode)

    def deal(self, rule: Any, before: Any) -> None:
        """Deal the next board. `rule` is a rule set, or the judge of the episode before."""
        board = renumber_if_needed(self._boards.deal(self._luck, self.episode))
        episode = self._in_play = Episode(rule, board, self.feedback == "free")
        self.sight = PlayerView(episode, before)
        self.episode += 1
        self.errors.append(0)
        self.errors_in_a_row = 0
        if episode.finish:
            self.end_episode(episode)

    def end_episode(self, episode: Any) -> None:
        self.is_cleared = episode.finish == Finish.CLEARED
        self.stalemates += episode.finish == Finish.STALEMATE
        outcome = "is cleared" if self.is_cleared else "ends in stalemate" if episode.finish else "is given up"
        self.announce("Board", self.episode, outcome)
        self.is_finished = self.episode == self.episodes
        if not self.is_finished:
            self.deal(episode._judge.copy(), self.sight)
        elif self._drawn:
            self.announce("The rule was", self._drawn)

    def is_over(self) -> bool:
        return self.is_finished

    def is_won(self) -> bool:
        return self.is_cleared and self.errors[-1] == 0

    def ending(self) -> str:
        return "mastered" if self.is_won() else "still erring" if self.is_cleared else "last board not cleared"

    def stats(self) -> dict[str, object]:
        figures: dict[str, object] = {
            "errors": sum(self.errors),
            "error_rate": sum(self.errors) / self.attempts if self.attempts else None,
            "last_error": self.last_error,
            "stalemates": self.stalemates,
        }
        for number, errors in enumerate(self.errors, 1):
            figures[f"errors_in_{number}"] = errors
        return figures

    def redeal(self, seat: int) -> None:
        """Forget the rule. One that fits what has been seen takes its place when it is needed."""
        self._rule = self._in_play = None
        self._drawn = ""
        self._luck = JavaRandom(self.chance.between(0, SEEDS))

    def as_text(self, seat: int) -> str:
        return "\n".join([self.heading(), *format_view(self.sight)])

    def picture(self, seat: int) -> Picture:
        return drawing.draw_game(self)

    def heading(self) -> str:
        return f"Board {self.episode} of {self.episodes}. Errors: {self.errors[-1]}, and {sum(self.errors)} in all."

    def _episode(self) -> Any:
        if self._in_play is None:
            self._in_play = sample_episode(self.sight, self._luck.seed)
        return self._in_play


@cache
def _load_bundled(name: str) -> Any:
    return load_rules(bundled_rules()[name])
