"""What Python's own errors mean when they come from a common slip in a game."""

import re
from collections.abc import Iterable

from playbench.core.record import Record

_BY_MISSING_ATTRIBUTE = {
    ("Hand", "remove"): "Take a card out with hand.play(card), or hand.discard(card).",
    ("Hand", "pop"): "Take a card out with hand.play(hand[-1]).",
    ("Hand", "append"): "Put a card in with hand.add(card), or deck.deal(hand).",
    ("Deck", "pop"): "Take a card with deck.draw().",
    ("", "_receive"): "Cards are dealt and given to a Hand, as in deck.deal(player.hand).",
    ("Player", ""): "Declare it in a Player subclass, and name that in the game: class MyGame(Game[MyPlayer]).",
}
_NEARLY_A_NUMBER = re.compile(r"\D{0,8}\d[\d.,]*\D{0,8}")


def hint(error: BaseException, nearby: Iterable[object]) -> str:
    """`nearby` are the values of the variables where it was raised. Empty if there is nothing to add."""
    if isinstance(error, AttributeError) and error.name:
        owner = type(error.obj).__name__
        keys = [(owner, error.name), ("", error.name), (owner, "")]
        return next((_BY_MISSING_ATTRIBUTE[key] for key in keys if key in _BY_MISSING_ATTRIBUTE), "")
    if isinstance(error, TypeError) and "str" in str(error):
        for card in (value for value in nearby if isinstance(value, Record)):
            source, values = f" in {card._source}" if card._source else "", vars(card).items()
            if blank := [name for name, value in values if value == "" and name[0] != "_"]:
                return f"Note that {card} has a blank {' and '.join(blank[:3])}{source}, and a blank cell is text."
            for name, value in values:
                if name[0] != "_" and name != "name" and isinstance(value, str) and _NEARLY_A_NUMBER.fullmatch(value):
                    return f"Note that the {name} of {card}{source} is {value!r}, which is text and not a number."
    return ""
