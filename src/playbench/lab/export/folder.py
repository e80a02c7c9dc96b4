"""Writing an export's folder."""

import csv
import hmac
import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, count, islice
from pathlib import Path
from typing import Final, NamedTuple

from playbench.core.errors import InputError
from playbench.hidden_rules.files import is_file
from playbench.lab.export.rule_game import (
    EPISODE_COLUMNS,
    PLAYER_COLUMNS,
    csv_lines,
    episode_row,
    escape_survey,
    files_of,
    player_row,
)
from playbench.lab.export.tidy import (
    ADVICE_COLUMNS,
    ATTEMPT_COLUMNS,
    FORMAT,
    PARTICIPANT_COLUMNS,
    TIDY_EPISODE_COLUMNS,
    advice_rows,
    attempt_rows,
    episode_rows,
    participant_row,
    provenance,
)
from playbench.lab.participants import participants
from playbench.lab.store.runs import LabStore, Party
from playbench.outputs import Drafts, PathLike, explain_failure, require_folder, require_writable

_CONTENTS: Final = "export.json"
_TABLES: Final = ("attempts.csv", "episodes.csv", "participants.csv", "PlayerInfo.csv", "Episode.csv", "advice.csv")
_PLAYER_FILE: Final = re.compile(
    r"(transcripts|detailed-transcripts|boards|chats|bot-assist|guesses|demographics|provenance)/[\w~.-]+\.(csv|json)"
)
_WINDOWS_DEVICE: Final = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)
_REPAIR: Final = "Name another folder, or write there all the same with --overwrite."


class ExportCounts(NamedTuple):
    """Counts of what an export holds."""

    players: int
    episodes: int
    attempts: int
    suggestions: int


class NobodyToExportError(InputError):
    """An empty export would replace one with participants, so the earlier one stays."""


def source_of(store: LabStore, plan: str | None) -> str:
    """Return an opaque key by which a later export knows that it is of the same database and plan."""
    return hmac.new(store.database.key("lab exports").encode(), (plan or "").encode(), "sha256").hexdigest()[:16]


def export(
    everyone: Iterable[Party],
    out: PathLike,
    *,
    has_guide_names: bool = False,
    source: str = "",
    overwrite: bool = False,
) -> ExportCounts:
    """Write an export in place of an earlier one in `out`, so that nobody who has been deleted since is left in it.

    An empty one replaces data only from the same `source`, whose participants must then all have been deleted.
    """
    folder, rest = _Folder(Path(out), overwrite), iter(everyone)
    first = list(islice(rest, 1))
    if not first and folder.has_other_data(source):
        raise NobodyToExportError(f"{out} holds an export with participants, and is left as it is.")
    with folder.drafts:
        exported = _write(chain(first, rest), folder, has_guide_names)
        folder.finish(source)
    return exported


def require_no_real_data(out: PathLike, simulated_ids: str, overwrite: bool) -> None:
    """Refuse a folder that cannot take an export, or whose export has anyone with an id that is not of this pattern."""
    players = _Folder(Path(out), overwrite).earlier_players()
    if not overwrite and not all(re.fullmatch(simulated_ids, player) for player in players):
        raise InputError(f"{out} holds an export of real participants, which a dry run does not replace. {_REPAIR}")


def _write(everyone: Iterable[Party], folder: "_Folder", has_guide_names: bool) -> ExportCounts:
    players, episodes, advice = _Table(PLAYER_COLUMNS), _Table(EPISODE_COLUMNS), _Table(ADVICE_COLUMNS)
    attempts, boards, roster = _Table(ATTEMPT_COLUMNS), _Table(TIDY_EPISODE_COLUMNS), _Table(PARTICIPANT_COLUMNS)
    stems = _Stems()
    for party in everyone:
        people, run = party
        roster.add(*map(participant_row, participants([party])))
        first = len(players.rows) + 1
        for player in people:
            players.add(player_row(player, run) | {"id": len(players.rows) + 1})
            folder.write(f"demographics/{stems[player.id]}.csv", escape_survey(player.survey or ""))
        if run is None:
            continue
        for episode in run.episodes():
            episodes.add(episode_row(run, episode) | {"id": len(episodes.rows) + 1, "PLAYER_ID": first})
        attempts.add(*attempt_rows(run))
        boards.add(*episode_rows(run))
        advice.add(*advice_rows(run))
        for name, text in files_of(run, stems, has_guide_names):
            folder.write(name, text)
        folder.write(f"provenance/{stems[people[0].id]}.json", provenance(run))
    folder.write("PlayerInfo.csv", f"#{players}")
    folder.write("Episode.csv", f"#{episodes}")
    folder.write("advice.csv", str(advice))
    folder.write("attempts.csv", str(attempts))
    folder.write("episodes.csv", str(boards))
    folder.write("participants.csv", str(roster))
    return ExportCounts(len(players.rows), len(episodes.rows), len(attempts.rows), len(advice.rows))


class _Table:
    """A CSV table whose columns are `headings`, and then any others that its rows have."""

    def __init__(self, headings: str) -> None:
        self._columns, self.rows = dict.fromkeys(headings.split(",")), list[list[object]]()

    def add(self, *rows: dict[str, object]) -> None:
        for row in rows:
            self._columns |= dict.fromkeys(row)
            self.rows.append([row.get(column) for column in self._columns])

    def __str__(self) -> str:
        return csv_lines([self._columns, *(row + [None] * (len(self._columns) - len(row)) for row in self.rows)])


class _Stems(dict[str, str]):
    """The stem of each player's files: the id, or `id~2` if Windows or macOS would refuse or confuse that."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def __missing__(self, player: str) -> str:
        stems = chain([player], (f"{player}~{number}" for number in count(2)))
        stem = next(
            stem for stem in stems if stem.casefold() not in self._taken and not _WINDOWS_DEVICE.fullmatch(stem)
        )
        self._taken.add(stem.casefold())
        return self.setdefault(player, stem)


class _Folder:
    """An export's folder. Only files that an earlier export has listed are ever removed."""

    def __init__(self, root: Path, overwrite: bool) -> None:
        require_folder(root)
        self._root, self._overwrite, self._written = root, overwrite, list[str]()
        self.drafts = Drafts(make_folders=True)
        self._earlier, self._earlier_source = self._contents()
        self._ours = {name.casefold() for name in self._earlier}
        for name in _TABLES if is_file(root / _CONTENTS) else (*_TABLES, "transcripts"):
            self._require_ours(name)
        for name in _TABLES:
            require_writable(root / name)

    def earlier_players(self) -> list[str]:
        """Return the ids of those who are in the export that is here."""
        if not is_file(file := self._root / "PlayerInfo.csv"):
            return []
        with explain_failure(file), file.open(encoding="utf-8", errors="replace", newline="") as opened:
            return [row.get("playerId") or "" for row in csv.DictReader(opened)]

    def has_other_data(self, source: str) -> bool:
        """Return whether an earlier export here has somebody in it, and is not known to be from `source`."""
        if source and source == self._earlier_source:
            return False
        return bool(self.earlier_players()) or any("/" in name for name in self._earlier)

    def write(self, name: str, text: str) -> None:
        if text:
            self._require_ours(name)
            self._written.append(name)
            self.drafts.write(self._root / name, text)

    def finish(self, source: str) -> None:
        """List what was written, and remove the rest of the earlier export."""
        for name in sorted(set(self._earlier).difference(self._written)):
            self.drafts.remove(self._root / name)
        contents = {"format": FORMAT, "source": source, "files": self._written}
        self.drafts.write(self._root / _CONTENTS, json.dumps(contents, indent=1) + "\n")

    def _require_ours(self, name: str) -> None:
        if not self._overwrite and name.casefold() not in self._ours and os.path.lexists(self._root / name):
            raise InputError(f"{self._root} holds data that Playbench did not export: {name}. {_REPAIR}")

    def _contents(self) -> tuple[list[str], object]:
        """Return the files and the source of the export that is here."""
        if not is_file(file := self._root / _CONTENTS):
            return [], None
        with explain_failure(file), suppress(ValueError):
            match json.loads(file.read_bytes()):
                case {"format": int(), "files": list(names)} as contents:
                    ours = [name for name in map(str, names) if name in _TABLES or _PLAYER_FILE.fullmatch(name)]
                    return ours, contents.get("source")
        if not self._overwrite:
            raise InputError(f"{file} is not an export's list of files. {_REPAIR}")
        return [], None
