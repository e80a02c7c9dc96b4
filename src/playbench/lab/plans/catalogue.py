"""The plans in a data folder, and which of their files are trial lists."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Final, NamedTuple

from playbench.core.errors import InputError, nearest
from playbench.hidden_rules.episode import Episode
from playbench.hidden_rules.files import (
    MAX_DATA_BYTES,
    DataFolder,
    PathLike,
    doubled_extension,
    is_file,
    is_folder,
    read_rows,
    whole_number,
)
from playbench.hidden_rules.loading import bundled_rules
from playbench.hidden_rules.parameter_sets import ParameterSet, read_modifier, read_trial_list
from playbench.lab.plans.bots import make_bot
from playbench.lab.plans.trial_list import PlanName, SeriesSettings, TrialList
from playbench.sheets.decoding import read_text

_DEFECTS: Final = "defect"
_SPREADSHEETS: Final = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".fods", ".numbers", ".gsheet", ".tsv")
_HEADINGS: Final = re.compile(r'(^|[,;\t])"?rule_id"?[,;\t]"?\w|\w"?[,;\t]"?rule_id"?\r?$', re.MULTILINE)

DEMO: Final = Path(__file__).parents[1] / "demo"

_RULE_FAULT: Final = re.compile(r"((?:rules|cond)/[^\n]*?, line \d+)[^\n]*")


class ListFiles(NamedTuple):
    """The trial lists in a plan's folder."""

    lists: dict[str, Path]
    """By name, in order."""
    defects: Path | None
    faults: list[str]
    """A message for each file that looks like a list but is not read. Ignoring it would drop a condition."""


class FaultyPlanError(InputError):
    """A plan cannot be played. The message names its files."""


class Catalogue:
    """The plans in a data folder. The files are read again for every call."""

    def __init__(self, root: PathLike | None = None, open_plans: Sequence[str] = ()) -> None:
        """Open a data folder, or the demo, and check each of `open_plans` that has no wildcard.

        Without `open_plans`, all plans are open.
        """
        self.folder = DataFolder(Path(DEMO if root is None else root).absolute(), is_confined=True)
        self._open_plans = [pattern.strip().rstrip("/") for pattern in open_plans]
        if not any(is_folder(self.folder.root / name) for name in ("trial-lists", "rules")):
            raise InputError(f"{root} is not a lab's data folder, which has trial-lists/ and rules/ in it.")
        for plan in (PlanName.parse(name) for name in self._open_plans if not {"*", "?"} & set(name)):
            for name in self.list_names(plan):
                self.load(plan, name)

    def is_open(self, plan: PlanName) -> bool:
        patterns = (pattern.replace("[", "[[]") for pattern in self._open_plans)
        return not self._open_plans or any(fnmatchcase(plan.text, pattern) for pattern in patterns)

    def files(self, plan: PlanName) -> ListFiles:
        """Return the files of a plan that has a folder."""
        if not is_folder(path := self.folder.path("trial-lists", plan.folder)):
            raise InputError(f"There is no plan {plan.folder}: {path} is not a folder.")
        if not (files := _list_files(path)).lists and not files.faults:
            raise InputError(f"There is no trial list in {path}.")
        return files

    def list_names(self, plan: PlanName) -> list[str]:
        if plan.rule:
            return [plan.rule]
        if (files := self.files(plan)).faults:
            raise InputError(files.faults[0])
        return list(files.lists)

    def defects(self, plan: PlanName) -> dict[str, int]:
        """Return how many of each list's players do not count when the lists are balanced."""
        if plan.rule or (found := self.files(plan).defects) is None:
            return {}
        file = self.folder.path("trial-lists", Path(plan.folder, found.name))
        defects: dict[str, int] = {}
        for line, cells in read_rows(file):
            if len(cells) < 2 or "".join(cells[2:3]).isdigit() or (count := whole_number(cells[1])) is None:
                raise InputError(f"{file}, line {line}: write a trial list's name and a whole number.")
            if defects.setdefault(cells[0], count) != count:
                raise InputError(f"{file}, line {line}: {cells[0]} has an earlier line. Write one, with their sum.")
        return defects

    def load(self, plan: PlanName, name: str) -> TrialList:
        """Load one of `list_names`, and check all that a player will need: cells, rules, boards and bots."""
        if plan.rule:
            rows = [ParameterSet({"rule_id": plan.rule}, self.folder, plan.text)]
        else:
            file = self.files(plan).lists.get(name, Path(f"{name}.csv"))
            rows = read_trial_list(self.folder.file("trial-lists", Path(plan.folder, file.name)), self.folder)
        if plan.modifier:
            modifier = read_modifier(plan.modifier, self.folder)
            rows = [row.modified(modifier) for row in rows]
        return TrialList(plan, name, map(_load_series, rows))

    def redact(self, error: Exception) -> str:
        """Return an error's cause and place, without this machine's paths, a rule's text or other files' names."""
        message = str(error).partition("\n")[0].partition(" Did you mean")[0].replace(f"{self.folder.root}/", "")
        return _RULE_FAULT.sub(r"\1: the rule has an error, which the server's log shows.", message)


def _list_files(folder: Path) -> ListFiles:
    tables: dict[str, Path] = {}
    faults = []
    for file in sorted(filter(looks_like_list, folder.glob("*")), key=lambda file: (file.stem, file.suffix)):
        if file.suffix.lower() != ".csv":
            faults.append(f"{file} is not read, as a trial list must be a .csv file. Save it as one, and move it away.")
        elif tables.setdefault(file.stem, file) != file:
            faults.append(f"{file} and {tables[file.stem].name} have the same name. Rename one, or move it away.")
    defects = tables.pop(_DEFECTS, None)
    return ListFiles(tables, defects, faults)


def looks_like_list(file: Path) -> bool:
    """Return whether a file seems to be a trial list, and not a temporary file of Excel, an editor or macOS."""
    if file.name.startswith((".", "~$")) or file.name.endswith(("~", "#")) or not is_file(file):
        return False
    try:
        return file.suffix.lower() in (".csv", *_SPREADSHEETS) or bool(
            _HEADINGS.search(read_text(file, MAX_DATA_BYTES))
        )
    except InputError:  # it is no text
        return False


def _verify_rule_id(row: ParameterSet) -> None:
    """Refuse a rule that has no file. The advice has a line of its own, which participants are not shown."""
    with row.cell_in_errors("rule_id") as name:
        file, path, root = (row.folder.path("rules", spelling) for spelling in (f"{name}.txt", name, ""))
        if is_file(file) or is_file(path) or is_folder(path):
            return
        if doubled := doubled_extension(path, ".txt"):
            advice = doubled
        elif bundled := bundled_rules().get(name):
            advice = f"A study keeps its own rules. To use the bundled one, copy {bundled} into rules/."
        else:
            own = sorted(file.relative_to(root).with_suffix("").as_posix() for file in root.rglob("*.txt"))
            advice = nearest(name.removesuffix(".txt"), own) if own else "There are no .txt files in rules/."
        raise InputError(f"There is no file {path}.\n{advice}")


def _load_series(row: ParameterSet) -> SeriesSettings:
    _verify_rule_id(row)
    rules = row.rules()
    settings = SeriesSettings(row, rules.text)
    settings.rules = rules
    board, _ = settings.deal(0, 0)
    with row.cell_in_errors("rule_id"):
        Episode(rules, board)
    for choice in filter(None, (settings.partner, *settings.assistants)):
        with row.cell_in_errors(choice.column):
            make_bot(choice)
    return settings
