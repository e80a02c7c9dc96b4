"""Checks on a whole column: whether it gives the number of copies, and whether its text was meant as numbers."""

import re
from collections.abc import Collection, Iterable, Mapping
from difflib import get_close_matches
from itertools import pairwise

from playbench.core.errors import InputError
from playbench.sheets.grid import Cell, Line, filled
from playbench.sheets.numerals import is_dressed_number, is_garbled_number

_COPIES = """counts cont cout coun cnt copies quantity quantities qty qnty amount amt frequency freq multiplicity
    duplicates many pcs anzahl menge stück stückzahl kopien exemplare quantité qté exemplaires nombre nb cantidad copias
    cópias quantidade qtd quantità copie aantal antal määrä ilość liczba počet darab adet количество кол копии
    枚数 数量 张数 張數 個数 매수 수량"""
_USUAL = ("count", "copies", "quantity")
_NUMBER = {"number", "num", "no", "nr", "n"}
_FILLERS = re.compile(
    r"cards?|tiles?|decks?|box|game|set|print|total|how|of|in|per|the|to|de|d|s|der|karten|cart[ea]s|во"
)
_EFFECT = re.compile(r"effect|resolver|action|ability|resource")
_NAMES = ("name", "title", "id", "label")
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}\.[0-9]{3}")
_WITH_UNIT = re.compile(r"-?[0-9.,]+ (\w+)")
_PLACEHOLDER = re.compile(
    r"n\.?/?a\.?|nan|null|nil|[+-]?inf(inity)?|tb[acd]|to ?do|[-?\N{EN DASH}\N{EM DASH}]+|###+", re.IGNORECASE
)


def may_give_copies(name: str, cells: Line, first_column: Line, headings: Collection[str]) -> bool:
    """Whether a column is headed like "No. of copies", and holds numbers that could be those."""
    words = [word for word in re.split(r"[\d_]+", name) if word]
    telling = [word for word in words if not _FILLERS.fullmatch(word) and word not in _NUMBER]
    numbers = [cell.number for cell in filled(cells) if cell.number is not None]
    if not numbers or any(type(number) is not int or number < 0 for number in numbers):
        return False
    if words in (["amount"], ["amt"]):  # it may as well be the size of a card's effect
        return 2 * len(numbers) > len(cells) and not any(map(_EFFECT.search, headings))
    if telling:
        return "copies" in telling or all(map(_means_copies, telling))
    if {"of", "in", "per"} & set(words) and {"card", "cards", "deck", "box"} & set(words):
        return True
    # "Number" may as well be the one on the card. Then it counts upwards, or tells cards of one name apart.
    tells_apart = len({cell.label for cell in first_column}) < len(first_column) or cells == first_column
    counts_up = all(earlier < later for earlier, later in pairwise(numbers))
    return (name == "#" or name in _NUMBER) and not tells_apart and not counts_up and max(numbers) < 100


def _means_copies(word: str) -> bool:
    is_misspelt = sorted(word) in map(sorted, _USUAL) or get_close_matches(word, _USUAL[1:], cutoff=0.87)
    return word in ("count", *_COPIES.split()) or bool(is_misspelt)


def check_numbers(cells: Iterable[Cell], heading: str) -> None:
    """Refuse "$3", "(3)", "n/a" or "1O" in a column of numbers. Text such as "X", "K" or "2d6" is taken as meant."""
    given = filled(list(cells))
    texts = [cell for cell in given if cell.number is None]
    numbers = len(given) - len(texts)
    units = {unit and unit[1] for unit in (_WITH_UNIT.fullmatch(cell.label) for cell in texts)}
    expects_numbers = numbers >= len(texts) or (len(texts) > 1 and len(units) == 1 and None not in units)
    odd = [
        cell
        for cell in texts
        if is_dressed_number(cell.label)
        or (numbers and _PLACEHOLDER.fullmatch(cell.label))
        or (expects_numbers and is_garbled_number(cell.label))
    ]
    if odd and heading not in _NAMES and len(texts) - len(odd) < len(given) / 2:
        raise _not_a_number(odd[0], heading)


def check_thousands(cells: Iterable[Cell], heading: str) -> None:
    """Refuse "1.234" in a column whose other numbers are whole and in the hundreds."""
    numbers = [(cell, number) for cell in cells if (number := cell.number) is not None]
    fractions = [cell for cell, number in numbers if isinstance(number, float)]
    are_grouped = all(isinstance(cell.content, str) and _GROUPED.fullmatch(cell.content) for cell in fractions)
    if fractions and are_grouped and any(isinstance(number, int) and abs(number) >= 100 for _, number in numbers):
        text = fractions[0].label
        raise fractions[0].error(f"{text!r} is ambiguous. Write {text.replace('.', '')} or {text}0.", heading)


def check_settings(settings: Mapping[str, Cell]) -> None:
    """Refuse a value like "$3", "(3)" or "n/a". With no column to go by, "Level 3" is taken as meant."""
    for name, cell in settings.items():
        if name not in _NAMES and (is_dressed_number(cell.label) or _PLACEHOLDER.fullmatch(cell.label)):
            raise _not_a_number(cell, name)


def check_amounts(cells: Line) -> None:
    """Refuse "$3" or "(3)" in a block of numbers. In a map, "-" and "?" are squares."""
    given = filled(cells)
    odd = [cell for cell in given if isinstance(cell.content, str) and is_dressed_number(cell.content)]
    if odd and 2 * (len(odd) + sum(cell.number is not None for cell in given)) > len(given):
        raise _not_a_number(odd[0])


def _not_a_number(cell: Cell, heading: str = "") -> InputError:
    return cell.error(
        f"{cell.label!r} would be read as text, where a number seems to be meant. Write a plain number, "
        "like 3 or -1.5. If it is meant as text, pass verbatim=True.",
        heading,
    )
