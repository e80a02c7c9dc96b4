"""`lab check`: all that can be found wrong with a plan or a rule file before anyone is recruited."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Final, Self

from playbench.core.errors import InputError, PlaybenchError, command_line, nearest
from playbench.core.text import pluralize
from playbench.hidden_rules.boards.generators import BoardSource, piece_as_json
from playbench.hidden_rules.episode import Episode, format_board
from playbench.hidden_rules.files import MAX_DATA_BYTES, MAX_RULE_BYTES, DataFolder, is_file, is_folder
from playbench.hidden_rules.language.parser import parse_leniently
from playbench.hidden_rules.language.rules import RuleError, SourcePosition
from playbench.hidden_rules.lint import (
    StalemateSurvey,
    Trap,
    check_first_move,
    find_traps,
    leaves_pieces_behind,
    survey_stalemates,
)
from playbench.hidden_rules.loading import find_rules, load_boards
from playbench.hidden_rules.parameter_sets import KNOWN_COLUMNS, read_trial_list
from playbench.lab.materials import Materials, PageParser
from playbench.lab.plans.catalogue import DEMO, Catalogue, looks_like_list
from playbench.lab.plans.trial_list import Incentive, PlanName, SeriesSettings, TrialList
from playbench.lab.surveys.fields import SURVEY
from playbench.server.errors import NotFoundError
from playbench.sheets.decoding import read_text

_NAME_THE_FOLDER: Final = "If it is a plan of yours, name its data folder with --lab-data."

FORMAT: Final = 1
_MAX_SHOWN: Final = 50
_DEFAULT_PIECES: Final = 9

KINDS: Final = {"solo": "one player", "coop": "two who cooperate", "adve": "two adversaries"}

_IGNORED: Final = ("", "f", "m", "n", "Order")
"""Columns of the Rule Game server's older lists, which never meant anything."""
_PREFACE: Final = "demographics_instructions.html"


# Finding plans


def plans_in(catalogue: Catalogue) -> list[str]:
    root = catalogue.folder.root / "trial-lists"
    folders = {file.parent for file in root.rglob("*") if looks_like_list(file)} - {root}
    return sorted((folder.relative_to(root).as_posix() for folder in folders), key=str.casefold)


def modifiers_in(catalogue: Catalogue) -> list[str]:
    return sorted(_tables_in(catalogue.folder.root / "modifiers"), key=str.casefold)


def with_modifier(plan: str, modifier: str) -> str:
    """Return the name of a plan with a modifier, if any, applied."""
    return f"P:{plan}:{modifier}" if modifier else plan


def find_plan(typed: str, data: str | None) -> tuple[Catalogue, str]:
    """Return the catalogue and name of a plan that a command gives by its name or by its folder's path."""
    if found := _plan_at(typed):
        return found
    catalogue = Catalogue(data)
    if (folder := PlanName.parse(typed).folder) and not is_folder(catalogue.folder.path("trial-lists", folder)):
        _refuse_data_folder(typed)
        advice = nearest(folder, plans_in(catalogue)) if data else _NAME_THE_FOLDER
        raise InputError(f"There is no plan {folder} in {Path(data, 'trial-lists') if data else 'the demo'}. {advice}")
    return catalogue, typed


def is_rule(typed: str, data: str | None) -> bool:
    """Return whether an argument names a rule rather than a plan. Raise `InputError` if it can be neither."""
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


# Checking a rule file


@dataclass
class RuleCheck:
    """The errors and traps of a rule file, and a board on which it stalemates."""

    rule: str
    errors: list[RuleError]
    boards: str = ""
    """The boards that the rule was tried on, in words."""
    warnings: list[Trap] = field(default_factory=list)
    survey: StalemateSurvey | None = None
    fails_static_test: bool = False
    """Whether the Rule Game server's rough static test says that the rule can stalemate."""

    def to_json(self) -> dict[str, Any]:
        survey = self.survey
        return {
            "format": FORMAT,
            "rule": self.rule,
            "boards": self.boards,
            "errors": [_position_as_json(error.position) | {"message": error.problem} for error in self.errors],
            "warnings": [
                _position_as_json(trap.position) | {"kind": trap.kind, "message": trap.problem}
                for trap in self.warnings
            ],
            "boards_played": survey.boards if survey else 0,
            "stalemates": survey.stalemates if survey else 0,
            "fails_static_test": self.fails_static_test,
            "example": _example_as_json(survey.example) if survey and survey.example else None,
        }

    def paragraphs(self) -> Iterator[tuple[str, str]]:
        """Yield each paragraph of the report, after its kind: error, warning or note."""
        notes = [("error", error.position, error.problem) for error in self.errors]
        notes += [("warning", trap.position, trap.problem) for trap in self.warnings]
        for kind, spot, problem in notes[:_MAX_SHOWN]:
            yield kind, f"{spot}: {kind}: {problem}\n{spot.pointed_at()}"
        if len(notes) > _MAX_SHOWN:
            yield "note", f"There are {len(notes) - _MAX_SHOWN:,} more."
        example = self.survey.example if self.survey and not self.errors else None
        if self.survey and example:
            share = f"{self.survey.stalemates} of {self.survey.boards} boards ended in stalemate."
            yield "warning", "\n".join([f"{share} It can happen like this:", *_example_in_words(example)])
        elif self.survey and not self.errors:
            doubt = " Yet its literal tests and positions leave out some piece in some cell." * self.fails_static_test
            yield "note", f"All {self.survey.boards} boards were cleared.{doubt}"
        warnings = len(self.warnings) + bool(example)
        tried = f" It was tried on {self.boards}." * bool(self.boards)
        yield "note", f"Errors: {len(self.errors)}. Warnings: {warnings}.{tried}"


def check_rule(wanted: str, boards: str = "", pieces: int | None = None) -> RuleCheck:
    """Check a rule file, by default on the boards of a trial list that uses it."""
    file = find_rules(wanted)
    rules, errors = parse_leniently(read_text(file, MAX_RULE_BYTES), str(file))
    if errors:
        return RuleCheck(str(file), errors)
    count = _DEFAULT_PIECES if pieces is None else pieces
    found = None if boards or pieces is not None else _boards_in_use(file)
    source, words = found or (load_boards(boards, count), boards or f"random boards of {count} usual pieces")
    looks = source.typical_looks()
    check = RuleCheck(str(file), [], words, find_traps(rules, looks), None, leaves_pieces_behind(rules, looks))
    if source.looks() is None:
        check.boards += f", by a sample of {len(looks):,} of their images, which may lack the rarest"
    if lack := check_first_move(rules, source):
        check.errors.append(lack)
    try:
        check.survey = survey_stalemates(rules, source)
    except RuleError as error:
        check.errors.append(error)
        check.warnings = [trap for trap in check.warnings if trap.position != error.position]
    return check


def _boards_in_use(file: Path) -> tuple[BoardSource, str] | None:
    folder = DataFolder.around(file)
    for trial_list in sorted(folder.path("trial-lists", "").rglob("*.csv")):
        with suppress(InputError):
            if file.stem not in read_text(trial_list, MAX_DATA_BYTES):
                continue
            for row in read_trial_list(trial_list, folder):
                if folder.file("rules", row.text("rule_id"), ".txt").samefile(file):
                    return row.boards(), f"the boards of {row.place}"
    return None


def _position_as_json(spot: SourcePosition) -> dict[str, Any]:
    return {"line": spot.line, "column": spot.column}


def _example_as_json(episode: Episode) -> dict[str, Any]:
    return {
        "board": {"value": [piece_as_json(piece) for piece in episode.board]},
        "moves": [[piece.id, bucket] for piece, bucket in episode.drops],
    }


def _example_in_words(episode: Episode) -> list[str]:
    moves = ", ".join(f"{piece.label} to {bucket}" for piece, bucket in episode.drops)
    ending = f"After {moves}, nothing can move." if moves else "Nothing can move."
    return [f"  {line}" for line in [*format_board(episode.board), ending]]


# Checking a plan


@dataclass(frozen=True)
class Outline:
    """A summary of one series, by which a researcher sees that a trial list says what was meant."""

    rule_id: str
    max_boards: int
    incentive: Incentive | None
    free_feedback: bool
    assistants: list[str | None]
    """For each player, the bot that advises them."""

    @classmethod
    def of(cls, settings: SeriesSettings, players: int) -> Self:
        assistants = [bot.name if bot else None for bot in settings.assistants[:players]]
        return cls(settings.rule_id, settings.max_boards, settings.incentive, settings.is_free, assistants)

    def __str__(self) -> str:
        words = [pluralize(self.max_boards, "board"), self.incentive or "no incentive"]
        words += ["free feedback"] * self.free_feedback
        for role, assistant in enumerate(self.assistants):
            if assistant:
                words.append(f"{assistant} advises" + f" player {role}" * (len(self.assistants) > 1))
        return f"{self.rule_id}: {', '.join(words)}"


@dataclass
class PlanCheck:
    """The errors and warnings of a plan."""

    plan: PlanName
    lists: list[TrialList] = field(default_factory=list)
    """The lists that load."""
    errors: list[str] = field(default_factory=list)
    """Faults that would stop some participant."""
    warnings: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "plan": self.plan.text,
            "lists": [
                {"name": name, "series": [asdict(outline) for outline in series]} for name, series in self.outlines()
            ],
            "errors": [{"message": text} for text in self.errors],
            "warnings": [{"message": text} for text in self.warnings],
        }

    def outlines(self) -> Iterator[tuple[str, list[Outline]]]:
        """Yield each list's name, with the outlines of its series."""
        for trial_list in self.lists:
            yield (
                trial_list.name,
                [Outline.of(settings, players=1 if trial_list.kind == "solo" else 2) for settings in trial_list.series],
            )

    def paragraphs(self) -> Iterator[tuple[str, str]]:
        """Yield each paragraph of the report, after its kind: error, warning or note."""
        for name, rows in self.outlines():
            yield "note", "\n".join([f"{name}:", *(f"  {number}. {row}" for number, row in enumerate(rows, 1))])
        yield from (("error", f"error: {text}") for text in self.errors)
        yield from (("warning", f"warning: {text}") for text in self.warnings)
        yield "note", f"Errors: {len(self.errors)}. Warnings: {len(self.warnings)}. {self.summary}"

    @property
    def summary(self) -> str:
        players = KINDS[self.plan.kind] + ", one of them a bot" * any(trial_list.partner for trial_list in self.lists)
        return f"The plan is for {players}, with {pluralize(len(self.lists), 'usable trial list')}."


def check_plan(catalogue: Catalogue, name: str) -> PlanCheck:
    """Check all of a plan's lists. Raise `InputError` only if the plan does not exist."""
    plan = PlanName.parse(name)
    if plan.rule:
        return _Checker(catalogue, plan).run([plan.rule], [])
    files = catalogue.files(plan)
    return _Checker(catalogue, plan).run(list(files.lists), files.faults)


class _Checker:
    def __init__(self, catalogue: Catalogue, plan: PlanName) -> None:
        self._catalogue, self._result = catalogue, PlanCheck(plan)
        self._materials = Materials(catalogue.folder)
        self._checked: set[object] = set()
        """What has been checked. A plan's lists mostly hold the same rules and boards in other orders."""

    def run(self, names: list[str], faults: list[str]) -> PlanCheck:
        found = self._result
        for fault in faults:
            self._add(found.errors, fault)
        with self._collect_errors():
            for unknown in sorted(self._catalogue.defects(found.plan).keys() - names):
                self._warn(f"defect.csv names {unknown!r}, which is not one of the plan's trial lists.")
        for name in names:
            with self._collect_errors():
                found.lists.append(self._catalogue.load(found.plan, name))
        for trial_list in found.lists:
            for settings in trial_list.series:
                self._check_columns(settings, trial_list)
                with self._collect_errors(f"{settings.row.place}: "):
                    self._check_boards(settings)
            with self._collect_errors(f"pregame/{trial_list.bundle}: "):
                self._check_pages(trial_list.bundle)
        return found

    def _check_columns(self, settings: SeriesSettings, trial_list: TrialList) -> None:
        row, is_solo = settings.row, trial_list.kind == "solo"
        for column in row.cells:
            if column not in (*KNOWN_COLUMNS, *_IGNORED) and self._is_new(("column", column)):
                advice = "".join(f" Is it meant for {known}?" for known in get_close_matches(column, KNOWN_COLUMNS, 1))
                self._warn(f"{row.origins.get(column, row.place)}: the column {column!r} has no effect.{advice}")
        idle = {
            "bot": is_solo and "only a plan whose name starts with coop. or adve. has a partner",
            "bot_assist1": (is_solo or trial_list.partner) and "no person is player 1",
            "activate_bonus_at": not is_solo and "a pair cannot begin a bonus",
            "pseudo_halftime": not (settings.assistants[0] or settings.partner) and "the row has no bot_assist or bot",
            "initial_boards_order": "initial_boards" not in row.cells and "without initial_boards, boards are random",
            "pseudo_halftime1": not settings.assistants[1] and "the row has no bot_assist1",
            "give_up_at": (settings.give_up_at or 0) >= settings.max_boards and "the series ends before that",
        }
        for column, reason in idle.items():
            if reason and column in row.cells and self._is_new((column, reason)):
                self._warn(f"{row.origins.get(column, row.place)}: {column} has no effect, as {reason}.")
        if settings.thresholds[0] > settings.thresholds[1]:
            self._warn(f"{row.place}: the reward is quadrupled before it is doubled.")
        if settings.min_points > settings.max_points:
            self._warn(f"{row.place}: min_points is above max_points, so mistakes pay.")

    def _check_boards(self, settings: SeriesSettings) -> None:
        if not self._is_new((settings.rule_id, repr(settings.boards))):
            return
        looks = settings.boards.typical_looks()
        for trap in find_traps(settings.rules, looks):
            self._warn(f"{trap.position}: {trap.problem}")
        if lack := check_first_move(settings.rules, settings.boards):
            self._add(self._result.errors, f"{settings.row.place}: {lack.position}: {lack.problem}")
        elif (survey := survey_stalemates(settings.rules, settings.boards)).stalemates:
            share = f"{survey.stalemates} of {survey.boards} boards"
            self._warn(f"{settings.row.place}: under the rule {settings.rule_id}, {share} ended in stalemate.")
        colors = self._materials.colors()
        for look in looks:
            drawing = look.image or look.properties["shape"]
            if self._is_new(("drawing", drawing)):
                with self._collect_errors(f"{settings.row.place}: {drawing} cannot be drawn from shapes/. "):
                    self._materials.image(drawing) if look.image else self._materials.shape(drawing)
            color = "" if look.image else look.properties["color"].upper()
            if color and color not in colors and self._is_new(("color", color)):
                self._add(self._result.errors, f"{settings.row.place}: the color {color} is not in colors/colors.csv.")

    def _check_pages(self, bundle: str) -> None:
        if not self._is_new(("pages", bundle)):
            return
        if not (self._catalogue.folder.root / "pregame").is_dir():
            self._warn("The data folder has no pregame/, so participants get a stock consent form and survey.")
        if self._check_html(bundle, "consent.html", self._materials.page(bundle, "consent.html")).is_blank:
            self._add(
                self._result.errors, f"pregame/{bundle}/consent.html shows nothing for a participant to agree to."
            )
        for file in self._materials.unused_instructions(bundle):
            self._warn(f"{file} is not shown, as a page of instructions is a PNG or JPEG with a number in its name.")
        self._check_html(bundle, "debriefing.html", self._optional_page(bundle, "debriefing.html"))
        with suppress(NotFoundError):
            self._check_html(bundle, _PREFACE, self._materials.page(bundle, _PREFACE))
        questions, faults = self._materials.survey(bundle)
        if self._optional_page(bundle, SURVEY, absent="[]").strip() == "":
            self._warn(f"pregame/{bundle}/{SURVEY} is empty, so no question is asked. If that is meant, write [].")
        for kind, text in faults:
            notes = self._result.errors if kind == "error" else self._result.warnings
            self._add(notes, f"pregame/{bundle}/{SURVEY}, {text}")
        for question in questions:
            self._check_html(bundle, SURVEY, question.html)

    def _check_html(self, bundle: str, name: str, html: str) -> PageParser:
        for fault in (page := PageParser(html)).faults(lambda file: self._materials.attachment(bundle, file)):
            self._warn(f"pregame/{bundle}/{name}: {fault}")
        return page

    def _optional_page(self, bundle: str, name: str, absent: str = "") -> str:
        try:
            return self._materials.page(bundle, name)
        except NotFoundError as error:
            self._warn(f"pregame/{bundle}: {error}. Our page does without it, but the Rule Game client asks for it.")
            return absent

    def _is_new(self, key: object) -> bool:
        is_new = key not in self._checked
        self._checked.add(key)
        return is_new

    def _warn(self, text: str) -> None:
        self._add(self._result.warnings, text)

    def _add(self, notes: list[str], text: str) -> None:
        if (text := text.replace(f"{self._catalogue.folder.root}/", "")) not in notes:
            notes.append(text)

    @contextmanager
    def _collect_errors(self, place: str = "") -> Iterator[None]:
        try:
            yield
        except PlaybenchError as error:
            self._add(self._result.errors, f"{place}{error}")
