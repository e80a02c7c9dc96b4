"""How often each bot finishes each level of the costume puzzle, and in how many moves. Prints a Markdown table."""

from timing import percent, rounded

import playbench
from playbench.games.costume.level import load_level

GAMES = {"random": 500, "random-weighted": 500, "tree": 5, "learned": 5, "solver": 1}
"""Few games suffice for the bots that use no luck on these levels."""


def levels() -> list[str]:
    series = ["basic"]
    while following := load_level(series[-1]).next_level:
        series.append(following)
    return series


def cell(level: str, bot: str) -> str:
    result = playbench.run("costume", GAMES[bot], bots=bot, seed=1, params={"level": level}, workers=1).to_json()
    if result["failed"]:
        raise SystemExit(f"{bot} failed on {level}.")
    share = result["seats"][0]["win_share"]
    if not share:
        return "0%"
    moves = rounded(result["stats"]["moves_to_finish"]["mean"])
    return f"{percent(share)}, {moves.removesuffix('.0')}"


def main() -> None:
    print("| Level | " + " | ".join(f"`{bot}`" for bot in GAMES) + " |")
    print("|---" * (len(GAMES) + 1) + "|")
    for level in levels():
        print(f"| `{level}` | " + " | ".join(cell(level, bot) for bot in GAMES) + " |", flush=True)


if __name__ == "__main__":
    main()
