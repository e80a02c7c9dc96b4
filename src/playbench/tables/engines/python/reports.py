"""A live match as the `Outcome` that its table stores, with what each seat now sees."""

import math
import zlib
from typing import Any

from pydantic_core import to_json

from playbench.core.decisions import Announcement, Event
from playbench.core.factory import Rules
from playbench.core.game import Game, lead
from playbench.core.internals import seated
from playbench.core.serialize import SPECTATOR
from playbench.core.view import draw_for_all, positions
from playbench.tables.engines.python.live import LiveMatch
from playbench.workers.loop import Outcomes
from playbench.workers.tally import tabulate


def report(match: LiveMatch) -> tuple[dict[str, Any], bytes]:
    """The state is lines of JSON, compressed: a spectator's view, and then for each seat how its own differs."""
    rules, game = match.rules, match.game
    ending = _ending(match) if match.is_over else {"move": match.move}
    frames = _frames(rules, game)
    decisions = {decision.seat: decision for decision in match.open_decisions()}
    for seat, decision in decisions.items():
        unused = ("seat", "options", "labels") if decision.ranges else ("seat", "ranges")
        frames[1 + seat]["decision"] = {name: value for name, value in vars(decision).items() if name not in unused}
    if match.step == 0:
        frames[0]["boards"] = rules.boards()  # they never change, so they are kept once
    lines = [to_json(frame, inf_nan_mode="null") for frame in frames]
    fingerprint = zlib.crc32(b"".join([to_json([frames[0] | {"round": 0}, match.move]), *lines[1:]]))
    return {
        "mark": match.mark,
        "waiting": list(decisions),
        "is_over": match.is_over,
        "round": game.round,
        "scores": [float(player.score) for player in seated(game)],
        "log": [_entry(event) for event in match.news],
        "position": f"{fingerprint:x}",
    } | ending, zlib.compress(b"\n".join(lines), 1)


def _frames(rules: Rules, game: Game[Any]) -> list[dict[str, Any]]:
    public, *seen = positions(rules, game, [SPECTATOR, *range(rules.players)])
    public = draw_for_all(game, public, seen)
    return [public, *({name: value for name, value in own.items() if value != public[name]} for own in seen)]


def _entry(event: Event) -> dict[str, Any]:
    to = event.to if isinstance(event, Announcement) else event.decision.seat if event.decision.secret else None
    return {"publicly": event.seen_from(SPECTATOR)} | (
        {} if to is None else {"to": to, "privately": event.seen_from(to)}
    )


def _ending(match: LiveMatch) -> dict[str, Any]:
    """The last move carries the figures that a playtest would take of the game, for exports."""
    game, outcomes = match.game, Outcomes()
    outcomes.add(0, game)
    rows, winners = tabulate(outcomes, match.rules), match.winners
    figures = {
        "winners": rows.winners[0],
        "sides": rows.sides[0],
        "stats": [[name, seat, column[0]] for (name, seat), column in rows.columns.items()],
    }
    return {
        "move": (match.move or {}) | {"figures": figures},
        "winners": winners,
        "ranks": _ranks(game, winners),
        "ending": outcomes.endings[0],
    }


def _ranks(game: Game[Any], winners: list[int]) -> list[int]:
    """The winners share first place. The rest follow by their side's score, unless all have lost together."""
    players, is_joint = seated(game), game.is_won() is not None
    merits = [
        math.inf if seat in winners else 0 if is_joint else lead(players, seat, game.lowest_wins)
        for seat in range(len(players))
    ]
    return [1 + sum(other > own for other in merits) for own in merits]
