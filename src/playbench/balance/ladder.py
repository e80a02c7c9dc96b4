"""Bots of rising skill: random play, the game's own, and search with as many simulations as there is time for."""

from dataclasses import dataclass, replace

from playbench.balance.groundwork import Groundwork
from playbench.balance.inference import Estimate
from playbench.balance.sample import Sample
from playbench.balance.study import BRIEF_ROWS
from playbench.bots.registry import usual_bot
from playbench.bots.spec import BotPlan
from playbench.playtest.result import failures_of
from playbench.workers.state import Wants
from playbench.workers.tasks import Ledger, Order

SIMULATIONS = (10, 40, 160)

_QUICK_PART, _PLENTY_QUICK = 0.03, 10_000
_SEARCH_PART, _PLENTY_SEARCH = 0.3, 2000
_TRIES = 4
_FEWEST_SEARCHED = 50
_SECONDS_TO_COPY = 100e-6
_SHARE_IMAGINED = 1.0
"""What a simulation costs, in games: on average half of one is left, and it is played more slowly."""


@dataclass(frozen=True)
class Rung:
    bot: BotPlan
    sample: Sample
    simulations: int = 0

    @property
    def wins(self) -> Estimate:
        return Estimate.share(self.sample.wins_of(0))

    @property
    def score(self) -> Estimate:
        return Estimate.of(self.sample.scores[self.sample.seats_of(0)])

    def gain_over(self, other: "Rung") -> Estimate:
        """On the deals that both played."""
        games = min(self.sample.games, other.sample.games)
        return Estimate.gap(self.sample.wins_of(0)[:games] - other.sample.wins_of(0)[:games])


def climb(ground: Groundwork, bots: list[BotPlan]) -> list[Rung]:
    """Random play, then `bots`, then search. In a contest, each meets a table of the usual bot; else it fills one."""
    study, table = ground.study, ground.table
    quick = {bot.label: bot for bot in [table.plan("random"), *bots]}
    seats = 1 if ground.is_contest else table.players
    jobs = [replace(table, rotate=True, bots=[bot] * seats + table.bots[seats:]) for bot in quick.values()]
    games = study.budget.size_or_skip(_QUICK_PART, sum(map(study.price, jobs)), _PLENTY_QUICK)
    rungs = list(map(Rung, quick.values(), study.samples(jobs, games, ground.par)))
    sizes = _search_sizes(ground, seats, games)
    if sizes and not _can_search(ground):
        sizes = {}
    searchers = [table.plan(f"mcts:{simulations}") for simulations in sizes]
    ledgers = [
        Ledger(Order.of(jobs[0].with_bots([bot] * seats + table.bots[seats:]), range(size), BRIEF_ROWS))
        for bot, size in zip(searchers, sizes.values(), strict=True)
    ]
    samples = [Sample(ledger, ground.par) for ledger in study.fill(ledgers)]
    return [rung for rung in [*rungs, *map(Rung, searchers, samples, sizes)] if rung.sample.finished > 1]


def _can_search(ground: Groundwork) -> bool:
    """It cannot where it would know a secret, or where one does not say what else it might have been."""
    study, table = ground.study, ground.table
    if ground.search_fault:
        return False
    [ledger] = study.play([study.table_of(table.plan("mcts:2"))], range(_TRIES), Wants(), is_trial=True)
    if not ledger.tally.finished:
        first = failures_of(ledger.order.job, ledger.tally)[0]
        study.reporter.notify(f"No bot that looks ahead could be tried. {first.message}")
    return bool(ledger.tally.finished)


def _search_sizes(ground: Groundwork, seats: int, most: int) -> dict[int, int]:
    """The games for each number of simulations. Each gets twice the time of the one below, and so half the games."""
    study, table = ground.study, ground.table
    playout = study.price(study.table_of(table.plan(usual_bot(table.source.game_class))))
    simulation = seats * ground.decisions_each * (_SECONDS_TO_COPY + _SHARE_IMAGINED * playout)
    for steps in range(len(SIMULATIONS) * bool(simulation), 0, -1):
        parts = {count: _SEARCH_PART * 2**step / (2**steps - 1) for step, count in enumerate(SIMULATIONS[:steps])}
        prices = {count: count * simulation + study.price(table) for count in parts}
        if all(study.budget.affords(parts[count], prices[count]) >= _FEWEST_SEARCHED for count in parts):
            return {count: min(most, study.budget.size(parts[count], prices[count], _PLENTY_SEARCH)) for count in parts}
    return {}
