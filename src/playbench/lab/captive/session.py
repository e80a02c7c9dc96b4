"""One client's conversation: a reply for each line."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import BinaryIO, Final

from playbench.core.errors import InputError
from playbench.hidden_rules.board import BUCKETS, CORNERS, Piece
from playbench.hidden_rules.boards.generators import PresetBoards, piece_as_json
from playbench.hidden_rules.episode import PROTOCOL, Code, Episode, Finish, spell_board
from playbench.hidden_rules.java_random import Luck
from playbench.lab.captive.arguments import MODES, Setup
from playbench.lab.captive.logs import Log

MOST_LINE_BYTES: Final = 10_000

_NUMBERS: Final = re.compile(r"[0-9]{1,18}(?: [0-9]{1,18})*")
_BUCKET_AT: Final = {corner: bucket for bucket, corner in enumerate(CORNERS)}
_ENDINGS: Final = {
    Finish.PLAYING: "null",
    Finish.CLEARED: "Game cleared - the board is clear",
    Finish.STALEMATE: "Stalemate - no piece can be moved",
}
_HELP: Final = """\
# MOVE id bucket, or MOVE y x by bx: move a piece, by its id or by its row and column
# NEW: begin the next episode
# DISPLAY, DISPLAYFULL: show the board, without or with a drawing
# FEATURES: list the values that the pieces' properties can have
# MODE BRIEF|STANDARD|FULL: choose what follows a move, until the next NEW
# COND [train|test]: choose the kind of the boards to come
# VERSION, HELP, EXIT
"""


def lines_from(stream: BinaryIO) -> Iterator[str]:
    """A line that is over the limit is skipped to its end, and stands as one that means nothing."""
    while line := stream.readline(MOST_LINE_BYTES):
        is_whole = True
        while len(line) == MOST_LINE_BYTES and not line.endswith(b"\n"):
            line, is_whole = stream.readline(MOST_LINE_BYTES), False
        yield line.decode(errors="replace").lstrip("\ufeff") if is_whole else "?"


def on_one_line(message: object) -> str:
    return " ".join(str(message).partition("\n")[0].split())


class Session:
    def __init__(self, setup: Setup, mode: str, log: Log | None = None) -> None:
        """Raises `InputError` if the first episode cannot begin."""
        self._rules, self._boards, self._luck = setup.rules, setup.boards, Luck(setup.seed)
        self._usual_mode, self._log = mode, log
        self._has_labels = isinstance(setup.boards, PresetBoards)
        self._is_testing = bool(setup.boards.condition and setup.boards.condition.is_testing)
        self._episodes = 0
        self._has_left = False
        self._commands: dict[str, Callable[[list[str]], str]] = {
            "MOVE": self._move,
            "NEW": self._new,
            "DISPLAY": lambda _: self._board(self._mode == "FULL"),
            "DISPLAYFULL": lambda _: self._board(True),
            "FEATURES": self._features,
            "MODE": self._set_mode,
            "COND": self._set_condition,
            "VERSION": lambda _: f"# Playbench, answering as Captive Game Server ver. {PROTOCOL}\n",
            "HELP": lambda _: _HELP,
            "EXIT": self._exit,
        }
        self._begin()

    def converse(self, lines: Iterator[str], send: Callable[[bytes], object]) -> None:
        """Greet the client, and answer it until it leaves."""
        try:
            send(self._greeting().encode())
            for line in lines:
                if reply := self._reply(line):
                    send(reply.encode(errors="replace"))
                if self._has_left:
                    break
        finally:
            if self._log:
                self._log.end()

    def _reply(self, line: str) -> str:
        words = line.split()
        if not words:
            return ""
        command = self._commands.get(words[0].upper())
        return command(words[1:]) if command else self._status(Code.INVALID_COMMAND, "Invalid command. Try HELP")

    def _begin(self) -> None:
        self._episode = Episode(self._rules, self._boards.deal(self._luck, self._episodes))
        self._episodes += 1
        self._mode = self._usual_mode
        self._shown = ""
        """The board's line, which changes only when a piece leaves."""
        if self._log:
            self._log.begin(self._episode)

    def _greeting(self) -> str:
        hello = f"Hello. This is Captive Game Server ver. {PROTOCOL}. Starting a new episode (no. {self._episodes})"
        code = Code.STALEMATE if self._episode.finish else Code.NEW_GAME
        return self._status(code, hello) + self._board(self._mode == "FULL")

    def _new(self, _: list[str]) -> str:
        try:
            self._begin()
        except InputError as error:
            return self._status(Code.INVALID_RULES, on_one_line(error)) + self._board(False)
        return self._greeting()

    def _move(self, words: list[str]) -> str:
        if len(words) not in (2, 4) or not _NUMBERS.fullmatch(" ".join(words)):
            return self._status(Code.INVALID_ARGUMENTS, "Invalid input")
        episode, before = self._episode, self._episode.pieces
        try:
            if len(words) == 2:
                code = episode.attempt(int(words[0]), int(words[1]))
            else:
                y, x, by, bx = map(int, words)
                code = episode.attempt_at(x, y, _BUCKET_AT.get((bx, by), len(BUCKETS)))
            comment = _ENDINGS[episode.finish] if code >= 0 else code.name.replace("_", " ").capitalize()
        except InputError as error:
            code, comment = Code.INVALID_RULES, on_one_line(error)
        if episode.pieces is not before:
            self._shown = ""
        if self._log:
            self._log.follow()
        return self._status(code, comment) + ("" if self._mode == "BRIEF" else self._board(self._mode == "FULL"))

    def _features(self, _: list[str]) -> str:
        features = self._boards.features()
        if isinstance(self._boards, PresetBoards):
            features = {key: features[key] for key in ("shape", "color")}
        return json.dumps(features, separators=(",", ":")) + "\n"

    def _set_mode(self, words: list[str]) -> str:
        if (mode := " ".join(words).upper()) not in MODES:
            return self._status(Code.INVALID_ARGUMENTS, f"The modes are {', '.join(MODES)}")
        self._mode = mode
        return f"# OK, mode={mode}\n"

    def _set_condition(self, words: list[str]) -> str:
        if (purpose := " ".join(words).lower()) not in ("", "train", "test"):
            return self._status(Code.INVALID_ARGUMENTS, "The conditions are train and test")
        if purpose:
            self._is_testing = purpose == "test"
        if condition := self._boards.condition:
            self._boards = self._boards.under(replace(condition, is_testing=self._is_testing))
        return f"# OK, cond={'test' if self._is_testing else 'train'}\n"

    def _exit(self, _: list[str]) -> str:
        self._has_left = True
        if self._log:
            self._log.end()  # before the reply, on which a client may end this process
        return self._status(Code.EXIT, "Goodbye")

    def _status(self, code: Code, comment: str) -> str:
        return f"{code} {self._episode.finish} {len(self._episode.attempts)}\n# {comment}\n"

    def _board(self, is_drawn: bool) -> str:
        episode = self._episode
        if not self._shown:
            entries = map(_entry, episode.pieces, episode._allowed, [self._has_labels] * len(episode.pieces))
            self._shown = f'{{"id":0,"value":[{",".join(entries)}]}}\n'
        return self._shown + _drawing(episode.pieces, tuple(map(bool, episode._allowed))) if is_drawn else self._shown


@lru_cache(maxsize=1 << 15)
def _entry(piece: Piece, allowed: int, has_label: bool) -> str:
    """The Java server's labels run on past Z, through the characters that follow it."""
    label = chr((ord("A") + piece.id) % 0x10000) if has_label else ""
    return json.dumps(piece_as_json(piece, allowed, label), separators=(",", ":"))


@lru_cache(maxsize=16)
def _drawing(pieces: tuple[Piece, ...], movable: tuple[bool, ...]) -> str:
    return "".join(f"# {line}\n" for line in spell_board(pieces, movable, lambda piece: str(piece.id)))
