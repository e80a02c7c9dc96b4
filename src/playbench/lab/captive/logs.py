"""The files in which the captive server writes down how each episode went, in the labs' own layouts."""

import csv
import secrets
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Final, Literal, TextIO

from playbench.core.errors import InputError
from playbench.hidden_rules.codes import Finish
from playbench.hidden_rules.episode import Episode
from playbench.hidden_rules.grid import CORNERS

_HEADINGS: Final = {
    "Long": "#nickname,rule_name,trial_id,board_id,number_of_pieces,number_of_moves,move_acc,if_clear\n",
    "Compact": "#.nickname,rule_name,trial_id\n#number_of_moves,number_of_errors,if_clear\n",
}
DETAILS: Final = (
    "#playerId,trialListId,seriesNo,ruleId,episodeNo,episodeId,moveNo,timestamp,mover,reactionTime,"
    "objectType,objectId,y,x,bucketId,by,bx,code,objectCnt"
)


def open_log(options: Mapping[str, str], rule_file: str, files: ExitStack) -> "Log | None":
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
    transcript = None
    if "detailedTranscript" in options:
        transcript = _opened(options["detailedTranscript"], "a", f"{DETAILS}\n", files)
    results = _opened(options[keys[0]], "w" if keys == ["log"] else "a", _HEADINGS[layout], files)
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


def _opened(name: str, mode: Literal["a", "w"], headings: str, files: ExitStack) -> TextIO:
    try:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        file = files.enter_context(Path(name).open(mode, encoding="utf-8", newline=""))  # noqa: SIM115
        if not file.seekable() or not file.tell():
            file.write(headings)
    except OSError as error:
        raise InputError(f"{name} cannot be written: {error.strerror}.") from None
    return file


def _write(file: TextIO, rows: Iterable[Iterable[object]]) -> None:
    csv.writer(file, lineterminator="\n").writerows(rows)
    file.flush()
