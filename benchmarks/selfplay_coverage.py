"""Self-play on games that it was not tuned on, against random play: `python benchmarks/selfplay_coverage.py`.

The games are the first two by name in each folder of the compiler's coverage set, or with `--all` every one. A game
that cannot be learned, fails, or falls back to plain Python stays in the table.
"""

import statistics
import sys
from collections import Counter
from pathlib import Path

from learned_bots import Learner, format_share, make_parser, parse_with_names, remarks
from timing import print_heading, print_row

from playbench.core.errors import InputError
from playbench.core.game import Game
from playbench.playtest.result import Standing

COVERAGE_SET = Path(__file__).resolve().parent.parent / "tests" / "compiler" / "games"
FOLDERS = [sorted(folder.glob("*.py")) for folder in sorted(COVERAGE_SET.iterdir())]
GAMES = 2400
CRASHED = "crashed"


def estimate(standing: Standing, by_score: bool) -> tuple[str, tuple[float, float]]:
    """Return a bot's mean score or its share of the wins, in words, and the interval."""
    if not by_score:
        return format_share(standing.win_share, standing.interval), standing.interval
    low, high = standing.score_interval
    return f"scores {standing.mean_score:.2f} ({low:.2f} to {high:.2f})", (low, high)


def assess(learner: Learner) -> tuple[str, list[object]]:
    """Return a verdict, and the other cells of a game's row. The bot is better only if the intervals lie apart."""
    learning, job = learner.learn(), learner.job("random")
    game_class, is_contest = job.source.game_class, learning.bot.details.survey.is_contest
    by_score = job.factory().plays_for_score or not (is_contest or game_class.is_won is not Game.is_won)
    if is_contest:
        results = [learner.against("random", GAMES)]
    else:
        results = [learner.run([bot], GAMES) for bot in (learner.name, "random")]
    notes = remarks(learning, *results)
    if any(result.games - result.failed < 2 for result in results):
        return CRASHED, [job.players, "", "", learning.cost, notes]
    own, (low, high) = estimate(results[0].bots[0], by_score)
    if is_contest:
        least = most = statistics.fmean(one.mean_score if by_score else one.win_share for one in results[0].bots)
        baseline = f"even: {least:.2f}" if by_score else f"even: {least:.1%}"
    else:
        random, (least, most) = estimate(results[1].bots[0], by_score)
        baseline = f"random: {random}"
    above, below = ("worse", "better") if by_score and game_class.lowest_wins else ("better", "worse")
    verdict = above if low > most else below if high < least else "not clear"
    return verdict, [job.players, own, baseline, learning.cost, notes]


def main() -> str | None:
    files = {file.stem: file for folder in FOLDERS for file in folder}
    parser = make_parser(__doc__, seeds=[1])
    parser.add_argument("--all", action="store_true", help=f"take all {len(files)} games")
    options = parse_with_names(parser, files)
    names = options.names or (files if options.all else [file.stem for folder in FOLDERS for file in folder[:2]])
    print_heading("Game", "Seed", "Verdict", "Players", "The bot (95% interval)", "Beside", "Learning", "Remarks")
    verdicts = Counter()
    for seed in options.seeds:
        for name in names:
            try:
                verdict, cells = assess(Learner(str(files[name]), seed, options))
            except Exception as error:
                verdict = "refused" if isinstance(error, InputError) else CRASHED
                cells = ["", "", "", "", f"{type(error).__name__}: {error}"]
            verdicts[verdict] += 1
            print_row(name, seed, verdict, *cells)
    print(f"\n{', '.join(f'{count} {verdict}' for verdict, count in verdicts.most_common())}.")
    return f"Self-play crashed in {verdicts[CRASHED]} of them." if verdicts[CRASHED] else None


if __name__ == "__main__":
    sys.exit(main())
