"""How well search plays, against its own policy and against written strategies: `python benchmarks/strength.py`.

The bot takes each seat in turn, with its rival in all the others. `search_peers.py` sets it against OpenSpiel.
"""

import argparse
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from kuhn_best_response import Interviewer, loss_to_best_response
from learned_bots import DRAFTING, ENGINE_BUILDER, FULL_GAMES, format_share, parse_with_names, play_here
from timed_bots import TimedBot
from timing import print_heading, print_row, rounded

import playbench
from playbench import games as bundled
from playbench.games.tic_tac_toe import LINES, SQUARES
from playbench.loader.job import make_job


class Trial(NamedTuple):
    """A game, its best written strategy, and how many games each of its matches has."""

    game: str
    best_written: str
    against_default: int
    against_learned: int
    of_hard: int


TRIALS = {
    "pig": Trial("pig", "hold:20", 2000, 200, 300),
    "no-thanks": Trial("no-thanks", "threshold", 200, 40, 100),
    "hearts": Trial("hearts", "default", 800, 120, 60),
    "deck-builder": Trial("deck-builder", "default", 300, 40, 24),
    "stowaway": Trial("stowaway", "default", 400, 200, 200),
    "harbour": Trial("harbour", "default", 200, 80, 40),
    "floodwatch": Trial("floodwatch", "default", 40, 20, 20),
    "drafting": Trial(DRAFTING, "default", 40, 0, 12),
    "engine-builder": Trial(ENGINE_BUILDER, "default", 30, 0, 15),
    "liars-dice": Trial(str(FULL_GAMES / "liars_dice.py"), "default", 100, 0, 30),
    "kuhn-poker": Trial("kuhn-poker", "nash", 0, 4000, 4000),
    "connect-four": Trial("connect-four", "mcts:1000", 0, 100, 60),
    "tic-tac-toe": Trial("tic-tac-toe", "perfect", 0, 0, 200),
    "hidden-rules": Trial("hidden-rules", "", 4, 0, 0),
}
"""Connect four has no strategy, so search with no policy stands in. The levels of Hidden Rules are its own."""
LEVELS = {"easy": 5, "medium": 2, "hard": 1}
"""The quicker levels play so many times as many games."""
KUHN_HANDS = 3000


@cache
def value(mine: frozenset[str], theirs: frozenset[str]) -> int:
    """Of a tic-tac-toe position, to the player who is to move."""
    if any(line <= theirs for line in LINES):
        return -1
    return max((-value(theirs, mine | {square}) for square in set(SQUARES) - mine - theirs), default=0)


def perfect(game, me, options, chance) -> str:
    mine, theirs = frozenset(me.marks), frozenset(game.player_after(me).marks)
    return min(chance.shuffled(options), key=lambda square: value(theirs, mine | {square}))


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.trials = {name: TRIALS[name] for name in options.names or TRIALS}

    def against_policies(self) -> None:
        print_heading("Game", "Policy", "Games", "`mcts:100`", "The policy itself")
        for name, trial in self.trials.items():
            file = Path(bundled.__file__).with_name(f"{name.replace('-', '_')}.bot")
            for policy, bot, rival, games in [
                ("`default`", "mcts:100", "default", trial.against_default),
                ("Learned", "mcts:100:playout=best", f"selfplay:{file}", trial.against_learned),
            ]:
                if games := self.scaled(games):
                    searching = self.result(trial.game, bot, rival, games)
                    print_row(name, policy, f"{games:,}", searching, self.even_result(trial.game, rival, games))

    def levels(self) -> None:
        print_heading("Game", "Against", "Even", *(f"`{level}`" for level in LEVELS), "Slowest move of `hard`")
        for name, (game, rival, _, _, games) in self.trials.items():
            if games := self.scaled(games):
                results = [self.result(game, level, rival, times * games) for level, times in LEVELS.items()]
                print_row(name, f"`{rival}`", self.even_result(game, rival, games), *results, slowest_move(game))

    def scaled(self, games: int) -> int:
        return games and max(2, round(games * self.options.share))

    def even_result(self, game: str, bot: str, games: int) -> str:
        """Return what a bot gets at a table of its own kind. Without rivals, that has to be measured."""
        factory = make_job(game).factory()
        if game in ("floodwatch", "hidden-rules"):
            return self.result(game, bot, bot, 10 * games)
        return "0" if factory.plays_for_score else f"{1 / factory.players:.0%}"

    def result(self, game: str, bot: str, rival: str, games: int) -> str:
        players = make_job(game).players
        rival = f"{__file__}:perfect" if rival == "perfect" else rival
        bots = [bot] + [bot if game == "floodwatch" else rival] * (players - 1)
        result = playbench.run(
            game, games, bots=bots, rotate=True, workers=self.options.workers, compile="always", quiet=True
        )
        assert not result.failed, result
        first = result.bots[0]
        if result.plays_for == "score" or players == 1:
            return "{:.2f} ({:.2f} to {:.2f})".format(first.mean_score, *first.score_interval)
        return format_share(first.win_share, first.interval)


def slowest_move(game: str) -> str:
    """Return the most CPU time that `hard` takes natively over a move, in one game."""
    job = make_job(game)
    bot = TimedBot(job, "hard")
    for _ in play_here(job, [bot, *job.lineup(0)[1:]], 1):
        pass
    return f"{rounded(max(bot.seconds))} s"


def exploitability(name: str) -> float:
    """Return what a bot loses in a hand of Kuhn poker to a best response to the frequencies of its moves.

    Their noise adds to the loss. The equilibrium `nash`, which truly loses nothing, shows how much.
    """
    job, answers = make_job("kuhn-poker"), defaultdict(list)
    bot = TimedBot(job, name) if name in LEVELS else job.bot_spec(name).make()
    bots = [Interviewer(bot, lambda *_: 0.0, answers)] * 2
    for _ in play_here(job, bots, KUHN_HANDS):
        pass
    return loss_to_best_response({at: sum(pick for _, pick in given) / len(given) for at, given in answers.items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--part", choices=["policies", "levels"], help="only this table")
    parser.add_argument("--share", type=float, default=1.0, help="of the usual numbers of games")
    parser.add_argument("--workers", type=int)
    benchmark = Benchmark(options := parse_with_names(parser, TRIALS))
    if options.part != "levels":
        benchmark.against_policies()
    if options.part != "policies":
        benchmark.levels()
        if "kuhn-poker" in benchmark.trials:
            print_heading("Bot at Kuhn poker", "Chips a hand lost to a best response")
            for name in ["hard", "nash"]:
                print_row(f"`{name}`", rounded(exploitability(name)))


if __name__ == "__main__":
    main()
