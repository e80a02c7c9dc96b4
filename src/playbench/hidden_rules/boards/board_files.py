"""Boards as JSON."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from playbench import InputError, read_text
from playbench.hidden_rules.grid import BUCKETS_IN, SIDE, cell_at, place_of
from playbench.hidden_rules.limits import MOST_DATA_BYTES, MOST_PIECES
from playbench.hidden_rules.pieces import Board, Look, Piece, plain_look, typed


def read_board(file: Path, look_of: Callable[[str], Look]) -> Board:
    """`look_of` finds an image by its key. Whatever follows the closing brace is ignored."""
    text = read_text(file, MOST_DATA_BYTES)
    try:
        data, _ = json.JSONDecoder().raw_decode(text, len(text) - len(text.lstrip()))
    except json.JSONDecodeError as error:
        raise InputError(f"{file}, line {error.lineno}, column {error.colno}: not JSON ({error.msg}).") from None
    except (RecursionError, ValueError):
        raise InputError(f"{file} is nested too deeply, or has too long a number, to be a board.") from None
    return board_from(data, look_of, str(file))


def board_from(data: object, look_of: Callable[[str], Look], source: str = "The board") -> Board:
    entries = data.get("value") if isinstance(data, dict) else None
    if not isinstance(entries, list):
        raise InputError(f'{source} must list its pieces like this: {{"value": [{{"id": 0, "x": 1, ...}}]}}.')
    if len(entries) > MOST_PIECES:
        raise InputError(f"{source} has more than the limit of {MOST_PIECES:,} pieces.")
    pieces = []
    for number, entry in enumerate(entries):
        try:
            pieces.append(_piece(entry, number, look_of))
        except InputError as error:
            raise InputError(f"{source}, piece {number + 1}: {error}") from None
    return tuple(pieces)


def piece_as_json(piece: Piece, allowed: int | None = None, label: str = "") -> dict[str, Any]:
    """With the keys in the order in which the labs' engine writes them."""
    look, (x, y) = piece.look, place_of(piece.cell)
    entry: dict[str, Any]
    if look.image:
        entry = {"id": piece.id, "x": x, "y": y, "image": look.image}
    else:
        entry = {"id": piece.id, "color": look.properties["color"], "shape": look.properties["shape"], "x": x, "y": y}
    if label:
        entry["label"] = label
    if allowed is not None:
        entry["buckets"] = list(BUCKETS_IN[allowed])
    return entry | {key: value for key, value in look.fields.items() if key not in entry} if look.image else entry


def _piece(entry: object, number: int, look_of: Callable[[str], Look]) -> Piece:
    if not isinstance(entry, dict):
        raise InputError("it must be an object with id, x, y, and shape and color or an image.")
    x, y = _whole(entry, "x"), _whole(entry, "y")
    if not (1 <= x <= SIDE and 1 <= y <= SIDE):
        raise InputError(f"x and y are from 1 to {SIDE}, not {x} and {y}.")
    is_image = entry.get("image") is not None
    look = look_of(_text(entry, "image")) if is_image else plain_look(_text(entry, "shape"), _text(entry, "color"))
    return Piece(_whole(entry, "id") if "id" in entry else number, cell_at(x, y), look)


def _whole(entry: dict[str, Any], key: str) -> int:
    value = entry.get(key)
    number = typed(str(value).strip().removesuffix(".0"))
    if not isinstance(number, int):
        raise InputError(f"{key} must be a whole number, not {json.dumps(value)[:40]}.")
    return number


def _text(entry: dict[str, Any], key: str) -> str:
    value = entry.get(key)
    if type(value) not in (str, int) or not str(value).strip():
        raise InputError(f"{key} must be a name, not {json.dumps(value)[:40]}.")
    return str(value).strip()
