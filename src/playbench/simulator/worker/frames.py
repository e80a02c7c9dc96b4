"""A position as every pair of eyes sees it, for the page to choose among."""

import json
from typing import Any

from pydantic_core import PydanticSerializationError, to_json

from playbench.core.factory import Rules
from playbench.core.game import Game
from playbench.core.serialize import ORACLE, SPECTATOR
from playbench.core.view import draw_for_all, positions


def views_of(rules: Rules, game: Game[Any], mover: int) -> dict[str, Any]:
    """The view of `all`, and how that of a `spectator` and of each of the `seats` differs from it.

    The rules draw only for seats. So `all` has the mover's drawing.
    """
    whole, public, *seats = positions(rules, game, [ORACLE, SPECTATOR, *range(rules.players)])
    public = draw_for_all(game, public, seats)
    whole |= {name: seats[mover][name] for name in ("picture", "text")}
    spectator, *others = ({name: one for name, one in view.items() if one != whole[name]} for view in [public, *seats])
    return {"all": whole, "spectator": spectator, "seats": others}


def as_json(data: Any) -> bytes:
    """Whatever a game has put in it."""
    try:
        return to_json(data, inf_nan_mode="null", serialize_unknown=True)
    except PydanticSerializationError:  # half a surrogate pair
        return as_json(json.loads(json.dumps(data, ensure_ascii=False, default=str).encode(errors="replace")))
