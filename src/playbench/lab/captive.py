"""The captive game server, which a learning program talks to over pipes or a socket."""

import csv
import json
import re
import secrets
import socket
import socketserver
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO, Final, TextIO

from playbench.core.errors import InputError, nearest
from playbench.hidden_rules.board import BUCKETS, CORNERS, Piece
from playbench.hidden_rules.boards.generators import BoardSource, Condition, PresetBoards, piece_as_json, read_board
from playbench.hidden_rules.boards.images import ImageLibrary
from playbench.hidden_rules.episode import PROTOCOL, Code, Episode, Finish, format_board
from playbench.hidden_rules.files import DataFolder, is_folder
from playbench.hidden_rules.java_random import JavaRandom
from playbench.hidden_rules.language.parser import read_rules
from playbench.hidden_rules.language.rules import RuleSet
from playbench.hidden_rules.parameter_sets import ParameterSet, read_modifier, read_row
from playbench.outputs import OutputKind, explain_failure, has_content, is_stream, require_replaceable, write_file

_HEADINGS: Final = {
    "Long": "#nickname,rule_name,trial_id,board_id,number_of_pieces,number_of_moves,move_acc,if_clear\n",
    "Compact": "#.nickname,rule_name,trial_id\n#number_of_moves,number_of_errors,if_clear\n",
}
DETAILS: Final = (
    "#playerId,trialListId,seriesNo,ruleId,episodeNo,episodeId,moveNo,timestamp,mover,reactionTime,"
    "objectType,objectId,y,x,bucketId,by,bx,code,objectCnt"
)
_LOG: Final = OutputKind("a log of episodes", r"#\.?nickname,rule_name,trial_id")
_TRANSCRIPT: Final = OutputKind(
    "a detailed transcript", "#playerId,trialListId,seriesNo,ruleId,episodeNo,episodeId,moveNo,"
)

_MODES: Final = ("BRIEF", "STANDARD", "FULL")
OPTIONS: Final = (
    *("output", "seed", "inputDir", "shapes", "colors", "crowded", "condTrain", "condTest"),
    *("log", "logappend", "log.nickname", "log.run", "log.format", "detailedTranscript"),
)
_USAGE: Final = "Give RULE BOARD.json, or RULE PIECES [SHAPES [COLORS]], or LIST.csv ROW, or R:RULE:MODIFIER."

_OPTION: Final = re.compile(r"(?:-D)?([A-Za-z][\w.]*)=(.*)", re.DOTALL)
_SPAN: Final = re.compile(r"([0-9]{1,9})(?::([0-9]{1,9}))?")
_SEED: Final = re.compile(r"[+-]?[0-9]{1,19}")

_MAX_LINE_BYTES: Final = 10_000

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

_MAX_CLIENTS: Final = 256

_GREETING_TIMEOUT: Final = 60
_WORD: Final = re.compile(r"""(?:"[^"]*"|\S)+""")


# Arguments


@dataclass(frozen=True)
class CaptiveSetup:
    """The rule, boards and seed that the words after `captive`, or after `GAME` on a socket, ask for."""

    rules: RuleSet
    boards: BoardSource
    seed: int | None


def split_arguments(arguments: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """Return the plain words and the options, which are `key=value`, or `-Dkey=value` as Java takes them."""
    options = [_OPTION.fullmatch(argument) for argument in arguments]
    words = [argument for argument, option in zip(arguments, options, strict=True) if not option]
    return words, {option[1]: option[2] for option in options if option}


def _option_notices(options: Mapping[str, str]) -> list[str]:
    """Return a notice for each unknown option. A client may set options for Java, so they are not errors."""
    return [f"The option {key!r} is ignored. {nearest(key, OPTIONS)}" for key in options if key not in OPTIONS]


def _mode_of(options: Mapping[str, str]) -> str:
    mode = options.get("output", "FULL").upper()
    if mode not in _MODES:
        raise InputError(f"output cannot be {options['output']!r}. {nearest(mode, _MODES)}")
    return mode


def folder_of(words: Sequence[str], options: Mapping[str, str]) -> DataFolder:
    if "inputDir" not in options:
        return DataFolder.around(*(name for word in words[:2] for name in word.removeprefix("R:").split(":")))
    if not is_folder(root := Path(options["inputDir"])):
        raise InputError(f"There is no data folder {root}.")
    return DataFolder(root)


def set_up(words: Sequence[str], options: Mapping[str, str], folder: DataFolder) -> CaptiveSetup:
    seed = _seed(options.get("seed", "0"))
    cells = {key: options[key] for key in ("shapes", "colors", "crowded") if options.get(key)}
    if seed is not None:
        cells.setdefault("crowded", "false")  # whatever a trial list says, or the seed would give other boards
    given = ParameterSet(cells, folder, "The arguments")
    match words:
        case [plan] if plan.startswith("R:") and plan.count(":") == 2:
            _, rule, modifier = plan.split(":")
            rules = read_rules(folder.file("rules", rule, ".txt"))
            boards = read_modifier(modifier, folder).modified(given).boards()
        case [trial_list, number] if trial_list.lower().endswith(".csv"):
            row = read_row(folder.typed_file(trial_list), number, folder).modified(given)
            rules, boards = row.rules(), row.boards()
        case [rule, board] if "." in board:
            rules = read_rules(folder.typed_file(rule, ".txt"))
            boards = PresetBoards((read_board(folder.typed_file(board), ImageLibrary(folder).look),))
        case [rule, *rest] if 1 <= len(rest) <= 5:
            rules = read_rules(folder.typed_file(rule, ".txt"))
            boards = replace(given, cells=cells | _random_boards(rest)).boards()
        case _:
            raise InputError(_USAGE)
    return CaptiveSetup(rules, _apply_condition(boards, options, folder), seed)


def _seed(text: str) -> int | None:
    if not _SEED.fullmatch(text):
        raise InputError(f"seed must be a whole number, not {text!r}.")
    return int(text) or None


def _random_boards(words: Sequence[str]) -> dict[str, str]:
    """Return the cells of a trial list that would ask for the same random boards."""
    cells = dict(zip(("shapes", "colors"), words[3:], strict=False))
    for what, word in zip(("objects", "shapes", "colors"), words, strict=False):
        if (span := _SPAN.fullmatch(word)) is None:
            raise InputError(f"The number of {what} is written like 9 or 5:9, not {word!r}.")
        cells |= {f"min_{what}": span[1], f"max_{what}": span[2] or span[1]}
    return cells


def _apply_condition(boards: BoardSource, options: Mapping[str, str], folder: DataFolder) -> BoardSource:
    keys = [key for key in ("condTrain", "condTest") if key in options]
    if len(keys) > 1:
        raise InputError("Give condTrain or condTest, not both.")
    for key in keys:
        return boards.under(Condition(read_rules(folder.typed_file(options[key], ".txt")), key == "condTest"))
    return boards


# Episode logs


class EpisodeLog:
    """Writes episodes in the Rule Game server's layouts, each as it ends, since clients often kill their server."""

    def __init__(self, results: TextIO, transcript: TextIO | None, who: tuple[str, str, str], is_compact: bool) -> None:
        """`who` is the nickname, the rule's name and the run."""
        self._results, self._transcript, self._who, self._is_compact = results, transcript, who, is_compact
        self._episode: Episode | None = None
        self._number = -1
        if is_compact:
            _write(results, [(f".{who[0]}", *who[1:])])

    def begin(self, episode: Episode) -> None:
        self.end()
        self._episode, self._number = episode, self._number + 1
        self._times = [datetime.now()]
        """When the episode began, and when each attempt was made."""
        self.update()

    def update(self) -> None:
        """Record the time of a new attempt, if the last command made one, and write the episode if it is over."""
        if self._episode is None:
            return
        if len(self._episode.attempts) == len(self._times):
            self._times.append(datetime.now())
        if self._episode.finish:
            self.end()

    def end(self) -> None:
        episode, self._episode = self._episode, None
        if episode is None:
            return
        attempts, removals = len(episode.attempts), len(episode.drops)
        cleared = int(episode.finish == Finish.CLEARED)
        if self._is_compact:
            _write(self._results, [(attempts, attempts - removals, cleared)])
        else:
            accuracy = removals / attempts if attempts else 0.0
            _write(self._results, [(*self._who, self._number, len(episode.board), attempts, accuracy, cleared)])
        if self._transcript:
            _write(self._transcript, self._details(episode))

    def _details(self, episode: Episode) -> Iterable[Iterable[object]]:
        nickname, rule, run = self._who
        name = f"{self._times[0]:%Y%m%d-%H%M%S}-{secrets.token_hex(3).upper()}"
        left = len(episode.board)
        for number, (attempt, before, now) in enumerate(
            zip(episode.attempts, self._times, self._times[1:], strict=False)
        ):
            piece, bucket, code, _ = attempt
            assert piece is not None  # the protocol has no picks
            assert bucket is not None
            left -= not code
            when = f"{now:%Y%m%d-%H%M%S.%f}"[:-3], 0, round((now - before).total_seconds(), 3)
            what = piece.look.name, piece.id, piece.y, piece.x, bucket, *CORNERS[bucket][::-1]
            yield nickname, run, 0, rule, self._number, name, number, *when, *what, int(code), left


def _open_log(options: Mapping[str, str], rule_file: str, files: ExitStack, overwrite: bool) -> EpisodeLog | None:
    """Open the log that the options ask for, if any. `files` closes it."""
    keys = [key for key in ("log", "logappend") if key in options]
    if len(keys) > 1:
        raise InputError("Give log or logappend, not both.")
    if not keys:
        if "detailedTranscript" in options:
            raise InputError("detailedTranscript needs log=FILE or logappend=FILE too.")
        return None
    layout = options.get("log.format", "Long").capitalize()
    if layout not in _HEADINGS:
        raise InputError(f"log.format is Long or Compact, not {options['log.format']!r}.")
    log, details = options[keys[0]], options.get("detailedTranscript")
    require_replaceable(log, _LOG, overwrite)
    transcript = None
    if details is not None:
        require_replaceable(details, _TRANSCRIPT, overwrite)
        transcript = _open_for_append(details, f"{DETAILS}\n", files)
    if keys == ["log"] and not is_stream(log):
        write_file(log, _HEADINGS[layout], make_folders=True)
    results = _open_for_append(log, _HEADINGS[layout], files)
    who = options.get("log.nickname", "anonymous"), Path(rule_file).stem, options.get("log.run", "0")
    return EpisodeLog(results, transcript, who, is_compact=layout == "Compact")


def _open_for_append(name: str, headings: str, files: ExitStack) -> TextIO:
    """Open a file for appending, and write the headings if it is empty."""
    with explain_failure(name):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        file = Path(name).open("a", encoding="utf-8", newline="")  # noqa: SIM115
        files.callback(_close, file)
        if not has_content(name):
            file.write(headings)
            file.flush()
    return file


def _close(file: TextIO) -> None:
    with suppress(OSError):  # every write is flushed, so this failure has been reported
        file.close()


def _write(file: TextIO, rows: Iterable[Iterable[object]]) -> None:
    with explain_failure(file.name):
        csv.writer(file, lineterminator="\n").writerows(rows)
        file.flush()


# The protocol


def _read_lines(stream: BinaryIO) -> Iterator[str]:
    """Yield a client's lines. One that is over the limit is replaced by an invalid command."""
    while line := stream.readline(_MAX_LINE_BYTES):
        is_whole = True
        while len(line) == _MAX_LINE_BYTES and not line.endswith(b"\n"):
            line, is_whole = stream.readline(_MAX_LINE_BYTES), False
        yield line.decode(errors="replace").lstrip("\ufeff") if is_whole else "?"


def first_line(message: object) -> str:
    return " ".join(str(message).partition("\n")[0].split())


class CaptiveSession:
    """One client's conversation: a reply to each line."""

    def __init__(self, setup: CaptiveSetup, mode: str, log: EpisodeLog | None = None) -> None:
        """Begin the first episode, or raise `InputError`."""
        self._rules, self._boards, self._random = setup.rules, setup.boards, JavaRandom(setup.seed)
        self._default_mode, self._log = mode, log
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

    def serve(self, lines: Iterator[str], send: Callable[[bytes], object]) -> None:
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
        self._episode = Episode(self._rules, self._boards.deal(self._random, self._episodes))
        self._episodes += 1
        self._mode = self._default_mode
        self._board_line = ""
        """The cached line of the board, which changes only when a piece leaves."""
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
            return self._status(Code.INVALID_RULES, first_line(error)) + self._board(False)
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
            code, comment = Code.INVALID_RULES, first_line(error)
        if episode.pieces is not before:
            self._board_line = ""
        if self._log:
            self._log.update()
        return self._status(code, comment) + ("" if self._mode == "BRIEF" else self._board(self._mode == "FULL"))

    def _features(self, _: list[str]) -> str:
        features = self._boards.features()
        if isinstance(self._boards, PresetBoards):
            features = {key: features[key] for key in ("shape", "color")}
        return json.dumps(features, separators=(",", ":")) + "\n"

    def _set_mode(self, words: list[str]) -> str:
        if (mode := " ".join(words).upper()) not in _MODES:
            return self._status(Code.INVALID_ARGUMENTS, f"The modes are {', '.join(_MODES)}")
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
        if not self._board_line:
            entries = map(_entry, episode.pieces, episode._allowed, [self._has_labels] * len(episode.pieces))
            self._board_line = f'{{"id":0,"value":[{",".join(entries)}]}}\n'
        return (
            self._board_line + _drawing(episode.pieces, tuple(map(bool, episode._allowed)))
            if is_drawn
            else self._board_line
        )


@lru_cache(maxsize=1 << 15)
def _entry(piece: Piece, allowed: int, has_label: bool) -> str:
    """Return a piece as JSON. The Rule Game server's labels run past Z into the characters that update it."""
    label = chr((ord("A") + piece.id) % 0x10000) if has_label else ""
    return json.dumps(piece_as_json(piece, allowed, label), separators=(",", ":"))


@lru_cache(maxsize=16)
def _drawing(pieces: tuple[Piece, ...], movable: tuple[bool, ...]) -> str:
    return "".join(f"# {line}\n" for line in format_board(pieces, movable, lambda piece: str(piece.id)))


# Pipes and sockets


def serve_pipes(
    arguments: Sequence[str],
    commands: BinaryIO,
    replies: BinaryIO,
    notify: Callable[[str], None],
    overwrite: bool = False,
) -> None:
    """Serve one session over a pair of pipes."""
    words, options = split_arguments(arguments)
    for notice in _option_notices(options):
        notify(notice)
    mode, setup = _mode_of(options), set_up(words, options, folder_of(words, options))

    def send(reply: bytes) -> None:
        replies.write(reply)
        replies.flush()

    with ExitStack() as files:
        log = _open_log(options, setup.rules.name, files, overwrite)
        CaptiveSession(setup, mode, log).serve(_read_lines(commands), send)


class SocketServer(socketserver.ThreadingTCPServer):
    """Serves one session per connection. A session reads no file outside `folder`, and writes none."""

    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, host: str, port: int, folder: DataFolder) -> None:
        self.folder = replace(folder, is_confined=True)
        self.slots = threading.Semaphore(_MAX_CLIENTS)
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            super().__init__((host, port), _Connection)
        except (OSError, OverflowError) as error:
            raise InputError(f"Cannot listen on {host}, port {port}: {error.args[-1]}.") from None


class _Connection(socketserver.StreamRequestHandler):
    server: SocketServer
    disable_nagle_algorithm = True

    def handle(self) -> None:
        with suppress(ConnectionError, TimeoutError):
            if not self.server.slots.acquire(blocking=False):
                self._refuse(Code.INVALID_RULES, f"The server has its limit of {_MAX_CLIENTS} clients.")
                return
            try:
                self._serve()
            finally:
                self.server.slots.release()

    def _serve(self) -> None:
        lines = _read_lines(self.rfile)  # type: ignore[arg-type]
        self.connection.settimeout(_GREETING_TIMEOUT)
        opening = next((line for line in lines if line.strip()), "")
        self.connection.settimeout(None)
        first, *arguments = [word.replace('"', "").strip("'") for word in _WORD.findall(opening)] or [""]
        if first != "GAME":
            self._refuse(Code.INVALID_COMMAND, "Begin with GAME, and then the rule and its boards.")
            return
        try:
            session = CaptiveSession(set_up(*split_arguments(arguments), self.server.folder), "STANDARD")
        except InputError as error:
            self._refuse(Code.INVALID_RULES, first_line(error))
            return
        session.serve(lines, self.connection.sendall)

    def _refuse(self, code: Code, message: str) -> None:
        self.connection.sendall(f"{code} 0 0\n{message}\n".encode(errors="replace"))
