"""How well the search plays, with seats rotated: `python benchmarks/strength.py`."""

from functools import cache

import pyspiel
from timing import print_heading

import playbench
from playbench.games.tic_tac_toe import LINES, SQUARES


class OpenSpielSearch:
    """OpenSpiel's C++ MCTS at connect four, with 1,000 simulations and its solver on."""

    def __init__(self) -> None:
        self.state = pyspiel.load_game("connect_four").new_initial_state()

    def choose(self, game, me, chance) -> int:
        for column, discs in enumerate(game.columns()):
            if len(discs) > self.state.history().count(column):
                self.state.apply_action(column)
        seed = chance.roll(2**30)
        rollouts = pyspiel.RandomRolloutEvaluator(1, seed)
        column = pyspiel.MCTSBot(self.state.get_game(), rollouts, 2.0, 1000, 1000, True, seed, False).step(self.state)
        self.state.apply_action(column)
        return column + 1


@cache
def value(mine: frozenset[str], theirs: frozenset[str]) -> int:
    """Of a tic-tac-toe position, to the player who is to move."""
    if any(line <= theirs for line in LINES):
        return -1
    return max((-value(theirs, mine | {square}) for square in set(SQUARES) - mine - theirs), default=0)


def perfect(game, me, options, chance) -> str:
    mine, theirs = frozenset(me.marks), frozenset(game.player_after(me).marks)
    return min(chance.shuffled(options), key=lambda square: value(theirs, mine | {square}))


def standings(game: str, games: int, bots: list) -> list:
    result = playbench.run(game, games, bots=bots, rotate=True, compile="always", quiet=True)
    assert not result.failed, result
    return result.bots


def print_share(game: str, bots: list, games: int) -> None:
    first = standings(game, games, bots)[0]
    rivals = ", ".join(getattr(bot, "__name__", bot) for bot in bots[1:])
    low, high = first.interval
    print(
        f"| {game} | {first.bot} | {rivals} | {games:,} | {first.win_share:.1%} | {low:.1%} to {high:.1%} |", flush=True
    )


if __name__ == "__main__":
    import strength  # so that the workers can import these bots by name

    print_heading("Game", "Bot", "Against", "Games", "Wins", "95% interval")
    print_share("no-thanks", ["mcts:200", "default", "default", "default"], 400)
    print_share("stowaway", ["mcts:200", "default"], 200)
    print_share("connect-four", ["mcts:1000", strength.OpenSpielSearch], 600)
    for game, games, others in [
        ("tic-tac-toe", 1000, 1),
        ("connect-four", 100, 1),
        ("pig", 150, 1),
        ("no-thanks", 45, 2),
    ]:
        print_share(game, ["medium", *["easy"] * others], games)
        print_share(game, ["hard", *["medium"] * others], games)
    for bots in ["medium", "easy"], ["hard", "medium"], ["hard", "nash"]:
        first = standings("kuhn-poker", 6000, bots)[0]
        low, high = first.score_interval
        chips = f"{first.mean_score:.2f} chips a hand ({low:.2f} to {high:.2f})"
        print(f"\nAt Kuhn poker, {bots[0]} takes {chips} from {bots[1]}.")
    lost = standings("tic-tac-toe", 2000, ["mcts:1000", strength.perfect])[1].outright_share
    print(f"\nmcts:1000 lost {lost:.2%} of 2,000 games of tic-tac-toe to perfect play.")
