"""A seat's view as an array. Nothing but the view goes in, so nothing that is hidden from the seat can."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from playbench.core.decisions import Decision
from playbench.envs.actions import Actions
from playbench.learning.features import LIMIT, Fields, Layout, Row, layout_of

USUAL_HISTORY = 8

View = dict[str, Any]


def decision_in(view: View) -> Decision | None:
    return Decision(**view["decision"]) if view["decision"] else None


class Observations:
    def __init__(self, views: list[tuple[int, View]], actions: Actions, history: int) -> None:
        self._actions = actions
        self._position = Fields([_position(seat, view) for seat, view in views])
        self._history = Row(
            layout_of([event for seat, view in views for event in _events(seat, view, history)]), history
        )
        self._slots = Row(layout_of(actions.slot_samples), len(actions.slots))
        self.names = [
            *(name.removeprefix(".") for name in self._position.names),
            *(f"history{name}" for name in self._history.names),
            *(f"slots{name}" for name in self._slots.names),
            *(f"offered {name}" for name in actions.names),
        ]

    def space(self) -> spaces.Space[Any]:
        return spaces.Box(-LIMIT, LIMIT, (len(self.names),), np.float32)

    def of(self, seat: int, view: View) -> NDArray[np.float32]:
        offered = self._actions.offered(decision_in(view))
        parts: list[tuple[Layout, Any]] = [
            (self._position, _position(seat, view)),
            (self._history, _events(seat, view, self._history.length)),
            (self._slots, [offered[slot] for slot in self._actions.slots if slot in offered]),
        ]
        out, at = [0.0] * len(self.names), 0
        for layout, value in parts:
            layout.write(value, out, at)
            at += len(layout.names)
        for action in offered:
            out[at + action] = 1.0
        return np.array(out, np.float32)


def _position(seat: int, view: View) -> dict[str, Any]:
    """A view without its history and pictures. Players count from `seat`, so that one policy can play any."""
    players = [{key: value for key, value in held.items() if key not in ("seat", "name")} for held in view["players"]]
    decision = view["decision"] or {}
    return {
        "seat": seat,
        "round": view["round"],
        "parameters": view["parameters"],
        "table": view["table"],
        "me": players[seat],
        "others": players[seat + 1 :] + players[:seat],
        "order": [(other - seat) % len(players) for other in view["order"]],
        "decision": decision.get("name"),
        "about": decision.get("about"),
        "ranges": decision.get("ranges", {}),
    }


def _events(seat: int, view: View, count: int) -> list[dict[str, Any]]:
    """The last moves and announcements, the latest first."""
    return [
        {"by": (entry["seat"] - seat) % len(view["players"]), "chose": {entry["decision"]: entry.get("choice", "?")}}
        if "decision" in entry
        else {"told": entry["text"]}
        for entry in view["history"][: -count - 1 : -1]
    ]
