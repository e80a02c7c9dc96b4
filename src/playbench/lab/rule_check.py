"""`lab check` for a rule file: its errors, its traps, and a board on which it stalemates."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Final

from playbench.core.errors import InputError
from playbench.hidden_rules.boards.generators import BoardSource, piece_as_json
from playbench.hidden_rules.episode import Episode, spell_board
from playbench.hidden_rules.files import MOST_DATA_BYTES, MOST_RULE_BYTES, DataFolder
from playbench.hidden_rules.language.parser import parse_leniently
from playbench.hidden_rules.language.rules import RuleError, Spot
from playbench.hidden_rules.lint import (
    Survey,
    Trap,
    find_traps,
    lack_of_first_move,
    leaves_pieces_behind,
    survey_stalemates,
)
from playbench.hidden_rules.loading import find_rules, load_boards
from playbench.hidden_rules.parameter_sets import read_trial_list
from playbench.sheets.decoding import read_text

FORMAT: Final = 1
_MOST_SHOWN: Final = 50
_USUAL_PIECES: Final = 9


@dataclass
class RuleCheck:
    rule: str
    errors: list[RuleError]
    boards: str = ""
    """Those that it was tried on, in words."""
    warnings: list[Trap] = field(default_factory=list)
    survey: Survey | None = None
    fails_static_test: bool = False
    """Whether the labs' own rough test says that it can stalemate."""

    def to_json(self) -> dict[str, Any]:
        survey = self.survey
        return {
            "format": FORMAT,
            "rule": self.rule,
            "boards": self.boards,
            "errors": [_located(error.spot) | {"message": error.problem} for error in self.errors],
            "warnings": [_located(trap.spot) | {"kind": trap.kind, "message": trap.problem} for trap in self.warnings],
            "boards_played": survey.boards if survey else 0,
            "stalemates": survey.stalemates if survey else 0,
            "fails_static_test": self.fails_static_test,
            "example": _example_as_json(survey.example) if survey and survey.example else None,
        }

    def paragraphs(self) -> Iterator[tuple[str, str]]:
        """Each with its kind: error, warning or note."""
        notes = [("error", error.spot, error.problem) for error in self.errors]
        notes += [("warning", trap.spot, trap.problem) for trap in self.warnings]
        for kind, spot, problem in notes[:_MOST_SHOWN]:
            yield kind, f"{spot}: {kind}: {problem}\n{spot.pointed_at()}"
        if len(notes) > _MOST_SHOWN:
            yield "note", f"There are {len(notes) - _MOST_SHOWN:,} more."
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
    """Unless `boards` or `pieces` say otherwise, it is tried on the boards of a trial list that uses it."""
    file = find_rules(wanted)
    rules, errors = parse_leniently(read_text(file, MOST_RULE_BYTES), str(file))
    if errors:
        return RuleCheck(str(file), errors)
    count = _USUAL_PIECES if pieces is None else pieces
    found = None if boards or pieces is not None else _boards_in_use(file)
    source, words = found or (load_boards(boards, count), boards or f"random boards of {count} usual pieces")
    looks = source.typical_looks()
    check = RuleCheck(str(file), [], words, find_traps(rules, looks), None, leaves_pieces_behind(rules, looks))
    if source.looks() is None:
        check.boards += f", by a sample of {len(looks):,} of their images, which may lack the rarest"
    if lack := lack_of_first_move(rules, source):
        check.errors.append(lack)
    try:
        check.survey = survey_stalemates(rules, source)
    except RuleError as error:
        check.errors.append(error)
        check.warnings = [trap for trap in check.warnings if trap.spot != error.spot]
    return check


def _boards_in_use(file: Path) -> tuple[BoardSource, str] | None:
    folder = DataFolder.around(file)
    for trial_list in sorted(folder.path("trial-lists", "").rglob("*.csv")):
        with suppress(InputError):
            if file.stem not in read_text(trial_list, MOST_DATA_BYTES):
                continue
            for row in read_trial_list(trial_list, folder):
                if folder.file("rules", row.text("rule_id"), ".txt").samefile(file):
                    return row.boards(), f"the boards of {row.place}"
    return None


def _located(spot: Spot) -> dict[str, Any]:
    return {"line": spot.line, "column": spot.column}


def _example_as_json(episode: Episode) -> dict[str, Any]:
    return {
        "board": {"value": [piece_as_json(piece) for piece in episode.board]},
        "moves": [[piece.id, bucket] for piece, bucket in episode.drops],
    }


def _example_in_words(episode: Episode) -> list[str]:
    moves = ", ".join(f"{piece.label} to {bucket}" for piece, bucket in episode.drops)
    ending = f"After {moves}, nothing can move." if moves else "Nothing can move."
    return [f"  {line}" for line in [*spell_board(episode.board), ending]]
