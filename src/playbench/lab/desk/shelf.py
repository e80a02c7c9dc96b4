"""What a data folder has to offer, and telling a plan's name from a rule's."""

from pathlib import Path

from playbench.core.errors import InputError
from playbench.hidden_rules.files import DataFolder, is_file, is_folder
from playbench.lab.plans.catalogue import DEMO, Catalogue


def plans_in(catalogue: Catalogue) -> list[str]:
    root = catalogue.folder.root / "trial-lists"
    return sorted({name.rpartition("/")[0] for name in _tables_in(root)} - {""}, key=str.casefold)


def modifiers_in(catalogue: Catalogue) -> list[str]:
    return sorted(_tables_in(catalogue.folder.root / "modifiers"), key=str.casefold)


def composed(plan: str, modifier: str) -> str:
    """The name of a plan with a modifier, if any, laid over it."""
    return f"P:{plan}:{modifier}" if modifier else plan


def find_plan(typed: str, data: str | None) -> tuple[Catalogue, str] | None:
    """A plan as typed in a command: its name, or its folder's path. None if it seems to be a rule."""
    if is_folder(path := Path(typed).absolute()):
        lists = DataFolder.around(path / "any").root.absolute() / "trial-lists"
        if lists in path.parents:
            return Catalogue(lists.parent), path.relative_to(lists).as_posix()
    is_rule = is_file(path) or is_file(Path(f"{typed}.txt"))
    is_plan = data or typed.startswith(("P:", "R:")) or (typed and is_folder(DEMO / "trial-lists" / typed))
    if not (is_plan or is_rule or path.suffix) and "/" in typed:
        raise InputError(f"There is no file {typed}. If it is a plan, name the lab's folder with --lab-data.")
    return (Catalogue(data), typed) if is_plan and not is_rule else None


def _tables_in(root: Path) -> list[str]:
    files = (file for file in root.rglob("*.csv") if not file.name.startswith((".", "~$")))
    return [file.relative_to(root).with_suffix("").as_posix() for file in files]
