"""How well self-play learns to play, beside written strategies: `python benchmarks/selfplay_strength.py`.

It plays each of a game's strategies, and its worst result counts. All the games are done for one seed before the
next, and the medians come last.
"""

import statistics
from collections import defaultdict
from typing import NamedTuple

from kuhn_best_response import check_known_losses, loss_to_best_response, network_odds, policy_of
from learned_bots import (
    DRAFTING,
    ENGINE_BUILDER,
    Learner,
    format_share,
    make_parser,
    parse_with_names,
    remarks,
)
from timing import percent, print_heading, print_row, rounded

from playbench.loader.job import usable_strategies


class Contest(NamedTuple):
    game: str
    games: int
    """Against each rival."""
    rivals: tuple[str, ...] = ()
    """By default, all the game's strategies."""


CONTESTS = {
    "deck-builder": Contest("deck-builder", 8000),
    "hearts": Contest("hearts", 20_000),
    "no-thanks": Contest("no-thanks", 30_000),
    "harbour": Contest("harbour", 20_000),
    "drafting": Contest(DRAFTING, 6000),
    "engine-builder": Contest(ENGINE_BUILDER, 4500),
    "stowaway": Contest("stowaway", 20_000),
    "pig": Contest("pig", 50_000, ("hold:20",)),
    "connect-four": Contest("connect-four", 1000, ("mcts:100:playout=random",)),
}
FLOODWATCH, FLOODWATCH_GAMES = "floodwatch", 10_000
KUHN_POKER = "kuhn-poker"
NAMES = [*CONTESTS, FLOODWATCH, KUHN_POKER]


class Figure(NamedTuple):
    value: float
    rival: str
    even: str


def play_contest(name: str, learner: Learner) -> Figure:
    contest, learning, figures = CONTESTS[name], learner.learn(), []
    for rival in contest.rivals or [spec.label for spec in usable_strategies(learner.job().source.game_class)]:
        result = learner.against(rival, contest.games)
        own, cost = result.bots[0], "" if figures else learning.cost
        share = format_share(own.win_share, own.interval)
        print_row(name, learner.seed, rival, f"{result.games:,}", share, cost, remarks(learning, result))
        figures.append(Figure(own.win_share, f"`{rival}`", percent(1 / len(result.seats))))
    return min(figures)


def play_floodwatch(learner: Learner) -> Figure:
    learning = learner.learn()
    results = [learner.run([bot], FLOODWATCH_GAMES) for bot in (learner.name, "default")]
    own, written = (result.bots[0] for result in results)
    beside = f"beside default's {format_share(written.win_share, written.interval)}"
    share, notes = format_share(own.win_share, own.interval), remarks(learning, *results)
    print_row(FLOODWATCH, learner.seed, beside, f"{results[0].games:,}", share, learning.cost, notes)
    return Figure(own.win_share, "The rules", f"`default` wins {percent(written.win_share)}")


def play_kuhn_poker(learner: Learner) -> Figure:
    check_known_losses()
    learning, rival = learner.learn(), "a best response"
    loss = loss_to_best_response(policy_of(learner.job(), network_odds))
    print_row(KUHN_POKER, learner.seed, rival, "exact", f"loses {loss:.4f} a hand", learning.cost, remarks(learning))
    return Figure(loss, "A best response, in chips lost a hand", "0")


def print_medians(figures: dict[str, list[Figure]]) -> None:
    print_heading("Game", "Against", "Wins", "Range over the seeds", "Even")
    for name, by_seed in figures.items():
        values, rivals, evens = zip(*by_seed, strict=True)
        show = rounded if name == KUHN_POKER else percent
        spread = f"{show(min(values))} to {show(max(values))}"
        print_row(name, ", ".join(dict.fromkeys(rivals)), show(statistics.median(values)), spread, evens[0])


def main() -> None:
    options = parse_with_names(make_parser(__doc__, seeds=[1, 2, 3]), NAMES)
    figures = defaultdict(list)
    print_heading("Game", "Seed", "Against", "Games", "Wins (95% interval)", "Learning", "Remarks")
    try:
        for seed in options.seeds:
            for name in options.names or NAMES:
                if name in CONTESTS:
                    figure = play_contest(name, Learner(CONTESTS[name].game, seed, options))
                else:
                    figure = (play_floodwatch if name == FLOODWATCH else play_kuhn_poker)(Learner(name, seed, options))
                figures[name].append(figure)
    finally:
        print_medians(figures)


if __name__ == "__main__":
    main()
