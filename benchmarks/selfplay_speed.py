"""How quickly self-play learns No Thanks!, beside a standard PPO library: `python benchmarks/selfplay_speed.py`.

The rate is the decisions that it learns from in a CPU second of all its processes, with features, updates and exams.
It is timed from the first update, which leaves out start-up and builds. So it learns afresh, whatever the cache holds.
The library, which the `bench` extra brings, then learns for as many CPU seconds. Neither meets `default` meanwhile.
"""

import argparse
from importlib.util import find_spec

from learned_bots import FRESH_SEED, Learner, format_share, make_parser, remarks
from numba.core.registry import cpu_target
from rates import cpu_seconds, playing
from scipy.stats import binomtest
from timing import medians, print_heading, print_row, ratio, rounded

import playbench
from playbench.learning.selfplay.library import store
from playbench.workers.progress import Reporter

GAME, RIVAL = "no-thanks", "default"
GAMES, LIBRARY_GAMES = 30_000, 400
VECTOR_INSTRUCTIONS = ["avx512f", "avx2", "avx", "fma", "sse4.2", "sve", "neon"]


def describe_target() -> str:
    """Return the processor for which numba compiles, and the vector instructions that it may use there."""
    _, processor, features = cpu_target.target_context.codegen().magic_tuple()
    found = [name for name in VECTOR_INSTRUCTIONS if f"+{name}" in features.split(",")]
    return f"numba compiles for {processor}, with {', '.join(found) or 'no vector instructions that are known here'}."


def random_decisions_a_second(options: argparse.Namespace) -> float:
    decisions = playbench.run(GAME, 500, bots="random", workers=1, quiet=True).stats["decisions"].mean
    with playing(GAME, "random", native=options.compile != "never") as trial:
        return decisions * medians({"random": trial})["random"]


def time_learning(learner: Learner) -> tuple[int, float, list[str]]:
    """Learn, and put the bot in the cache. Return the decisions and CPU seconds since the first update, and notices."""
    plan, reporter, readings = learner.plan(), Reporter(quiet=True), []
    with plan.runner(learner.run_options, reporter) as runner:

        def note_first(progress) -> None:
            if not readings:
                readings.append((progress.decisions, cpu_seconds()))

        training = plan.train(runner, note_first)
        ended = cpu_seconds()
    if training.progress.share < 1:
        raise KeyboardInterrupt
    store(training.bot, plan.path, reporter)
    if not readings or readings[0][0] == training.progress.decisions:
        raise SystemExit("That budget is too small to be timed. Give a few hundred games at least.")
    [(decisions, began)] = readings
    return training.progress.decisions - decisions, ended - began, reporter.notices


def main() -> None:
    options = make_parser(__doc__, seeds=[1]).parse_args()
    has_library, baseline = find_spec("sb3_contrib") is not None, random_decisions_a_second(options)
    print(describe_target())
    print(f"The baseline is random play, which learns nothing: {rounded(baseline)} decisions a second.")
    columns = "Learner", "Seed", "Decisions learned from", "CPU seconds", "A CPU second", "Of the baseline"
    print_heading(*columns, f"Wins against three of `{RIVAL}` (95% interval)", "Remarks")

    def print_learner(name: str, seed: int, decisions: int, seconds: float, wins: str, notes: str) -> None:
        rate = decisions / seconds
        print_row(name, seed, rounded(decisions), seconds, rate, ratio(rate, baseline), wins, notes)

    for seed in options.seeds:
        learner = Learner(GAME, seed, options)
        decisions, seconds, notices = time_learning(learner)
        result = learner.against(RIVAL, GAMES)
        share = format_share(result.bots[0].win_share, result.bots[0].interval)
        print_learner("selfplay", seed, decisions, seconds, share, " ".join([*notices, remarks(result)]))
        if has_library:
            import ppo_baseline

            model, seconds = ppo_baseline.learn(GAME, seed, seconds)
            games = options.evaluation or LIBRARY_GAMES
            wins = ppo_baseline.wins(model, GAME, RIVAL, FRESH_SEED + seed, games)
            share = format_share(wins / games, binomtest(round(wins), games).proportion_ci(method="wilson"))
            print_learner("MaskablePPO", seed, model.num_timesteps, seconds, share, "")
    if not has_library:
        print(
            '\nMaskablePPO is left out, as sb3-contrib is not installed. It comes with: pip install -e ".[bench,envs]"'
        )


if __name__ == "__main__":
    main()
