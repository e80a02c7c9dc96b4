"""`lab check` for a plan: all that can be found wrong with it before anyone is recruited."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from difflib import get_close_matches
from typing import Any, Final

from playbench.core.errors import PlaybenchError
from playbench.core.text import counted
from playbench.hidden_rules.lint import find_traps, lack_of_first_move, survey_stalemates
from playbench.hidden_rules.parameter_sets import KNOWN
from playbench.lab.desk.outline import Outline
from playbench.lab.html_pages import Page
from playbench.lab.materials import Materials
from playbench.lab.plans.catalogue import Catalogue
from playbench.lab.plans.names import PlanName
from playbench.lab.plans.terms import Terms
from playbench.lab.plans.trial_list import TrialList
from playbench.lab.surveys.files import SURVEY
from playbench.server.errors import NotFoundError

FORMAT: Final = 1
KINDS: Final = {"solo": "one player", "coop": "two who cooperate", "adve": "two adversaries"}

_IGNORED: Final = ("", "f", "m", "n", "Order")
"""The labs' older lists have these, and they never meant anything."""
_PREFACE: Final = "demographics_instructions.html"


@dataclass
class PlanCheck:
    plan: PlanName
    lists: list[TrialList] = field(default_factory=list)
    """Those that load."""
    errors: list[str] = field(default_factory=list)
    """Each would stop some participant."""
    warnings: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "plan": self.plan.text,
            "lists": [{"name": name, "series": [asdict(one) for one in series]} for name, series in self.outlines()],
            "errors": [{"message": text} for text in self.errors],
            "warnings": [{"message": text} for text in self.warnings],
        }

    def outlines(self) -> Iterator[tuple[str, list[Outline]]]:
        """Each list's name, with its series."""
        for one in self.lists:
            yield one.name, [Outline.of(terms, players=1 if one.kind == "solo" else 2) for terms in one.series]

    def paragraphs(self) -> Iterator[tuple[str, str]]:
        """Each with its kind: error, warning or note."""
        for name, rows in self.outlines():
            yield "note", "\n".join([f"{name}:", *(f"  {number}. {row}" for number, row in enumerate(rows, 1))])
        yield from (("error", f"error: {text}") for text in self.errors)
        yield from (("warning", f"warning: {text}") for text in self.warnings)
        yield "note", f"Errors: {len(self.errors)}. Warnings: {len(self.warnings)}. {self.summary}"

    @property
    def summary(self) -> str:
        players = KINDS[self.plan.kind] + ", one of them a bot" * any(one.partner for one in self.lists)
        return f"The plan is for {players}, with {counted(len(self.lists), 'usable trial list')}."


def check_plan(catalogue: Catalogue, name: str) -> PlanCheck:
    """A plan that does not exist is an `InputError`. Faults in one that does are listed, for all of its lists."""
    plan = PlanName.parse(name)
    if plan.rule:
        return _Checker(catalogue, plan).run([plan.rule], [])
    files = catalogue.files(plan)
    return _Checker(catalogue, plan).run(list(files.lists), files.faults)


class _Checker:
    def __init__(self, catalogue: Catalogue, plan: PlanName) -> None:
        self._catalogue, self._found = catalogue, PlanCheck(plan)
        self._materials = Materials(catalogue.folder)
        self._tried: set[object] = set()
        """A plan's lists mostly hold the same rules and boards in other orders."""

    def run(self, names: list[str], faults: list[str]) -> PlanCheck:
        found = self._found
        for fault in faults:
            self._add(found.errors, fault)
        with self._noting():
            for unknown in sorted(self._catalogue.defects(found.plan).keys() - names):
                self._warn(f"defect.csv names {unknown!r}, which is not one of the plan's trial lists.")
        for name in names:
            with self._noting():
                found.lists.append(self._catalogue.load(found.plan, name))
        for trial_list in found.lists:
            for terms in trial_list.series:
                self._check_columns(terms, trial_list)
                with self._noting(f"{terms.row.place}: "):
                    self._check_boards(terms)
            with self._noting(f"pregame/{trial_list.bundle}: "):
                self._check_pages(trial_list.bundle)
        return found

    def _check_columns(self, terms: Terms, trial_list: TrialList) -> None:
        row, is_solo = terms.row, trial_list.kind == "solo"
        for column in row.cells:
            if column not in (*KNOWN, *_IGNORED) and self._is_new(("column", column)):
                advice = "".join(f" Is it meant for {known}?" for known in get_close_matches(column, KNOWN, 1))
                self._warn(f"{row.origins.get(column, row.place)}: the column {column!r} has no effect.{advice}")
        idle = {
            "bot": is_solo and "only a plan whose name starts with coop. or adve. has a partner",
            "bot_assist1": (is_solo or trial_list.partner) and "no person is player 1",
            "activate_bonus_at": not is_solo and "a pair cannot begin a bonus",
            "pseudo_halftime": not (terms.assistants[0] or terms.partner) and "the row has no bot_assist or bot",
            "initial_boards_order": "initial_boards" not in row.cells and "without initial_boards, boards are random",
            "pseudo_halftime1": not terms.assistants[1] and "the row has no bot_assist1",
            "give_up_at": (terms.give_up_at or 0) >= terms.max_boards and "the series ends before that",
        }
        for column, reason in idle.items():
            if reason and column in row.cells and self._is_new((column, reason)):
                self._warn(f"{row.origins.get(column, row.place)}: {column} has no effect, as {reason}.")
        if terms.thresholds[0] > terms.thresholds[1]:
            self._warn(f"{row.place}: the reward is quadrupled before it is doubled.")
        if terms.min_points > terms.max_points:
            self._warn(f"{row.place}: min_points is above max_points, so mistakes pay.")

    def _check_boards(self, terms: Terms) -> None:
        if not self._is_new((terms.rule_id, repr(terms.boards))):
            return
        looks = terms.boards.typical_looks()
        for trap in find_traps(terms.rules, looks):
            self._warn(f"{trap.spot}: {trap.problem}")
        if lack := lack_of_first_move(terms.rules, terms.boards):
            self._add(self._found.errors, f"{terms.row.place}: {lack.spot}: {lack.problem}")
        elif (survey := survey_stalemates(terms.rules, terms.boards)).stalemates:
            share = f"{survey.stalemates} of {survey.boards} boards"
            self._warn(f"{terms.row.place}: under the rule {terms.rule_id}, {share} ended in stalemate.")
        colors = self._materials.colors()
        for look in looks:
            drawing = look.image or look.properties["shape"]
            if self._is_new(("drawing", drawing)):
                with self._noting(f"{terms.row.place}: {drawing} cannot be drawn from shapes/. "):
                    self._materials.image(drawing) if look.image else self._materials.shape(drawing)
            color = "" if look.image else look.properties["color"].upper()
            if color and color not in colors and self._is_new(("color", color)):
                self._add(self._found.errors, f"{terms.row.place}: the color {color} is not in colors/colors.csv.")

    def _check_pages(self, bundle: str) -> None:
        if not self._is_new(("pages", bundle)):
            return
        if not (self._catalogue.folder.root / "pregame").is_dir():
            self._warn("The data folder has no pregame/, so participants get a stock consent form and survey.")
        if self._check_html(bundle, "consent.html", self._materials.page(bundle, "consent.html")).is_blank:
            self._add(self._found.errors, f"pregame/{bundle}/consent.html shows nothing for a participant to agree to.")
        for file in self._materials.unused_instructions(bundle):
            self._warn(f"{file} is not shown, as a page of instructions is a PNG or JPEG with a number in its name.")
        self._check_html(bundle, "debriefing.html", self._optional_page(bundle, "debriefing.html"))
        with suppress(NotFoundError):
            self._check_html(bundle, _PREFACE, self._materials.page(bundle, _PREFACE))
        questions, faults = self._materials.survey(bundle)
        if self._optional_page(bundle, SURVEY, absent="[]").strip() == "":
            self._warn(f"pregame/{bundle}/{SURVEY} is empty, so no question is asked. If that is meant, write [].")
        for kind, text in faults:
            notes = self._found.errors if kind == "error" else self._found.warnings
            self._add(notes, f"pregame/{bundle}/{SURVEY}, {text}")
        for question in questions:
            self._check_html(bundle, SURVEY, question.html)

    def _check_html(self, bundle: str, name: str, html: str) -> Page:
        for fault in (page := Page(html)).faults(lambda file: self._materials.enclosure(bundle, file)):
            self._warn(f"pregame/{bundle}/{name}: {fault}")
        return page

    def _optional_page(self, bundle: str, name: str, absent: str = "") -> str:
        try:
            return self._materials.page(bundle, name)
        except NotFoundError as error:
            self._warn(f"pregame/{bundle}: {error}. Our page does without it, but the labs' client asks for it.")
            return absent

    def _is_new(self, key: object) -> bool:
        is_new = key not in self._tried
        self._tried.add(key)
        return is_new

    def _warn(self, text: str) -> None:
        self._add(self._found.warnings, text)

    def _add(self, notes: list[str], text: str) -> None:
        if (text := text.replace(f"{self._catalogue.folder.root}/", "")) not in notes:
            notes.append(text)

    @contextmanager
    def _noting(self, place: str = "") -> Iterator[None]:
        try:
            yield
        except PlaybenchError as error:
            self._add(self._found.errors, f"{place}{error}")
