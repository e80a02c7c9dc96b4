"""The words after `captive`, or after `GAME` on a socket: a rule, its boards, and options."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Final

from playbench.core.errors import InputError, nearest
from playbench.hidden_rules.boards.generators import BoardSource, Condition, PresetBoards, read_board
from playbench.hidden_rules.boards.images import Gallery
from playbench.hidden_rules.files import DataFolder, is_folder
from playbench.hidden_rules.language.parser import read_rules
from playbench.hidden_rules.language.rules import RuleSet
from playbench.hidden_rules.parameter_sets import ParameterSet, read_modifier, read_row

MODES: Final = ("BRIEF", "STANDARD", "FULL")
OPTIONS: Final = (
    *("output", "seed", "inputDir", "shapes", "colors", "crowded", "condTrain", "condTest"),
    *("log", "logappend", "log.nickname", "log.run", "log.format", "detailedTranscript"),
)
USAGE: Final = "Give RULE BOARD.json, or RULE PIECES [SHAPES [COLORS]], or LIST.csv ROW, or R:RULE:MODIFIER."

_OPTION: Final = re.compile(r"(?:-D)?([A-Za-z][\w.]*)=(.*)", re.DOTALL)
_SPAN: Final = re.compile(r"([0-9]{1,9})(?::([0-9]{1,9}))?")
_SEED: Final = re.compile(r"[+-]?[0-9]{1,19}")


@dataclass(frozen=True)
class Setup:
    rules: RuleSet
    boards: BoardSource
    seed: int | None


def split_arguments(arguments: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The plain words, and the options among them: `key=value`, or `-Dkey=value` as Java takes them."""
    options = [_OPTION.fullmatch(argument) for argument in arguments]
    words = [argument for argument, option in zip(arguments, options, strict=True) if not option]
    return words, {option[1]: option[2] for option in options if option}


def strange_options(options: Mapping[str, str]) -> list[str]:
    """A notice for each that means nothing here. They are no error, as a client may set others for Java."""
    return [f"The option {key!r} is ignored. {nearest(key, OPTIONS)}" for key in options if key not in OPTIONS]


def mode_of(options: Mapping[str, str]) -> str:
    mode = options.get("output", "FULL").upper()
    if mode not in MODES:
        raise InputError(f"output cannot be {options['output']!r}. {nearest(mode, MODES)}")
    return mode


def folder_of(words: Sequence[str], options: Mapping[str, str]) -> DataFolder:
    if "inputDir" not in options:
        return DataFolder.around(*(name for word in words[:2] for name in word.removeprefix("R:").split(":")))
    if not is_folder(root := Path(options["inputDir"])):
        raise InputError(f"There is no data folder {root}.")
    return DataFolder(root)


def set_up(words: Sequence[str], options: Mapping[str, str], folder: DataFolder) -> Setup:
    seed = _seed(options.get("seed", "0"))
    cells = {key: options[key] for key in ("shapes", "colors", "crowded") if options.get(key)}
    if seed is not None:
        cells.setdefault("crowded", "false")  # whatever a trial list says, or the seed would give other boards
    given = ParameterSet(cells, folder, "The arguments")
    match words:
        case [plan] if plan.startswith("R:") and plan.count(":") == 2:
            _, rule, modifier = plan.split(":")
            rules = read_rules(folder.file("rules", rule, ".txt"))
            boards = read_modifier(modifier, folder).modified(given).boards()
        case [trial_list, number] if trial_list.lower().endswith(".csv"):
            row = read_row(folder.typed_file(trial_list), number, folder).modified(given)
            rules, boards = row.rules(), row.boards()
        case [rule, board] if "." in board:
            rules = read_rules(folder.typed_file(rule, ".txt"))
            boards = PresetBoards((read_board(folder.typed_file(board), Gallery(folder).look),))
        case [rule, *rest] if 1 <= len(rest) <= 5:
            rules = read_rules(folder.typed_file(rule, ".txt"))
            boards = replace(given, cells=cells | _random_boards(rest)).boards()
        case _:
            raise InputError(USAGE)
    return Setup(rules, _conditioned(boards, options, folder), seed)


def _seed(text: str) -> int | None:
    if not _SEED.fullmatch(text):
        raise InputError(f"seed must be a whole number, not {text!r}.")
    return int(text) or None


def _random_boards(words: Sequence[str]) -> dict[str, str]:
    """The cells of a trial list that would ask for the same."""
    cells = dict(zip(("shapes", "colors"), words[3:], strict=False))
    for what, word in zip(("objects", "shapes", "colors"), words, strict=False):
        if (span := _SPAN.fullmatch(word)) is None:
            raise InputError(f"The number of {what} is written like 9 or 5:9, not {word!r}.")
        cells |= {f"min_{what}": span[1], f"max_{what}": span[2] or span[1]}
    return cells


def _conditioned(boards: BoardSource, options: Mapping[str, str], folder: DataFolder) -> BoardSource:
    keys = [key for key in ("condTrain", "condTest") if key in options]
    if len(keys) > 1:
        raise InputError("Give condTrain or condTest, not both.")
    for key in keys:
        return boards.under(Condition(read_rules(folder.typed_file(options[key], ".txt")), key == "condTest"))
    return boards
