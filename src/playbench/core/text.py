"""Views and outcomes, in a few words for a terminal."""

import re
from typing import Any

from playbench.core.game import Game, winners_of
from playbench.core.internals import seated
from playbench.core.serialize import label

_MAX_CARDS_NAMED = 12
_WORDS = re.compile("text|description|effect|rule")
_FOR_THE_RULES = re.compile(r"resolver|amount|on_\w+|start|copies|stock|pile\w*")
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def replace_controls(text: str) -> str:
    """Return text from a game or a sheet with its terminal control characters replaced."""
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text)


def pluralize(count: int, noun: str) -> str:
    """Return a count with its noun, as in "1 card" or "1,200 cards"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def describe(value: Any) -> str:
    """Return a value of a view in a few words."""
    match value:
        case {"part": "deck"}:
            known = [f"card {depth} is {describe(card)}" for depth, card in value["known"].items()]
            piles = [f"{pile} {describe(_latest(value[pile]))}" for pile in ("display", "discards") if value[pile]]
            return ", ".join([pluralize(value["size"], "card"), *known[:_MAX_CARDS_NAMED], *piles])
        case {"part": "hand", "cards": list(items), "backs": list(backs)}:
            hidden = [f"? ({back.replace('_', ' ')})" if back else "?" for back in backs]
            return f"[{', '.join(hidden[at] if item is None else describe(item) for at, item in enumerate(items))}]"
        case {"part": "hand", "cards": list(items)} | {"part": "dice", "values": list(items)}:
            return f"[{', '.join('?' if item is None else describe(item) for item in items)}]"
        case {"part": "personal_deck"}:
            piles = [f"{pile} {describe(value[pile.replace(' ', '_')])}" for pile in ("hand", "in play")]
            return "; ".join(
                [*piles, f"draw pile of {describe(value['draw_pile'])}", f"owns {_counted(value['owned'])}"]
            )
        case {"part": "supply", "left": dict(left)}:
            return _counted(left)
        case {"part": "secret"}:
            return describe(value["value"]) if value["known"] else "?"
        case {"part": "track", "spaces": list(spaces), "pawns": dict(pawns)}:
            placed = [f"{pawn} on {describe(spaces[position])}" for pawn, position in pawns.items()]
            return ", ".join([pluralize(len(spaces), "space"), *placed])
        case {"part": "market", "goods": dict(goods)}:
            return "; ".join(_describe_offer(name, **good) for name, good in goods.items())
        case {"part": "board", "links": dict(links)}:
            return pluralize(len(links), "space")
        case {"name": str(name)} if name:
            return name
        case dict():
            return f"{{{', '.join(f'{key}: {describe(item)}' for key, item in value.items())}}}"
        case list():
            return f"[{', '.join(map(describe, value))}]"
    return label(value)


def _describe_offer(name: str, price: dict[str, float], stock: int | None) -> str:
    amounts = " + ".join(f"{label(amount)} {resource.replace('_', ' ')}" for resource, amount in price.items())
    return f"{name} for {amounts or 'nothing'}" + ("" if stock is None else f" ({stock} left)")


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{count} {name}" for name, count in counts.items()) or "nothing"


def _latest(cards: list[Any]) -> list[Any]:
    return cards if len(cards) <= _MAX_CARDS_NAMED else ["...", *cards[-_MAX_CARDS_NAMED:]]


def describe_outcome(game: Game[Any]) -> str:
    """Return who won a finished game, as a sentence."""
    winners, sides = winners_of(game)
    names = " and ".join(player.name for player in seated(game) if winners >> player.seat & 1)
    why = f" ({game.ending()})" if game.ending() else ""
    return f"The game is over{why}. " + ["Nobody won.", f"Won by {names}.", f"A tie between {names}."][min(sides, 2)]


def without_bookkeeping(position: dict[str, Any]) -> dict[str, Any]:
    """Return a position without the attributes that its game keeps off the table."""

    def shown(values: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in values.items() if name not in position.get("bookkeeping", ())}

    return position | {"table": shown(position["table"]), "players": list(map(shown, position["players"]))}


def player_values(player: dict[str, Any]) -> dict[str, Any]:
    """Return a player's values in a view, without those that say who they are."""
    return {name: v for name, v in player.items() if name not in ("seat", "name") and (name, v) != ("team", None)}


def card_details(value: Any) -> str:
    """Return a card's values other than its name, which `describe` leaves out.

    Of a card that has words for people, it leaves out what those repeat, and what only the rules need.
    """
    if not isinstance(value, dict) or "name" not in value or _is_playing_card(value):
        return ""
    details = {key: item for key, item in value.items() if key != "name" and item != ""}
    if "cost" in details and isinstance(details.get("stock"), int):  # the size that its pile began with
        del details["stock"]
    words = " ".join(describe(item) for key, item in details.items() if _WORDS.search(key))
    if words:
        details = {key: item for key, item in details.items() if _adds_to(words, key, item)}
    return "; ".join(filter(None, [", ".join(f"{key} {describe(item)}" for key, item in details.items()), words]))


def is_for_the_rules(field: str) -> bool:
    """Return whether a card's field is of a kind that only the rules need, such as `resolver` or `copies`."""
    return bool(_FOR_THE_RULES.fullmatch(field))


def _is_playing_card(card: dict[str, Any]) -> bool:
    return card.keys() == {"suit", "rank", "name"} and str(card["name"]).endswith(f" of {card['suit']}")


def _adds_to(words: str, key: str, item: Any) -> bool:
    is_repeated = f"{describe(item)} {key.removesuffix('s')}" in words.lower()
    return bool(item or key == "cost") and not (is_repeated or _WORDS.search(key) or is_for_the_rules(key))
