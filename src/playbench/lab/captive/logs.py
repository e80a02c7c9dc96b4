"""The files in which the captive server writes down how each episode went, in the labs' own layouts."""

import csv
import secrets
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from datetime import datetime
from pathlib import Path
from typing import Final, TextIO

from playbench.core.errors import InputError
from playbench.hidden_rules.board import CORNERS
from playbench.hidden_rules.episode import Episode, Finish
from playbench.outputs import Kind, explaining_failure, has_content, is_stream, require_replaceable, write_file

_HEADINGS: Final = {
    "Long": "#nickname,rule_name,trial_id,board_id,number_of_pieces,number_of_moves,move_acc,if_clear\n",
    "Compact": "#.nickname,rule_name,trial_id\n#number_of_moves,number_of_errors,if_clear\n",
}
DETAILS: Final = (
    "#playerId,trialListId,seriesNo,ruleId,episodeNo,episodeId,moveNo,timestamp,mover,reactionTime,"
    "objectType,objectId,y,x,bucketId,by,bx,code,objectCnt"
)
_LOG: Final = Kind("a log of episodes", r"#\.?nickname,rule_name,trial_id")
_TRANSCRIPT: Final = Kind("a detailed transcript", "#playerId,trialListId,seriesNo,ruleId,episodeNo,episodeId,moveNo,")


def open_log(options: Mapping[str, str], rule_file: str, files: ExitStack, overwrite: bool) -> "Log | None":
    """The log that the options ask for, if any. `files` closes it."""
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
        transcript = _opened(details, f"{DETAILS}\n", files)
    if keys == ["log"] and not is_stream(log):
        write_file(log, _HEADINGS[layout], make_folders=True)
    results = _opened(log, _HEADINGS[layout], files)
    who = options.get("log.nickname", "anonymous"), Path(rule_file).stem, options.get("log.run", "0")
    return Log(results, transcript, who, is_compact=layout == "Compact")


class Log:
    """An episode is written as soon as it ends or is dropped, since clients often kill their server."""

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
        """When it began, and when each attempt was made."""
        self.follow()

    def follow(self) -> None:
        """Call it after each command that may have been an attempt."""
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


def _opened(name: str, headings: str, files: ExitStack) -> TextIO:
    """Open a file to add to, and give it headings if it has nothing in it."""
    with explaining_failure(name):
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
    with explaining_failure(file.name):
        csv.writer(file, lineterminator="\n").writerows(rows)
        file.flush()
