"""Writing an export's folder."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Final, NamedTuple

from playbench.core.errors import InputError
from playbench.hidden_rules.files import PathLike, is_file
from playbench.lab.export.advice import ADVICE_COLUMNS, advice_rows
from playbench.lab.export.cells import defused, lines
from playbench.lab.export.provenance import FORMAT, provenance
from playbench.lab.export.tables import EPISODE_COLUMNS, PLAYER_COLUMNS, episode_row, player_row
from playbench.lab.export.transcripts import files_of
from playbench.lab.store.archive import Party

_CONTENTS: Final = "export.json"
_TAKEN: Final = ("transcripts", "PlayerInfo.csv", "Episode.csv", "advice.csv")


class Exported(NamedTuple):
    players: int
    episodes: int
    attempts: int
    suggestions: int


def export(everyone: Iterable[Party], out: PathLike, *, has_guide_names: bool = False) -> Exported:
    """An earlier export in `out` is replaced, so that nobody who has been deleted since is left in it."""
    try:
        folder = _Folder(Path(out))
        try:
            return _write(everyone, folder, has_guide_names)
        finally:
            folder.close()
    except OSError as error:
        raise InputError(f"{error.filename or out} cannot be written: {error.strerror}.") from None


def _write(everyone: Iterable[Party], folder: "_Folder", has_guide_names: bool) -> Exported:
    players, episodes, advice, attempts = _Table(PLAYER_COLUMNS), _Table(EPISODE_COLUMNS), _Table(ADVICE_COLUMNS), 0
    for people, run in everyone:
        first = len(players.rows) + 1
        for player in people:
            players.add(player_row(player, run))
            folder.write(f"demographics/{player.id}.csv", defused(player.survey or ""))
        if run is None:
            continue
        for episode in run.episodes():
            episodes.add(episode_row(run, episode) | {"PLAYER_ID": first})
            attempts += len(episode.attempts)
        for row in advice_rows(run):
            advice.add(row)
        for name, text in [*files_of(run, has_guide_names), (f"provenance/{people[0].id}.json", provenance(run))]:
            folder.write(name, text)
    folder.write("PlayerInfo.csv", f"#{players}")
    folder.write("Episode.csv", f"#{episodes}")
    folder.write("advice.csv", str(advice))
    return Exported(len(players.rows), len(episodes.rows), attempts, len(advice.rows))


class _Table:
    """Its rows are numbered from 1, in the column `id` if it has one."""

    def __init__(self, headings: str) -> None:
        self._headings, self.rows = headings, list[str]()

    def add(self, row: dict[str, object]) -> None:
        self.rows.append(lines([map((row | {"id": len(self.rows) + 1}).get, self._headings.split(","))]))

    def __str__(self) -> str:
        return f"{self._headings}\n{''.join(self.rows)}"


class _Folder:
    """It lists what it writes, and only what an earlier export has listed is ever removed."""

    def __init__(self, root: Path) -> None:
        self._root, self._written = root, list[str]()
        if not is_file(root / _CONTENTS) and any((root / name).exists() for name in _TAKEN):
            raise InputError(f"{root} holds data that Playbench did not export. Name another folder.")
        root.mkdir(parents=True, exist_ok=True)
        for name in self._listed():
            if (file := root / name).resolve().is_relative_to(root.resolve()):
                file.unlink(missing_ok=True)

    def write(self, name: str, text: str) -> None:
        if text:
            (self._root / name).parent.mkdir(exist_ok=True)
            self._written.append(name)
            (self._root / name).write_text(text, encoding="utf-8", errors="replace", newline="")

    def close(self) -> None:
        (self._root / _CONTENTS).write_text(json.dumps({"format": FORMAT, "files": self._written}, indent=1) + "\n")

    def _listed(self) -> list[str]:
        if not is_file(file := self._root / _CONTENTS):
            return []
        try:
            return [str(name) for name in json.loads(file.read_bytes())["files"]]
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{file} is not an export's list of files. Name another folder.") from None
