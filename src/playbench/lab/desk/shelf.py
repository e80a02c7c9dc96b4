"""What a data folder has to offer, and telling a plan's name from a rule's."""

from pathlib import Path
from typing import Final

from playbench.core.errors import InputError, command_line, nearest
from playbench.hidden_rules.files import DataFolder, is_file, is_folder
from playbench.hidden_rules.loading import find_rules
from playbench.lab.plans.catalogue import DEMO, Catalogue
from playbench.lab.plans.list_files import looks_like_list
from playbench.lab.plans.names import PlanName

_NAME_THE_FOLDER: Final = "If it is a plan of yours, name its data folder with --lab-data."


def plans_in(catalogue: Catalogue) -> list[str]:
    root = catalogue.folder.root / "trial-lists"
    folders = {file.parent for file in root.rglob("*") if looks_like_list(file)} - {root}
    return sorted((folder.relative_to(root).as_posix() for folder in folders), key=str.casefold)


def modifiers_in(catalogue: Catalogue) -> list[str]:
    return sorted(_tables_in(catalogue.folder.root / "modifiers"), key=str.casefold)


def composed(plan: str, modifier: str) -> str:
    """The name of a plan with a modifier, if any, laid over it."""
    return f"P:{plan}:{modifier}" if modifier else plan


def find_plan(typed: str, data: str | None) -> tuple[Catalogue, str]:
    """A plan as typed in a command: its name, or its folder's path."""
    if found := _plan_at(typed):
        return found
    catalogue = Catalogue(data)
    if (folder := PlanName.parse(typed).folder) and not is_folder(catalogue.folder.path("trial-lists", folder)):
        _refuse_data_folder(typed)
        advice = nearest(folder, plans_in(catalogue)) if data else _NAME_THE_FOLDER
        raise InputError(f"There is no plan {folder} in {Path(data, 'trial-lists') if data else 'the demo'}. {advice}")
    return catalogue, typed


def is_rule(typed: str, data: str | None) -> bool:
    """Rather than a plan. What can be neither is an `InputError`."""
    if _plan_at(typed):
        return False
    if is_file(Path(typed)) or is_file(Path(f"{typed}.txt")):
        return True
    if data or typed.startswith(("P:", "R:")) or (typed and is_folder(DEMO / "trial-lists" / typed)):
        return False
    _refuse_data_folder(typed)
    try:
        find_rules(typed)
    except InputError as error:
        raise InputError(str(error) if typed.endswith(".txt") else f"{error} {_NAME_THE_FOLDER}") from None
    return True


def _plan_at(typed: str) -> tuple[Catalogue, str] | None:
    if is_folder(path := Path(typed).absolute()):
        lists = DataFolder.around(path / "any").root.absolute() / "trial-lists"
        if lists in path.parents:
            return Catalogue(lists.parent), path.relative_to(lists).as_posix()
    return None


def _refuse_data_folder(typed: str) -> None:
    path = Path(typed)
    root = path.parent if path.name == "trial-lists" else path
    if is_folder(root / "trial-lists"):
        plans = plans_in(Catalogue(root))
        advice = f"Name one, as in: {command_line([plans[0], '--lab-data', str(root)])}" if plans else ""
        listed = f"Its plans: {', '.join(plans)}." if plans else "A plan is a folder of CSV files in its trial-lists/."
        raise InputError(f"{root} is a data folder, not a plan or a rule. {listed} {advice}".rstrip())


def _tables_in(root: Path) -> list[str]:
    files = (file for file in root.rglob("*.csv") if not file.name.startswith((".", "~$")))
    return [file.relative_to(root).with_suffix("").as_posix() for file in files]
