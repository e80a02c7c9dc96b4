"""Formulas: which cells they refer to, and what they come to when those cells change.

Only common functions are known. A new result is trusted only if the same calculation, on the cells as they were saved,
gives the result that the spreadsheet program saved.
"""

import math
import operator
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from decimal import ROUND_DOWN, ROUND_HALF_UP, ROUND_UP, Decimal
from functools import cache, partial
from statistics import fmean, median
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from playbench.sheets.grid import MAX_CELLS, Content, Fault, Sheet, address, column_number
from playbench.sheets.values import round_number

if TYPE_CHECKING:
    from lark import Lark

Position: TypeAlias = tuple[str, int, int]
"""A sheet's name, and a row and a column from 0."""

_TEXT = r'"(?:[^"]|"")*"'
_SHEET = r"(?:'(?:[^']|'')+'|[\w.]+)!"
_CELL, _COLUMN, _ROW = r"\$?[A-Z]{1,3}\$?[0-9]+", r"\$?[A-Z]{1,3}", r"\$?[0-9]+"
_REFERENCE = rf"(?:{_SHEET})?(?:{_CELL}(?::{_CELL})?|{_COLUMN}:{_COLUMN}|{_ROW}:{_ROW})(?![\w(\[])"
_NUMBER = r"[0-9]*\.?[0-9]+(?:[Ee][+-]?[0-9]+)?"
_NAME = r"[^\W\d][\w.]*"
_TOKEN = re.compile(
    rf"{_TEXT}|(?P<reference>{_REFERENCE})|{_NUMBER}|(?P<table>{_NAME})?\[(?P<part>(?:[^\[\]]|\[[^\[\]]*\])*)\]"
    rf"|(?P<function>{_NAME})\(|(?P<name>{_NAME})|(?P<colon>:)"
)
_ODS_REFERENCE = re.compile(rf"{_TEXT}|;|\[\$?('(?:[^']|'')+'|[^.\]]*)\.([$\w]+)(?::\$?(?:\1)?\.([$\w]+))?\]")
_REACH_ANYWHERE = ("INDIRECT", "OFFSET", "DUMMYFUNCTION")  # the last is what Google exports its own functions as

_GRAMMAR = rf"""
    ?comparison: joined | comparison COMPARE joined -> binary
    ?joined: sum | joined JOIN sum -> binary
    ?sum: product | sum SIGN product -> binary
    ?product: power | product TIMES power -> binary
    ?power: signed | power RAISE signed -> binary
    ?signed: atom | SIGN signed -> sign
    ?atom: NUMBER | TEXT | TRUTH | REFERENCE | "(" comparison ")" | atom "%" -> percent
        | FUNCTION (comparison ("," comparison)*)? ")" -> call
    COMPARE: /<=|>=|<>|[<>=]/
    JOIN: "&"
    SIGN: /[+-]/
    TIMES: /[*\/]/
    RAISE: "^"
    FUNCTION.3: /{_NAME}\(/
    REFERENCE.2: /{_REFERENCE}/
    TRUTH: /TRUE|FALSE/
    NUMBER: /{_NUMBER}/
    TEXT: /{_TEXT}/
    %ignore /\s+/
"""


# Writing every formula with plain A1 references.


class ExcelTable(NamedTuple):
    """A table of Excel's, whose formulas name its columns, as in `Cards[[#This Row],[Cost]]`."""

    sheet: str
    rows: range
    """Those of its data, from 0."""
    columns: dict[str, int]
    """By their headings, in lower case."""


def with_plain_references(formula: str, row: int, names: Mapping[str, str], tables: Mapping[str, ExcelTable]) -> str:
    """Return the formula of a cell in `row`, with what its names and table columns stand for. Keys are lower case."""

    def expand(token: re.Match[str]) -> str:
        if token["name"]:
            return f"({names[token[0].casefold()]})" if token[0].casefold() in names else token[0]
        table = tables.get((token["table"] or "").casefold())
        part = (token["part"] or "").casefold()
        column = table and table.columns.get(part.removeprefix("[#this row],").strip("[]"))
        if table is None or column is None:
            return token[0]
        first, last = (row, row) if part.startswith("[#this row]") else (table.rows.start, table.rows.stop - 1)
        return "'{}'!{}:{}".format(table.sheet.replace("'", "''"), address(first, column), address(last, column))

    return _TOKEN.sub(expand, formula) if names or tables else formula


def shifted(formula: str, down: int, across: int) -> str:
    """Return a formula as it reads when it is filled into another cell."""

    def shift_part(part: re.Match[str]) -> str:
        if part[0].startswith("$"):
            return part[0]
        if part[0].isdigit():
            return str(int(part[0]) + down)
        return address(0, column_number(part[0]) - 1 + across).removesuffix("1")

    def shift(token: re.Match[str]) -> str:
        sheet, mark, cells = token[0].rpartition("!")
        return sheet + mark + re.sub(r"\$?(?:[A-Z]+|[0-9]+)", shift_part, cells) if token["reference"] else token[0]

    return _TOKEN.sub(shift, formula)


def from_open_document(formula: str) -> str:
    """Return a formula such as `of:=SUM([$Cards.B2:.B5];1)` as Excel writes it."""

    def rewrite(token: re.Match[str]) -> str:
        if not token[2]:
            return "," if token[0] == ";" else token[0]
        sheet = token[1] if token[1].startswith("'") else f"'{token[1]}'"
        return f"{sheet}!" * bool(token[1]) + ":".join(filter(None, token.group(2, 3)))

    return _ODS_REFERENCE.sub(rewrite, formula.removeprefix("of:").removeprefix("="))


# Recalculating.


def recalculate(sheets: Sequence[Sheet], changes: Mapping[Position, Content]) -> dict[Position, Content]:
    """Return the new content of each formula that depends on the changes. It is a `Fault` where that is not known."""
    saved = _Calculator(sheets, {})
    causes = _dependents(saved, changes)
    changed = _Calculator(sheets, dict(changes), causes)
    for position in causes:
        changed.content(position)
    return {position: changed.known[position] for position in causes}


def _dependents(book: "_Calculator", changes: Mapping[Position, Content]) -> dict[Position, Position]:
    """Return the formulas that may depend on the changes, nearest first, each with the change that it depends on."""
    waiting = {
        position: book.ranges_in(formula, position[0])
        for position, formula in book.formulas.items()
        if position not in changes
    }
    causes: dict[Position, Position] = {}
    queue = list(changes)
    for moved in queue:
        sheet, row, column = moved
        for position, ranges in list(waiting.items()):
            if ranges is None or any(one.name == sheet and row in rows and column in to for one, rows, to in ranges):
                del waiting[position]
                causes[position] = causes.get(moved, moved)
                queue.append(position)
    return causes


class _UnknownError(Exception):
    """A formula cannot be worked out here."""


class _Calculator:
    """The cells of a workbook, with some `known` ones in place of those saved, and `stale` ones to work out."""

    def __init__(
        self, sheets: Sequence[Sheet], known: dict[Position, Content], stale: Mapping[Position, Position] | None = None
    ) -> None:
        self.known = known
        self.formulas = {
            (sheet.name, rows.start, columns.start): formula
            for sheet in sheets
            for cell, formula in sheet.formulas.items()
            for rows, columns in [sheet.span(cell)]
        }
        self._sheets = {sheet.name.casefold(): sheet for sheet in sheets}
        self._stale = stale or {}
        self._saved = _Calculator(sheets, {}) if stale else self

    def ranges_in(self, formula: str, home: str) -> list[tuple[Sheet, range, range]] | None:
        """Return the ranges that a formula on the sheet `home` refers to; None if it may refer to any cell."""
        ranges = []
        for token in _TOKEN.finditer(formula):
            is_unknown_name = token["name"] and token["name"] not in ("TRUE", "FALSE")
            reaches_anywhere = (token["function"] or "").upper().endswith(_REACH_ANYWHERE)
            if is_unknown_name or reaches_anywhere or token["part"] is not None or token["colon"]:
                return None
            if token["reference"] and (found := self._range(token[0], home)):
                ranges.append(found)
        return ranges

    def content(self, position: Position) -> Content:
        name, row, column = position
        if position in self._stale and position not in self.known:
            self.known[position] = self._stale_fault(position)  # which is also what a circular reference finds
            before, after = self._saved._result(position), self._result(position)
            if after is not None and _is_same(before, self._saved.content(position)):
                self.known[position] = after
        return self.known.get(position, self._sheets[name.casefold()].cell(row, column).content)

    def _stale_fault(self, position: Position) -> Fault:
        sheet, row, column = self._stale[position]
        return Fault(
            f"its formula may depend on cell {address(row, column)} of {sheet!r}, which was changed, and Playbench "
            f"cannot work it out again. Give it a value too, as {position[0]}.{address(*position[1:])}=VALUE, or "
            "make the change in a copy of the workbook."
        )

    def _result(self, position: Position) -> Content | None:
        from lark import LarkError

        try:
            result = _single(self._evaluate(_parser().parse(self.formulas[position]), position[0]))
        except (_UnknownError, LarkError, ArithmeticError, LookupError, RecursionError, TypeError, ValueError):
            return None
        if isinstance(result, float):
            return round_number(result) if math.isfinite(result) else None
        return 0 if result is None else result if isinstance(result, str | int) else None

    def _range(self, reference: str, home: str) -> tuple[Sheet, range, range] | None:
        name, _, cells = reference.rpartition("!")
        name = name[1:-1].replace("''", "'") if name.startswith("'") else name
        sheet = self._sheets.get((name or home).casefold())
        return (sheet, *sheet.span(cells)) if sheet else None

    def _evaluate(self, node: Any, home: str) -> Any:
        """Return a number, a text, a truth value, or for a range its rows, in which a blank is None."""
        if isinstance(node, str):
            return self._read_token(node, home)
        parts = [partial(self._evaluate, child, home) for child in node.children]
        if node.data == "binary":
            return _OPERATORS[node.children[1]](_single(parts[0]()), _single(parts[2]()))
        if node.data == "sign":
            return -_number(parts[1]()) if node.children[0] == "-" else parts[1]()
        if node.data == "percent":
            return _number(parts[0]()) / 100
        name = node.children[0].removesuffix("(").upper().removeprefix("_XLFN.")
        if name == "IF":
            return parts[2]() if _number(parts[1]()) else parts[3]() if parts[3:] else False
        return _FUNCTIONS[name](*(part() for part in parts[1:]))

    def _read_token(self, token: Any, home: str) -> Any:
        if token.type != "REFERENCE":
            is_text, is_truth = token.type == "TEXT", token.type == "TRUTH"
            return token[1:-1].replace('""', '"') if is_text else token == "TRUE" if is_truth else float(token)
        found = self._range(token, home)
        if found is None or len(found[1]) * len(found[2]) > MAX_CELLS:
            raise _UnknownError
        sheet, rows, columns = found
        block = [[self.content((sheet.name, row, column)) for column in columns] for row in rows]
        if any(isinstance(content, Fault) for content in _flatten(block)):
            raise _UnknownError
        return [[None if content == "" else content for content in line] for line in block]


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, start="comparison", parser="lalr")


def _is_same(result: Content | None, saved: Content) -> bool:
    if isinstance(result, int | float) and isinstance(saved, int | float):
        return math.isclose(result, saved, abs_tol=1e-12)
    return isinstance(result, str) and result.strip() == saved


# Operators and functions.


def _single(value: Any) -> Any:
    if isinstance(value, list):
        [[value]] = value
    return value


def _number(value: Any) -> float:
    return float(_single(value) or 0)


def _text(value: Any) -> str:
    value = _single(value)
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else str(round_number(value) if isinstance(value, float) else value)


def _flatten(values: Any) -> Iterator[Any]:
    for value in values:
        yield from _flatten(value) if isinstance(value, list) else [value]


def _numbers(values: Any) -> list[float]:
    """Return the numbers among a function's arguments. Texts and truth values in a range do not count."""
    given = [value if isinstance(value, list) else _number(value) for value in values]
    return [value for value in _flatten(given) if type(value) in (int, float)]


def _sort_key(value: Any, other: Any) -> tuple[int, Any]:
    """Return a value as spreadsheets order it: numbers, texts in any case, and then truth values."""
    value = (0 if other is None else type(other)()) if value is None else value
    if isinstance(value, str):
        return 1, value.casefold()
    return (2, value) if isinstance(value, bool) else (0, round_number(value))


def _compare(test: Callable[[Any, Any], bool], one: Any, other: Any) -> bool:
    return test(_sort_key(one, other), _sort_key(other, one))


def _arithmetic(apply: Callable[[float, float], float], one: Any, other: Any) -> float:
    return apply(_number(one), _number(other))


def _round(rounding: str, value: Any, digits: Any = 0) -> float:
    return float(Decimal(f"{_number(value):.15g}").quantize(Decimal(1).scaleb(-int(_number(digits))), rounding))


def _look_up(wanted: Any, rows: list[list[Any]], column: Any, is_sorted: Any = True) -> Any:
    wanted = _single(wanted)
    test = operator.le if _number(is_sorted) else operator.eq
    found = [row for row in rows if row[0] is not None and _compare(test, row[0], wanted)]
    return found[-1 if _number(is_sorted) else 0][int(_number(column)) - 1]


def _sum_of_products(*ranges: list[list[Any]]) -> float:
    items = zip(*map(_flatten, ranges), strict=True)
    return math.fsum(math.prod(x if type(x) in (int, float) else 0 for x in factors) for factors in items)


_COMPARISONS = {"=": "eq", "<>": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "^": math.pow}
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    **{sign: partial(_compare, getattr(operator, name)) for sign, name in _COMPARISONS.items()},
    **{sign: partial(_arithmetic, apply) for sign, apply in _ARITHMETIC.items()},
    "&": lambda one, other: _text(one) + _text(other),
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "SUM": lambda *values: math.fsum(_numbers(values)),
    "AVERAGE": lambda *values: fmean(_numbers(values)),
    "MEDIAN": lambda *values: median(_numbers(values)),
    "MIN": lambda *values: min(_numbers(values), default=0),
    "MAX": lambda *values: max(_numbers(values), default=0),
    "COUNT": lambda *values: len(_numbers(values)),
    "SUMPRODUCT": _sum_of_products,
    "ROUND": partial(_round, ROUND_HALF_UP),
    "ROUNDUP": partial(_round, ROUND_UP),
    "ROUNDDOWN": partial(_round, ROUND_DOWN),
    "INT": lambda value: math.floor(round_number(_number(value))),
    "ABS": lambda value: abs(_number(value)),
    "SQRT": lambda value: math.sqrt(_number(value)),
    "MOD": partial(_arithmetic, operator.mod),
    "POWER": _OPERATORS["^"],
    "AND": lambda *values: all(value for value in _flatten(values) if isinstance(value, int | float)),
    "OR": lambda *values: any(value for value in _flatten(values) if isinstance(value, int | float)),
    "NOT": lambda value: not _number(value),
    "TRUE": lambda: True,
    "FALSE": lambda: False,
    "IFERROR": lambda value, _: value,  # an error in the value leaves the whole formula unknown
    "CONCATENATE": lambda *values: "".join(map(_text, values)),
    "VLOOKUP": _look_up,
}
