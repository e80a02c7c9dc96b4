"""The policy that a search starts from, and that plays its imagined games on."""

from typing import Any, Final

from playbench.bots.scripted import ScriptedBot
from playbench.bots.search.observations import stable_key
from playbench.bots.selfplay.bot import SelfPlayBot
from playbench.core.chance import Chance, Word
from playbench.core.decisions import validate_point
from playbench.core.player import Player

_MAX_MOVE_STATS: Final = 50_000
_SMALL_NUMBERS: Final = 16
_DRAWS: Final = 24
"""How often a strategy that uses its chance is asked, to find out how it mixes its moves."""


class Policy:
    """Decides by a learned network if there is one, else by a strategy, and else by MAST or at random."""

    def __init__(self, network: SelfPlayBot | None, strategy: ScriptedBot | None, mast: "Mast | None") -> None:
        self.network = network
        self.mast = mast
        self.is_given = network is not None or strategy is not None
        self._strategy = strategy
        self._chance = Chance(0)

    def begin(self, key: Word) -> None:
        """Get ready for another imagined game."""
        if self._strategy is not None:
            self._strategy.begin(key)
        if self.mast is not None:
            self.mast.begin()
        self.restart_luck(key)

    def restart_luck(self, key: Word) -> None:
        self._chance._restart(key)
        if self.network is not None:
            self.network.chance._restart(self._chance._word())
        if self._strategy is not None:
            self._strategy.chance._restart(self._chance._word())

    def knows(self, name: str) -> bool:
        """Return whether the network or the strategy answers a choice among options."""
        return self.network is not None or self.knows_point(name)

    def knows_point(self, name: str) -> bool:
        return self._strategy is not None and self._strategy.has_answer_to(name)

    def pick(self, player: Player, name: str, options: list[Any], about: object) -> int:
        if self.network is not None:
            return self.network.choose(player, name, options, about)
        if self._strategy is not None and self._strategy.has_answer_to(name):
            return self._strategy.choose(player, name, options, about)
        return self.quick_pick(player, name, options)

    def quick_pick(self, player: Player, name: str, options: list[Any]) -> int:
        if self.mast is not None:
            return self.mast.pick(player.seat, name, options, self._chance)
        return self._chance._below(len(options))

    def point(self, player: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        if self._strategy is not None and self._strategy.has_answer_to(name):
            return validate_point(name, ranges, self._strategy.choose_within(player, name, ranges, about))
        return {axis: self._chance.uniform(low, high) for axis, (low, high) in ranges.items()}

    def weigh(self, player: Player, name: str, options: list[Any], about: object) -> tuple[int, list[float]]:
        """Return a pick, and the probability that the policy gives each option, in a decision that it `knows`."""
        if self.network is not None:
            return self.network.choose(player, name, options, about), self.network.probabilities(len(options))
        assert self._strategy is not None
        chance = self._strategy.chance
        before = chance._state
        picks = [self._strategy.choose(player, name, options, about)]
        if chance._state != before:
            picks += [self._strategy.choose(player, name, options, about) for _ in range(_DRAWS - 1)]
        return picks[0], [picks.count(option) / len(picks) for option in range(len(options))]

    def probability(self, player: Player, name: str, options: list[Any], about: object, pick: int) -> float:
        """Return the probability of a pick or one equal to it, if the policy `knows`. A strategy is asked only once."""
        own = self.pick(player, name, options, about)
        if self.network is None:
            return float(options[own] == options[pick])
        shares = self.network.probabilities(len(options))
        return sum([share for at, share in enumerate(shares) if options[at] == options[pick]])


class _MoveStats:
    def __init__(self, seat: int) -> None:
        self.seat = seat
        self.uses = 2.0  # as if it had won one game and lost one
        self.total = 1.0


class _DecisionStats:
    """The statistics of one seat's options in one decision."""

    def __init__(self, seat: int, name: str) -> None:
        self.name = name
        self._seat = seat
        self._by_key: dict[object, _MoveStats] = {}
        self._by_number = [_MoveStats(seat) for _ in range(_SMALL_NUMBERS)]  # spares the commonest options a hash

    def stats_of(self, option: object) -> _MoveStats:
        if isinstance(option, int) and 0 <= option < _SMALL_NUMBERS:
            return self._by_number[option]
        key = stable_key(option)
        stats = self._by_key.get(key)
        if stats is None:
            stats = _MoveStats(self._seat)
            if len(self._by_key) < _MAX_MOVE_STATS:
                self._by_key[key] = stats
        return stats


class Mast:
    """The move-average sampling technique (MAST): prefer the options that have tended to win, wherever they came up."""

    def __init__(self, players: int) -> None:
        self._by_decision: dict[tuple[int, str], _DecisionStats] = {}
        self._latest = [_DecisionStats(seat, "") for seat in range(players)]
        self._used: list[_MoveStats] = []
        self._count = 0
        """How many of `_used` are of the present game. The list is reused, as clearing it costs time."""

    def begin(self) -> None:
        self._count = 0

    def pick(self, seat: int, name: str, options: list[Any], chance: Chance) -> int:
        """Return the better of two random options. That leans toward good ones, and still tries nearly all."""
        known = self._latest[seat]
        if known.name != name:
            known = self._by_decision.get((seat, name)) or _DecisionStats(seat, name)
            self._latest[seat] = self._by_decision[seat, name] = known
        first, second = chance._below(len(options)), chance._below(len(options))
        stats, rival = known.stats_of(options[first]), known.stats_of(options[second])
        if rival.total * stats.uses > stats.total * rival.uses:
            first, stats = second, rival
        if self._count == len(self._used):
            self._used.append(stats)
        else:
            self._used[self._count] = stats
        self._count += 1
        return first

    def learn(self, rewards: list[float]) -> None:
        """Credit the options picked in the present game."""
        for position in range(self._count):
            stats = self._used[position]
            stats.uses += 1.0
            stats.total += rewards[stats.seat]
