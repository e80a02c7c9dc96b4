"""Restricted play: what a player wins who must do without an option, or must take its first copies.

A `Screen` measures every option in the same games, by giving each player a few restrictions drawn by lot. `retest`
then measures one option by itself on fresh deals, after the bot has trained on under the restriction.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Final

import numpy as np

from playbench.balance.baseline import Baseline
from playbench.balance.cards.regression import Regression
from playbench.balance.catalogue import Option
from playbench.balance.stats import Estimate, Numbers
from playbench.balance.study import Sample
from playbench.bots.steering import LOTS, Steer
from playbench.loader.job import Job

WITHOUT: Final = -1
FREE: Final = 0
"""A restriction is one of these two, or else the number of copies that must be taken at the first chances."""
COPIES: Final = (1, 2, 3)

_SHARES: Final = {WITHOUT: 0.4, 1: 0.3, 2: 0.15, 3: 0.15}
_SHARES_IF_DEALT: Final = {WITHOUT: 0.5, 1: 0.5}
_RESTRICTIONS_A_PLAYER: Final = 1.5
_OPTIONS_PER_EXTRA_RESTRICTION: Final = 15
_MAX_SHARE_RESTRICTED: Final = 0.6
_FEW_OPTIONS: Final = 4
"""With so few, restrictions at every seat could leave a game with no way to end."""

_PART, _ENOUGH_GAMES = 0.22, 30_000
_MAX_CAUSES: Final = 12_000_000
"""The most numbers that the regression takes in."""
_SELDOM: Final = 0.2
"""An option is shunned if it is taken less often than this share of how often the others are."""
_SURELY_BETTER: Final = 2.5
"""The standard errors by which more copies must beat the plainest way to have an option."""

# The bot's own luck in training is allowed for as a standard error.
_LUCK_IN_WORTH: Final = 0.1
_LUCK_IN_RECOVERY: Final = 0.25
"""Of what adapting has won back, since longer training would win back more."""
_LUCK_UNADAPTED: Final = 0.25


def steers_for(option: Option, restriction: int, entrant: int = 0, lots: tuple[int, int] = (0, LOTS)) -> list[Steer]:
    """Return the steers that put a bot under a restriction, in the games that draw one of some lots."""
    if restriction == WITHOUT:
        return [Steer(entrant, at, option.name, False, 0, *lots) for at in (option.decision, *option.other_decisions)]
    return [Steer(entrant, option.decision, option.name, True, restriction, *(lots if restriction else (0, 0)))]


def restricted_job(job: Job, restrictions: Mapping[Option, int]) -> Job:
    """Return the job in which the first bot, at each seat in turn, is under some restrictions."""
    steers = [steer for option, restriction in restrictions.items() for steer in steers_for(option, restriction)]
    return replace(job, rotate=True, steers=tuple(steers))


class SteeredGames:
    """The results of games with steered bots, and what those did, in arrays by game, seat and option."""

    def __init__(self, sample: Sample, results: Numbers, options: Sequence[Option]) -> None:
        self.sample = sample
        self.results = results
        """By game and seat."""
        counts = np.full((sample.games, sample.job.players, len(options)), -1, np.int32)
        for game, note in sample.results.notes.items():
            for seat in (seat for seat, own in enumerate(note) if own):
                counts[game, seat] = note[seat]
        is_steered, counts = counts >= 0, np.maximum(counts, 0)
        self.lots, self.offers, self.picks = counts % LOTS, counts // LOTS % LOTS, counts // LOTS**2
        self.met = is_steered & ((self.offers > 0) | [option.is_dealt for option in options])
        """Whether the option came up. Until it does, its restriction changes nothing, so this picks none unfairly."""

    def mean(self, among: Any) -> "GroupMean":
        return GroupMean.of(self.results, among)


@dataclass(frozen=True)
class GroupMean:
    """The mean result of some of the players in some games."""

    by_game: Numbers
    """What each game makes of the mean. Their own mean is the group's, and their spread gives its error."""
    players: int
    failed: float = 0.0
    """The share of the group whose games failed."""

    @classmethod
    def of(cls, results: Numbers, among: Any) -> "GroupMean":
        """Take the mean of the `results` where `among` holds. Both are by game and seat."""
        everyone, among = int(among.sum()), among & ~np.isnan(results)
        if not (players := int(among.sum())):
            return cls(np.zeros(len(results)), 0)
        mean = results[among].mean()
        by_game = mean + np.where(among, results - mean, 0).sum(axis=1) * len(results) / players
        return cls(by_game, players, 1 - players / everyone)

    @property
    def value(self) -> float:
        return float(self.by_game.mean())

    def less(self, other: "GroupMean", step: float) -> Estimate:
        """Return the difference from another group in the same games, or on the same deals."""
        if (players := min(self.players, other.players)) < 2:
            return Estimate(0.0, math.inf, players)
        gap = Estimate.of(self.by_game - other.by_game, step=step * len(self.by_game) / players)
        doubt = step * (self.failed + other.failed)
        return replace(gap, games=min(players, gap.games), fall=doubt, rise=doubt)


@dataclass(frozen=True)
class Worth:
    """What an option does for the players who are offered it."""

    option: Option
    worth: Estimate
    """The result of having it in the `best` way, less that of doing without."""
    best: int
    """`FREE` unless the bot shuns it, or some number of copies does surely better."""
    copies: dict[int, Estimate]
    """The result with each number of copies, less that without."""
    first_copy: Estimate
    """The result of having to take one, less that of doing as the bot likes."""
    ban: Estimate
    """The result without it, less that of doing as the bot likes."""
    overlooked: Estimate
    """The most that any of the restrictions gains on the bot's own play."""
    uptake: float
    """The share of the offers that the bot takes."""
    usual_uptake: float
    """The mean of that among the decision's other options."""
    per_game: float
    takers: Estimate
    """The wins of those who took it of their own accord."""
    lift: float
    """How far that is above the average player's."""
    is_retested: bool = False
    is_adapted: bool = False
    recovered: float = 0.0
    """How much of the loss from a ban the bot won back by training for it."""

    @property
    def is_shunned(self) -> bool:
        return _is_shunned(self.option, self.uptake, self.usual_uptake)


def _is_shunned(option: Option, uptake: float, usual: float) -> bool:
    return not option.is_dealt and uptake <= _SELDOM * usual


class Screen:
    """Games in which each player is under a few restrictions, drawn by lot."""

    def __init__(self, baseline: Baseline) -> None:
        self.baseline = baseline
        self.options = options = baseline.catalogue.options
        reach = sum(1.0 if one.is_dealt else baseline.catalogue.reach(one) for one in options)
        share = min(_MAX_SHARE_RESTRICTED, _RESTRICTIONS_A_PLAYER / reach + 1 / _OPTIONS_PER_EXTRA_RESTRICTION)
        self._lots = {one: _share_out(share, _SHARES_IF_DEALT if one.is_dealt else _SHARES) for one in options}
        study, job = baseline.study, baseline.base_job
        steers = [
            steer
            for entrant in range(job.players if len(options) > _FEW_OPTIONS else 1)
            for option in options
            for restriction, lots in self._lots[option].items()
            for steer in steers_for(option, restriction, entrant, lots)
        ]
        self._columns = {key: at for at, key in enumerate((one, way) for one in options for way in self._lots[one])}
        games = study.budget.size_or_skip(_PART, study.cost(job), _ENOUGH_GAMES)
        games = min(games, _MAX_CAUSES // (job.players * len(self._columns)))
        [sample] = baseline.play_steered([replace(job, rotate=True, steers=tuple(steers))], games, notes="steers")
        self.games = SteeredGames(sample, baseline.measure.of(sample), options)
        usual = baseline.measure.mean(baseline.measure.of(baseline.pilot).ravel()).value
        causes = np.stack([self._cause(*key) for key in self._columns], axis=2)
        self._fit = Regression(causes, self.games.results, usual, baseline.measure.name == "win")
        uptakes = {one: self._uptake(one) for one in options}
        self.worths = {one: self._worth(one, uptakes) for one in options}

    def under(self, option: Option, restriction: int) -> Any:
        """Return, by game and seat, whether a player met an option under a restriction."""
        at, ranges = self.options.index(option), self._lots[option]
        first, end = (max(end for _, end in ranges.values()), LOTS) if restriction == FREE else ranges[restriction]
        lots = self.games.lots[:, :, at]
        return self.games.met[:, :, at] & (first <= lots) & (lots < end)

    def allotted(self, option: Option) -> Numbers:
        """Return, by game and seat, how the lots moved a player's chance of taking an option, from -1 to 1."""
        free = self.under(option, FREE)
        usual = np.sum(self.games.picks[free, self.options.index(option)] > 0) / max(free.sum(), 1)
        forced = sum(self.under(option, copies) for copies in COPIES if copies in self._lots[option])
        moved: Numbers = (1 - usual) * forced - usual * self.under(option, WITHOUT)
        return moved

    def _cause(self, option: Option, restriction: int) -> Any:
        """Return whether each player met an option under a restriction, less the chance of that if they met it.

        That takes out whatever goes with being offered it, such as being rich.
        """
        first, end = self._lots[option][restriction]
        return self.under(option, restriction) - (end - first) / LOTS * self.games.met[:, :, self.options.index(option)]

    def _gain(self, option: Option, one: int, other: int) -> Estimate:
        """Return the result under one restriction, less that under another."""
        groups = [self.games.mean(self.under(option, restriction)) for restriction in (one, other)]
        columns = self._columns.get((option, one)), self._columns.get((option, other))
        gain = self._fit.difference(*columns, min(group.players for group in groups))
        doubt = self.baseline.measure.step * sum(group.failed for group in groups)
        return replace(gain, fall=doubt, rise=doubt)

    def _uptake(self, option: Option) -> float:
        if option.is_dealt:
            return 1.0
        at, free = self.options.index(option), self.under(option, FREE)
        uptake = float(self.games.picks[free, at].sum() / max(self.games.offers[free, at].sum(), 1))
        # A ban on another option may drive a player to this one, so the unsteered games count if there are enough.
        habit = self.baseline.catalogue.habit(option)
        return min(uptake, habit[0]) if habit else uptake

    def _worth(self, option: Option, uptakes: Mapping[Option, float]) -> Worth:
        games, free, ways = self.games, self.under(option, FREE), list(self._lots[option])
        gains = {way: self._gain(option, way, FREE) for way in ways}
        others = [uptake for one, uptake in uptakes.items() if one.decision == option.decision and one != option]
        usual = float(np.mean(others or [0]))
        best = plainest = 1 if _is_shunned(option, uptakes[option], usual) or option.is_dealt else FREE
        for copies in (way for way in ways if way not in (WITHOUT, plainest)):
            gain = self._gain(option, copies, plainest)
            if gain.value > _SURELY_BETTER * gain.error and self._gain(option, copies, best).value > 0:
                best = copies
        worth = self._gain(option, best, WITHOUT)
        picks, wins = games.picks[:, :, self.options.index(option)], games.sample.wins
        takers, habit = Estimate.share(wins[free & (picks > 0)]), self.baseline.catalogue.habit(option)
        return Worth(
            option,
            worth,
            best,
            {way: self._gain(option, way, WITHOUT) for way in ways if way != WITHOUT},
            worth if option.is_dealt else gains[1],
            gains[WITHOUT],
            Estimate(0.0, 0.0, 0) if option.is_dealt else max(gains.values(), key=lambda gain: gain.low),
            uptakes[option],
            usual,
            habit[1] if habit else float(picks[free].sum() / max(free.sum(), 1)),
            takers,
            takers.value - float(np.nanmean(wins)) if takers.games else 0.0,
        )


def _share_out(share: float, parts: Mapping[int, float]) -> dict[int, tuple[int, int]]:
    """Return the range of lots for each restriction, which together hold a `share` of all."""
    ends = np.ceil(np.cumsum(list(parts.values())) * share * LOTS).astype(int).tolist()
    return dict(zip(parts, zip([0, *ends], ends, strict=False), strict=True))


def play_restricted(baseline: Baseline, jobs: Iterable[Job], option: Option, games: int) -> list[SteeredGames]:
    """Play jobs in which one bot is steered about one option, on fresh deals."""
    fresh = [baseline.study.with_fresh_seed(job) for job in jobs]
    samples = baseline.play_steered(fresh, games, notes="steers", is_trial=True)
    return [SteeredGames(sample, baseline.measure.of(sample), [option]) for sample in samples]


def retest(baseline: Baseline, screened: Worth, games: int, training: int) -> tuple[Worth, Job]:
    """Measure an option by itself. Return its worth, and the job in which a player does without it.

    The bot first trains on, in so many games, under the restriction that is new to it.
    """
    option, best = screened.option, screened.best
    having, lacking = (restricted_job(baseline.base_job, {option: way}) for way in (best, WITHOUT))
    jobs = [having, lacking]
    if is_adapted := baseline.can_adapt and not option.is_dealt:
        jobs.append(baseline.study.adapted(having if screened.is_shunned else lacking, training))
    means = [one.mean(one.met[:, :, 0]) for one in play_restricted(baseline, jobs, option, games)]
    novel = 0 if screened.is_shunned else 1
    recovered = means[-1].value - means[novel].value if is_adapted else 0.0
    if recovered > 0:  # a player need not keep a way of playing that training has made worse
        means[novel], jobs[novel] = means[-1], jobs[-1]
    worth = means[0].less(means[1], baseline.measure.step)
    worth = _with_luck(
        worth, math.hypot(_LUCK_IN_WORTH * worth.value, _LUCK_IN_RECOVERY * max(recovered, 0)) * is_adapted
    )
    first_copy = worth if best == 1 and (screened.is_shunned or option.is_dealt) else screened.first_copy
    recovered = max(recovered, 0) * (not screened.is_shunned)
    return replace(
        screened, worth=worth, first_copy=first_copy, is_retested=True, is_adapted=is_adapted, recovered=recovered
    ), jobs[1]


def unconfirmed(screened: Worth) -> Worth:
    """Return a worth that was not retested, with an interval that allows for what training might have changed."""
    worth, first_copy = (_with_luck(one, _LUCK_UNADAPTED * one.value) for one in (screened.worth, screened.first_copy))
    return replace(screened, worth=worth, first_copy=first_copy)


def worth_in(baseline: Baseline, job: Job, like: Worth, games: int) -> Worth:
    """Return the worth of a card in another version of the game, for the bots of its job."""
    option, step = like.option, baseline.measure.step
    ways = [WITHOUT, 1] if option.is_dealt else [WITHOUT, 1, FREE, *{like.best} - {FREE, 1}]
    played = play_restricted(baseline, [restricted_job(job, {option: way}) for way in ways], option, games)
    means = {way: one.mean(one.met[:, :, 0]) for way, one in zip(ways, played, strict=True)}
    uptake = 1.0 if option.is_dealt else float(played[2].picks.sum() / max(played[2].offers.sum(), 1))
    is_shunned = _is_shunned(option, uptake, like.usual_uptake)
    best = max((way for way in ways[1:] if way != FREE or not is_shunned), key=lambda way: means[way].value)
    worth = means[best].less(means[WITHOUT], step)
    first_copy = worth if option.is_dealt else means[1].less(means[FREE], step)
    return replace(like, worth=worth, best=best, first_copy=first_copy, uptake=uptake)


def _with_luck(estimate: Estimate, luck: float) -> Estimate:
    return replace(estimate, error=math.hypot(estimate.error, luck))
