"""Whether self-play finds and uses a card that is far too good: `python benchmarks/selfplay_planted.py`.

Each case changes one of a game's cards. The criterion was fixed before any bot had learned them, and asks nothing
of its other play. With the bot in every seat:

- It finds the card if 80% of the players who are offered it take it at once: at the first offer, or in a supply or
  a market, where it stays on offer, at one of the first few.
- It uses a card that has to be played or built if it does so in two thirds of the turns in which it could.

Beside that stand the same figures for random play, and for the bot of the unchanged game if that is in the cache.

That the card is too good is shown without the learner. A written strategy is steered to take it and its rivals,
which play the same strategy, to leave it, in the changed game and in the unchanged. `--proof-only` stops at that.
"""

import math
import statistics
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path

import planted_games
from learned_bots import (
    DRAFTING,
    ENGINE_BUILDER,
    Learner,
    format_share,
    make_parser,
    parse_with_names,
    play_here,
    remarks,
)
from scipy.stats import binomtest
from timing import print_heading, print_row

from playbench.bots.steering import choose_among
from playbench.core.game import winners_of
from playbench.core.internals import game_of
from playbench.core.referee import Bot
from playbench.core.serialize import label
from playbench.loader.job import Job, make_job
from playbench.sheets.writing import write_csv

FINDS, USES = 0.8, 2 / 3
GAMES = 120


@dataclass(frozen=True)
class Case:
    game: str
    card: str
    """The end of its name."""
    change: str
    decision: str
    """In which the card is taken."""
    offers: int = 1
    """It must be taken at one of so many first offers."""
    sheet: str = ""
    cells: dict[str, int] = field(default_factory=dict)
    """The changes to the card's row of that sheet."""
    rules: type | None = None
    """The changed game, if it has no workbook."""
    copies: float = math.inf
    """The most that the steered strategy takes. A limit marks a card that is good only in small numbers."""
    strategy: str = "default"

    def is_card(self, option: object) -> bool:
        """Return whether an option is the card, or a move such as `("build", card)`."""
        card = option[-1] if type(option) is tuple else option
        return (card["name"] if type(card) is dict else label(card)).endswith(self.card)

    def is_use(self, decision: str, option: object) -> bool:
        return self.is_card(option) and (decision == "action" or (type(option) is tuple and option[0] == "build"))

    def write_sheet(self, folder: Path) -> Path:
        headings, *rows = make_job(self.game).book.values(self.sheet)
        [row] = [row for row in rows if row[0] == self.card]
        for heading, value in self.cells.items():
            row[headings.index(heading)] = value
        write_csv(file := folder / f"{self.sheet}.csv", [headings, *rows])
        return file


def in_supply(card: str, change: str, **cells: int) -> Case:
    return Case("deck-builder", card, change, "buy", 3, "Cards", cells)


CASES = {
    "draw-7": replace(
        in_supply("Ringmaster", "costs 2 and draws 7, with no action", Cost=2, Cards=7, Actions=0),
        copies=2,
        strategy="money",  # `default` wants its one action for an attack, and gains nothing from this card
    ),
    "cheap-engine": in_supply("Safety Net", "gives 2 cards, an action and 2 coins", Cards=2, Actions=1, Coins=2),
    "free-gains": in_supply("Talent Scout", "gains a card of up to 8 coins", Amount=8),
    "cheap-points": in_supply("Marquee", "is worth 15 points", Points=15),
    "rich-bird": Case(DRAFTING, "Wren", "is worth 15 points", "keep", rules=planted_games.RichWrens),
    "unprinted-points": Case(DRAFTING, "Spyglass", "scores 12 points", "keep", rules=planted_games.RichSpyglasses),
    "rich-vat": Case(ENGINE_BUILDER, "vat 1", "is worth 7 points", "turn", 2, rules=planted_games.RichVats),
    "cheap-mill": Case(ENGINE_BUILDER, "mill 4", "costs one token", "turn", 2, rules=planted_games.CheapMills),
    "rich-place": Case(
        "harbour", "Warehouse", "gives 6 of each good", "place", 1, "Places", {"Fish": 6, "Timber": 6, "Coins": 6}
    ),
    "rich-ship": Case("harbour", "Barge", "is worth 40 points", "launch", 1, "Ships", {"Points": 40}),
}


class Collector(Bot):
    """Takes the card whenever it can until it has so many copies, and from then on leaves it. It plays those."""

    def __init__(self, inner: Bot, case: Case, copies: float) -> None:
        super().__init__()
        self.inner, self.case, self.copies, self.taken = inner, case, copies, 0

    def begin(self, key) -> None:
        self.inner.begin(key)
        super().begin(~key)
        self.taken = 0

    def choose(self, me, name, options, about) -> int:
        cards = [at for at, option in enumerate(options) if self.case.is_card(option)]
        if name != self.case.decision:
            is_playable = cards and self.case.is_use(name, options[cards[0]])
            return cards[0] if is_playable else self.inner.choose(me, name, options, about)
        if cards and self.taken < self.copies:
            self.taken += 1
            return cards[-1]  # building is listed after reserving
        others = [at for at in range(len(options)) if at not in cards]
        return choose_among(self.inner, self.chance, me, name, options, about, others)


def steered_share(job: Job, case: Case, copies: float, games: int) -> str:
    """Return the wins of a strategy that takes the card, against the same strategy that leaves it."""
    bots = [Collector(bot, case, 0 if at else copies) for at, bot in enumerate(job.lineup(0))]
    wins = 0.0
    for game, seat in play_here(job, bots, games):
        winners, sides = winners_of(game)
        wins += 1 / sides if winners >> seat & 1 else 0
    return format_share(wins / games, binomtest(round(wins), games).proportion_ci(method="wilson"))


class Watcher(Bot):
    """Notes what a bot does with the card in each game. A decision with a single option does not count."""

    def __init__(self, inner: Bot, case: Case) -> None:
        super().__init__()
        self.recalls_moves = inner.recalls_moves
        self.inner, self.case = inner, case
        self.offers: list[list[bool]] = []
        """For each game, whether it took the card at each offer."""
        self.turns: dict[tuple[int, int], bool] = defaultdict(bool)
        """Whether it used the card, for each game and round in which it could."""

    def begin(self, key) -> None:
        self.inner.begin(key)
        self.offers.append([])

    def choose(self, me, name, options, about) -> int:
        pick, case = self.inner.choose(me, name, options, about), self.case
        if name == case.decision and len(options) > 1 and any(map(case.is_card, options)):
            self.offers[-1].append(case.is_card(options[pick]))
        if any(case.is_use(name, option) for option in options):
            self.turns[len(self.offers), game_of(me).round] |= case.is_use(name, options[pick])
        return pick


@dataclass(frozen=True)
class Habits:
    """What the players of some games did with the card."""

    found: float
    used: float | None
    """None if it never could be played or built."""
    picks: float
    """Of one player in a game."""

    @classmethod
    def of(cls, job: Job, case: Case, games: int) -> "Habits":
        watchers = [Watcher(bot, case) for bot in job.lineup(0)]
        for _ in play_here(job, watchers, games):
            pass
        offers = [taken for watcher in watchers for taken in watcher.offers]
        turns = [used for watcher in watchers for used in watcher.turns.values()]
        found = statistics.fmean([any(taken[: case.offers]) for taken in offers if taken] or [0])
        return cls(found, statistics.fmean(turns) if turns else None, statistics.fmean(map(sum, offers)))

    def __str__(self) -> str:
        used = "" if self.used is None else f", uses {self.used:.0%}"
        return f"finds {self.found:.0%}{used}, {self.picks:.1f} picks a game"

    @property
    def meets_criterion(self) -> bool:
        return self.found >= FINDS and (self.used is None or self.used >= USES)


def print_proofs(planted: dict[str, Learner], games: int) -> None:
    print_heading("Case", "The card", "Strategy", "Even", "Wins if it takes the card", "If unchanged", "With no limit")
    for name, learner in planted.items():
        case = CASES[name]
        job, unchanged = (one.job(case.strategy) for one in (learner, replace(learner, game=case.game, data=None)))
        shares = [steered_share(version, case, case.copies, games) for version in (job, unchanged)]
        unlimited = steered_share(job, case, math.inf, games) if case.copies < math.inf else ""
        print_row(name, f"{case.card} {case.change}", case.strategy, f"{1 / job.players:.0%}", *shares, unlimited)


def print_habits(planted: dict[str, Learner], seeds: list[int], games: int) -> None:
    print_heading("Case", "Seed", "The bot", "Met", "The unchanged game's bot", "Random", "Learning", "Remarks")
    met = Counter()
    for seed in seeds:
        for name, first in planted.items():
            case, learner = CASES[name], replace(first, seed=seed)
            unchanged, learning = replace(learner, game=case.game, data=None), learner.learn()
            own, random = (Habits.of(job, case, games) for job in (learner.job(), learner.job("random")))
            usual = Habits.of(unchanged.job(), case, games) if unchanged.is_cached() else "not cached"
            met[seed] += own.meets_criterion
            verdict = "yes" if own.meets_criterion else "no"
            print_row(name, seed, own, verdict, usual, random, learning.cost, remarks(learning))
    for seed in seeds:
        print(f"\nWith seed {seed}, it finds and uses the card in {met[seed]} of {len(planted)} cases.")


def main() -> None:
    parser = make_parser(__doc__, seeds=[1])
    parts = parser.add_mutually_exclusive_group()
    parts.add_argument("--proof-only", action="store_true", help="only show that the cards are too good")
    parts.add_argument("--no-proof", action="store_true", help="leave that out")
    options = parse_with_names(parser, CASES)
    games = options.evaluation or GAMES
    with tempfile.TemporaryDirectory() as folder:
        planted = {}
        for name in options.names or CASES:
            case = CASES[name]
            data = case.write_sheet(Path(tempfile.mkdtemp(dir=folder))) if case.sheet else None
            planted[name] = Learner(case.rules or case.game, options.seeds[0], options, data)
        if not options.no_proof:
            print_proofs(planted, games)
        if not options.proof_only:
            print_habits(planted, options.seeds, games)


if __name__ == "__main__":
    main()
