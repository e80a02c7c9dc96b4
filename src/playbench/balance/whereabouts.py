"""From a card's name to its row in the workbook, and the number there that stands out."""

import statistics
from itertools import takewhile

from playbench.balance.phrases import figure
from playbench.sheets.grid import Cell
from playbench.sheets.workbook import Workbook


def where_to_edit(book: Workbook, name: str) -> str:
    """A sentence or two; empty if no row starts with the name."""
    for sheet in book._contents.sheets:
        lines = sheet.block()
        for at, line in enumerate(lines):
            if any(cell.label == name for cell in line[:2]) and _has_numbers(line):
                above = list(takewhile(_has_numbers, lines[:at][::-1]))
                others = [*above, *takewhile(_has_numbers, lines[at + 1 :])]
                oddest = _oddest(line, lines[at - len(above) - 1], others) if len(above) < at else ""
                return f"Its numbers are in row {at + 1} of the sheet {sheet.name}. {oddest}".strip()
    return ""


def _oddest(line: list[Cell], headings: list[Cell], others: list[list[Cell]]) -> str:
    """Of the numbers that lie outside the range of the others in their column, the one that lies furthest."""
    oddities = []
    for cell, heading, *column in zip(line, headings, *others, strict=True):
        rest = [other.number or 0 for other in column]
        if cell.number is not None and len(rest) > 1 and any(rest) and not min(rest) <= cell.number <= max(rest):
            distance = abs(cell.number - statistics.fmean(rest)) / (statistics.pstdev(rest) or 1e-9)
            low, high = figure(min(rest)), figure(max(rest))
            norm = f"are all {low}" if low == high else f"run from {low} to {high}"
            oddities.append(
                (distance, f"{heading.label} in cell {cell.address} is {cell.label}, where the others {norm}.")
            )
    return max(oddities)[1] if oddities else ""


def _has_numbers(line: list[Cell]) -> bool:
    return any(cell.number is not None for cell in line)
