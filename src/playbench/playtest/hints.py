"""What Python's own errors mean when they come from a common slip in a game."""

import re
from collections.abc import Iterable
from itertools import islice

from playbench.core.errors import RulesError
from playbench.core.game import Game
from playbench.core.internals import parts_of
from playbench.core.record import Record
from playbench.core.serialize import attributes
from playbench.parts.deck import Deck
from playbench.parts.hand import Hand

_BY_MISSING_ATTRIBUTE = {
    ("Hand", "remove"): "Take a card out with hand.play(card), or hand.discard(card).",
    ("Hand", "pop"): "Take a card out with hand.play(hand[-1]).",
    ("Hand", "append"): "Put a card in with hand.add(card), or deck.deal(hand).",
    ("Deck", "pop"): "Take a card with deck.draw().",
    ("", "_receive"): "Cards are dealt and given to a Hand, as in deck.deal(player.hand).",
    ("", "_watchers"): "Cards are given to a Hand, as in hand.give(card, other.hand).",
    ("Player", ""): "Declare it in a Player subclass, and name that in the game: class MyGame(Game[MyPlayer]).",
}
_ARRAY_FOR_NUMBER = re.compile("arrays can be converted to Python scalars|truth value of an array with more")
_MOST_CARDS = 500
_NEARLY_A_NUMBER = re.compile(r"\D{0,8}\d[\d.,]*\D{0,8}")


def hint(error: BaseException, nearby: Iterable[object], line: str) -> str:
    """`nearby` are the values of the variables in the `line` that raised it. Empty if there is nothing to add."""
    if isinstance(error, AttributeError) and error.name:
        owner = type(error.obj).__name__
        keys = [(owner, error.name), ("", error.name), (owner, "")]
        return next((_BY_MISSING_ATTRIBUTE[key] for key in keys if key in _BY_MISSING_ATTRIBUTE), "")
    if isinstance(error, TypeError | ValueError) and _ARRAY_FOR_NUMBER.search(str(error)):
        return "An array came where one number was due. If this is a PhaseSpace's score, give it batches=False."
    if isinstance(error, RulesError) and "has no options" in str(error):
        parts = (part for game in nearby if isinstance(game, Game) for part in parts_of(game))
        return "Note that a deck has run out." * any(isinstance(part, Deck) and not part for part in parts)
    if isinstance(error, TypeError) and "str" in str(error):
        return _text_for_number(nearby, set(re.findall(r"\w+", line.casefold())))
    return ""


def _text_for_number(nearby: Iterable[object], words: set[str]) -> str:
    """The likeliest cell: first of those whose column the line names, and then one that is not blank."""
    held = [item for value in nearby for item in (value, *attributes(value).values())]
    held += [card for pile in held if isinstance(pile, list | tuple | Hand) for card in islice(pile, _MOST_CARDS)]
    suspects = [
        (card, name, value)
        for card in held
        if isinstance(card, Record)
        for name, value in vars(card).items()
        if name != "name" and isinstance(value, str) and (not value or _NEARLY_A_NUMBER.fullmatch(value))
    ]
    if not suspects:
        return ""
    card, name, value = min(suspects, key=lambda one: (one[1] not in words, not one[2]))
    source = f" in {card._source}" if card._source else ""
    if not value:
        return f"Note that {card} has a blank {name}{source}, and a blank cell is text."
    return f"Note that the {name} of {card}{source} is {value!r}, which is text and not a number."
