"""What a tree is made of, to and from plain data."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from playbench.core.errors import InputError, nearest

MOST_DEPTH = 64
MOST_NODES = 20_000

_FORK_KEYS = ("ask", "yes", "no")
_LEAF_KEYS = ("do", "purity", "rows")


@dataclass(frozen=True)
class Leaf:
    action: str
    purity: float = 1.0
    """The share of the examples that came here in which the action was right."""
    rows: int = 0
    """How many came here; 0 in a tree written by hand."""


@dataclass(frozen=True)
class Fork:
    question: str
    yes: "Node"
    no: "Node"


Node = Leaf | Fork


def parse(data: object, source: str) -> Node:
    numbers = count(1)

    def node(data: object, path: tuple[str, ...]) -> Node:
        if len(path) > MOST_DEPTH:
            raise InputError(f"{source} is deeper than the limit of {MOST_DEPTH} questions.")
        if next(numbers) > MOST_NODES:
            raise InputError(f"{source} is larger than the limit of {MOST_NODES:,} questions and actions.")
        place = f"{source}, at {' > '.join(path) or 'the top'}"
        if not isinstance(data, dict):
            return _leaf({"do": data}, place)
        if "do" in data:
            return _leaf(data, place)
        check_keys(data, _FORK_KEYS, _FORK_KEYS, place)
        if not isinstance(data["ask"], str) or not data["ask"].strip():
            raise InputError(f"{place}: 'ask' takes a question's name, not {data['ask']!r:.60}.")
        return Fork(data["ask"], node(data["yes"], (*path, "yes")), node(data["no"], (*path, "no")))

    return node(data, ())


def as_data(node: Node) -> Any:
    if isinstance(node, Fork):
        return {"ask": node.question, "yes": as_data(node.yes), "no": as_data(node.no)}
    return node.action if node == Leaf(node.action) else {"do": node.action, "purity": node.purity, "rows": node.rows}


def walk(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, Fork):
        yield from walk(node.yes)
        yield from walk(node.no)


def outline(node: Node, indent: str = "") -> str:
    """The tree as indented text."""
    if isinstance(node, Leaf):
        return node.action + f"  ({node.purity:.0%} of {node.rows:,})" * bool(node.rows)
    deeper = indent + "  "
    asked = node.question.removesuffix("?")
    return f"{asked}?\n{deeper}yes: {outline(node.yes, deeper)}\n{deeper}no: {outline(node.no, deeper)}"


def check_keys(data: dict[Any, Any], known: tuple[str, ...], needed: tuple[str, ...], place: str) -> None:
    for key in data:
        if key not in known:
            raise InputError(f"{place}: {key!r:.60} has no meaning here. {nearest(str(key), known)}")
    for key in needed:
        if key not in data:
            raise InputError(f"{place}: {key!r} is missing.")


def _leaf(data: dict[Any, Any], place: str) -> Leaf:
    check_keys(data, _LEAF_KEYS, (), place)
    action, purity, rows = data["do"], data.get("purity", 1.0), data.get("rows", 0)
    if type(action) is bool or not isinstance(action, str | int) or not str(action).strip():
        raise InputError(f"""{place}: expected an action's name or {{"ask", "yes", "no"}}, not {action!r:.60}.""")
    if type(purity) not in (int, float) or not 0 <= purity <= 1:
        raise InputError(f"{place}: 'purity' is a number from 0 to 1, not {purity!r:.60}.")
    if type(rows) is not int or rows < 0:
        raise InputError(f"{place}: 'rows' is a whole number from 0, not {rows!r:.60}.")
    return Leaf(str(action), float(purity), rows)
