"""How the bundled games play, beside the outside values that the tests hold them to: `python benchmarks/games.py`."""

from pathlib import Path

from timing import percent, print_heading, print_row

import playbench

KNOWN = [
    ("no-thanks", "default", 4),
    ("no-thanks", "threshold:10", 3),
    ("pig", "hold:20", 2),
    ("tic-tac-toe", "random", 2),
    ("connect-four", "random", 2),
    ("kuhn-poker", "nash", 2),
    ("kuhn-poker", "random", 2),
    ("stowaway", "default", 2),
]
GAMES = 50_000
FULL_GAMES = Path(__file__).parent / "full_games"
MATCHES = [
    ("deck-builder", ["money", "random"]),
    ("deck-builder", ["default", "random"]),
    ("deck-builder", ["default", "money"]),
    ("hearts", ["default", *["random"] * 3]),
    ("stowaway", ["default", "random"]),
    ("stowaway", ["default", *["random"] * 3]),
    (str(FULL_GAMES / "drafting.py"), ["default", *["random"] * 3]),
    (str(FULL_GAMES / "engine_builder.py"), ["default", *["random"] * 2]),
    (str(FULL_GAMES / "liars_dice.py"), ["default", "random"]),
]


def known_values() -> None:
    print_heading("Game", "Bots", f"Wins by seat, of {GAMES:,}", "Ties", "Seat 0's score", "Decisions")
    for game, bot, players in KNOWN:
        result = playbench.run(game, GAMES, bots=bot, players=players, quiet=True)
        wins = ", ".join(f"{seat.win_share:.1%}" for seat in result.seats)
        rest = f"{result.tie_share:.1%} | {result.seats[0].mean_score:.3f} | {result.stats['decisions'].mean:.1f}"
        print(f"| {game} | {players} `{bot}` | {wins} | {rest} |", flush=True)


def floodwatch() -> None:
    print_heading("Floodwatch's bots", "Storms", "Games", "Won")
    trials = [*(("default", storms, 1000) for storms in range(1, 6)), ("random", 3, 1000), ("mcts:12:horizon=4", 3, 40)]
    for bot, storms, games in trials:
        result = playbench.run("floodwatch", games, bots=bot, params={"storms": storms}, quiet=True)
        print_row(f"`{bot}`", storms, games, percent(result.seats[0].win_share))


def strategies() -> None:
    print_heading("Game", "Bots, taking turns in the seats", "The first wins, of 2,000")
    for game, bots in MATCHES:
        result = playbench.run(game, 2000, bots=bots, players=len(bots), rotate=True, compile="never", quiet=True)
        print_row(Path(game).name, ", ".join(bots), percent(result.bots[0].win_share))


if __name__ == "__main__":
    known_values()
    floodwatch()
    strategies()
