"""Writing an export's folder."""

import hmac
import json
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path
from typing import Final, NamedTuple

from playbench.core.errors import InputError
from playbench.hidden_rules.files import PathLike, is_file
from playbench.lab.export.advice import ADVICE_COLUMNS, advice_rows
from playbench.lab.export.cells import defused, lines
from playbench.lab.export.episodes import TIDY_EPISODE_COLUMNS, episode_rows
from playbench.lab.export.provenance import FORMAT, provenance
from playbench.lab.export.tables import EPISODE_COLUMNS, PLAYER_COLUMNS, episode_row, player_row
from playbench.lab.export.tidy import ATTEMPT_COLUMNS, PARTICIPANT_COLUMNS, attempt_rows, participant_row
from playbench.lab.export.transcripts import files_of
from playbench.lab.progress import participants
from playbench.lab.store.archive import Archive, Party

_CONTENTS: Final = "export.json"
_TAKEN: Final = ("transcripts", "PlayerInfo.csv", "Episode.csv", "advice.csv")
_TIDY: Final = ("attempts.csv", "episodes.csv", "participants.csv")
"""A researcher may have files of their own by these names, beside an export that has none."""


class Exported(NamedTuple):
    players: int
    episodes: int
    attempts: int
    suggestions: int


class NobodyToExportError(InputError):
    """And so the earlier export stays."""


def source_of(archive: Archive, plan: str | None) -> str:
    """A mark by which a later export knows that it is of the same database and plan. It tells nothing of either."""
    return hmac.new(archive.database.key("lab exports").encode(), (plan or "").encode(), "sha256").hexdigest()[:16]


def export(everyone: Iterable[Party], out: PathLike, *, has_guide_names: bool = False, source: str = "") -> Exported:
    """An earlier export in `out` is replaced, so that nobody who has been deleted since is left in it.

    An empty one replaces data only from the same `source`, whose participants must then all have been deleted.
    """
    rest = iter(everyone)
    first = list(islice(rest, 1))
    try:
        folder = _Folder(Path(out), source)
        if not first and folder.has_other_data():
            raise NobodyToExportError(f"{out} holds an export with participants, and is left as it is.")
        folder.clear()
        try:
            return _write(chain(first, rest), folder, has_guide_names)
        finally:
            folder.close()
    except OSError as error:
        raise InputError(f"{error.filename or out} cannot be written: {error.strerror}.") from None


def _write(everyone: Iterable[Party], folder: "_Folder", has_guide_names: bool) -> Exported:
    players, episodes, advice = _Table(PLAYER_COLUMNS), _Table(EPISODE_COLUMNS), _Table(ADVICE_COLUMNS)
    attempts, boards, roster = _Table(ATTEMPT_COLUMNS), _Table(TIDY_EPISODE_COLUMNS), _Table(PARTICIPANT_COLUMNS)
    for party in everyone:
        people, run = party
        roster.add(*map(participant_row, participants([party])))
        first = len(players.rows) + 1
        for player in people:
            players.add(player_row(player, run) | {"id": len(players.rows) + 1})
            folder.write(f"demographics/{player.id}.csv", defused(player.survey or ""))
        if run is None:
            continue
        for episode in run.episodes():
            episodes.add(episode_row(run, episode) | {"id": len(episodes.rows) + 1, "PLAYER_ID": first})
        attempts.add(*attempt_rows(run))
        boards.add(*episode_rows(run))
        advice.add(*advice_rows(run))
        for name, text in [*files_of(run, has_guide_names), (f"provenance/{people[0].id}.json", provenance(run))]:
            folder.write(name, text)
    folder.write("PlayerInfo.csv", f"#{players}")
    folder.write("Episode.csv", f"#{episodes}")
    folder.write("advice.csv", str(advice))
    folder.write("attempts.csv", str(attempts))
    folder.write("episodes.csv", str(boards))
    folder.write("participants.csv", str(roster))
    return Exported(len(players.rows), len(episodes.rows), len(attempts.rows), len(advice.rows))


class _Table:
    """Any columns that its rows have beyond `headings` follow those."""

    def __init__(self, headings: str) -> None:
        self._columns, self.rows = dict.fromkeys(headings.split(",")), list[list[object]]()

    def add(self, *rows: dict[str, object]) -> None:
        for row in rows:
            self._columns |= dict.fromkeys(row)
            self.rows.append([row.get(column) for column in self._columns])

    def __str__(self) -> str:
        return lines([self._columns, *(row + [None] * (len(self._columns) - len(row)) for row in self.rows)])


class _Folder:
    """It lists what it writes, and only what an earlier export has listed is ever removed."""

    def __init__(self, root: Path, source: str) -> None:
        self._root, self._source, self._written = root, source, list[str]()
        self._earlier, self._earlier_source = self._contents()
        taken = _TIDY if is_file(root / _CONTENTS) else (*_TIDY, *_TAKEN)
        if found := [name for name in taken if name not in self._earlier and (root / name).exists()]:
            raise InputError(f"{root} holds data that Playbench did not export: {found[0]}. Name another folder.")

    def has_other_data(self) -> bool:
        """Whether an earlier export here has somebody in it, and is not known to be from the same source."""
        if self._source and self._source == self._earlier_source:
            return False
        has_players = is_file(file := self._root / "PlayerInfo.csv") and len(file.read_bytes().splitlines()) > 1
        return has_players or any("/" in name for name in self._earlier)

    def clear(self) -> None:
        self._root.mkdir(parents=True, exist_ok=True)
        for name in self._earlier:
            if (file := self._root / name).resolve().is_relative_to(self._root.resolve()):
                file.unlink(missing_ok=True)

    def write(self, name: str, text: str) -> None:
        if text:
            (self._root / name).parent.mkdir(exist_ok=True)
            self._written.append(name)
            (self._root / name).write_text(text, encoding="utf-8", errors="replace", newline="")

    def close(self) -> None:
        contents = {"format": FORMAT, "source": self._source, "files": self._written}
        (self._root / _CONTENTS).write_text(json.dumps(contents, indent=1) + "\n")

    def _contents(self) -> tuple[list[str], object]:
        if not is_file(file := self._root / _CONTENTS):
            return [], None
        try:
            contents = json.loads(file.read_bytes())
            return [str(name) for name in contents["files"]], contents.get("source")
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{file} is not an export's list of files. Name another folder.") from None
