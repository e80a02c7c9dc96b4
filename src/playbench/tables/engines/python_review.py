"""Judging one move of a finished game by search, from only what its player could see."""

import math
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, Final

from playbench.bots.search.policy import Policy
from playbench.bots.search.rollout import Rollout
from playbench.core.errors import StopRollout
from playbench.core.game import shares_of
from playbench.core.internals import factory_of, game_of, seated
from playbench.core.match import MatchState
from playbench.core.player import Player
from playbench.tables.engines.python_bots import WantedBot
from playbench.tables.engines.python_coach import searched_options
from playbench.tables.engines.python_probe import Probe, look_ahead

_CLEAR: Final = 2.5
"""Standard errors."""
_MIN_LOSS: Final = 0.02
"""Of the chance of winning."""
_MIN_DEALS, _MAX_DEALS, _HORIZON = 12, 300, 1000
_SECONDS_FOR_RIVALS, _SECONDS_FOR_A_LOSS = 0.1, 0.5


def judge_move(match: MatchState, seat: int, pick: int, judge: WantedBot, policy: Policy) -> dict[str, Any] | None:
    """Return the fields of a `Judgement` of a pick in a seat's open decision; None if search cannot tell."""
    decision = match.decision_of(seat)
    if all(option == decision.options[0] for option in decision.options):
        return None
    if not (tried := _search(match, seat, judge)) or (best := tried[0])["result"] is None:
        return None
    is_score = "score" in best
    value = best["result"] if is_score else min(1.0, max(0.0, best["result"]))
    least_loss = 0 if is_score else _MIN_LOSS
    played = next((one for one in tried if decision.options[one["pick"]] == decision.options[pick]), None)

    def weigh(me: Player) -> tuple[list[float], float]:
        forecaster, loss = _Forecaster(me, policy), 0.0
        if played and played["loss"] > least_loss:
            if forecaster.has_luck:  # search drops an option after a few games, too few to blame anyone by
                loss = forecaster.clear_loss(best["pick"], pick)
            elif played["errors_behind"] > _CLEAR:
                loss = played["loss"]
        return _values(me, value, partial(forecaster.means, pick)), loss

    values, loss = look_ahead(match, seat, weigh)
    if best["proven"] is not None and played is not best and not is_score:  # a proof ends the search early
        loss = max(loss, value - _proven_share(match, seat, pick, judge, otherwise=value))
    is_mistake = loss > least_loss
    return {
        "round": match.game.round,
        "decision": decision.name,
        "is_score": is_score,
        "values": values,
        "played": decision.labels[pick],
        "better": decision.labels[best["pick"]] if is_mistake else None,
        "cost": (loss if is_score else min(loss, value)) if is_mistake else 0.0,
    }


def _search(match: MatchState, seat: int, judge: WantedBot) -> list[dict[str, Any]]:
    (copy := match.copy({})).consult(seat, judge)
    return searched_options(copy.advisers[seat, judge])


def _proven_share(match: MatchState, seat: int, pick: int, judge: WantedBot, otherwise: float) -> float:
    """Return a seat's share of the win after a pick, if it has one rival and that can be proven."""
    if match.factory.players != 2 or not look_ahead(match, seat, lambda me: Probe(me).try_line([pick]).is_certain):
        return otherwise
    (later := match.copy({})).feed(seat, pick)
    if later.is_over:
        return shares_of(later.game)[seat]
    mover = later.open_decisions()[0].seat
    proven: float | None = next((one["proven"] for one in _search(later, mover, judge)), None)
    return otherwise if proven is None else proven if mover == seat or later.game.is_won() is not None else 1 - proven


def _values(me: Player, own: float, forecast: Callable[[], list[float]]) -> list[float]:
    """Return each seat's chance of winning, or its score if that counts, as `me` would judge it given its `own`."""
    game = game_of(me)
    sides = [("seat", one.seat) if one.team is None else ("team", one.team) for one in seated(game)]
    rivals = set(sides) - {sides[me.seat]}
    if not rivals or game.is_won() is not None:
        return [own] * len(sides)
    if factory_of(game).plays_for_score:
        values = forecast()
    else:
        weights = [0.01 + mean for mean in forecast()] if len(rivals) > 1 else [1.0] * len(sides)
        total = sum(weights[sides.index(side)] for side in rivals)
        values = [(1 - own) * weights[sides.index(side)] / total for side in sides]
    return [value if side in rivals else own for side, value in zip(sides, values, strict=True)]


class _Forecaster(Rollout):
    """Makes a pick, and plays on by the policy: to the end, or until a network has a forecast for every seat."""

    def __init__(self, me: Player, policy: Policy) -> None:
        super().__init__(me, 0, policy, _HORIZON)
        self._players = factory_of(game_of(me)).players
        self._forecasts: dict[int, float] = {}
        self._pick = 0
        outlook = self.look_around(0)
        self.has_luck, self.shares_luck = outlook.has_luck, True
        self.stop_at_end_of_round(me, outlook)

    def means(self, pick: int) -> list[float]:
        """Return each seat's mean result after a pick."""
        rows = [self._results(pick, deal) for deal in _deals(_SECONDS_FOR_RIVALS)]
        return [statistics.fmean(column) for column in zip(*rows, strict=True)]

    def clear_loss(self, best: int, played: int) -> float:
        """Return how much worse one pick does than another on the same deals, or 0 if that may be luck."""
        gaps = [
            self._results(best, deal)[self.seat] - self._results(played, deal)[self.seat]
            for deal in _deals(_SECONDS_FOR_A_LOSS)
        ]
        error = math.sqrt(sum(gap * gap for gap in gaps)) / len(gaps)
        return loss if (loss := statistics.fmean(gaps)) > _CLEAR * error else 0.0

    def pick_option(self, player: Player, name: str, options: list[Any], about: object) -> int:
        if self.is_at_root and player.seat == self.seat:
            self.is_at_root = False
            return self._pick
        pick = self.policy.pick(player, name, options, about)
        if self.policy.network is not None and self.policy.network.has_forecast and not self.is_at_root:
            self._forecasts.setdefault(player.seat, self.forecast())
            if len(self._forecasts) == self._players:
                raise StopRollout
        return pick

    def _results(self, pick: int, deal: int) -> list[float]:
        self._pick, self._forecasts = pick, {}
        results = self.results_of(self.play_deal(deal))
        if len(self._forecasts) == self._players:
            return [self._forecasts[seat] for seat in range(self._players)]
        return results or [1 / self._players] * self._players


def _deals(seconds: float) -> Iterator[int]:
    """Yield the numbers of as many deals as there is time for."""
    began = time.thread_time()
    for deal in range(_MAX_DEALS):
        if deal >= _MIN_DEALS and time.thread_time() - began > seconds:
            return
        yield deal
