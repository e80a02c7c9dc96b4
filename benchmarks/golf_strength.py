"""`phase-space` against `aim` at golf. Prints Markdown tables, and redraws the manual's plot of shots by budget."""

import math
from pathlib import Path
from statistics import mean, stdev

import matplotlib as mpl
from golf_rounds import shots_taken
from matplotlib.figure import Figure
from timing import percent, print_row, rounded

import playbench

ROUNDS = 100
BOTS = ["aim", "phase-space", "phase-space:moving=true", "easy", "medium", "hard"]
HANDS = [f"phase-space:noise=1.5:moving=true:careful={careful}" for careful in ("false", "true")]
HELD_OUT = range(1, 21)
"""The seeds of generated courses that `golf_tuning.py` does not play."""
HELD_OUT_ROUNDS = 10
BUDGETS = [10, 30, 100, 300, 1000, 3000, 10_000]
BUDGET_ROUNDS = 30
CURVES = {":refine=0": "#d9822b", "": "#2f6fb3", ":moving=true": "#2e9e6b"}
PLOT = Path(__file__).parent.parent / "docs" / "images" / "golf-budget.svg"


def margin(deviation: float, count: int) -> float:
    """How far the 95% interval of a mean reaches either way."""
    return 1.96 * deviation / math.sqrt(count)


def default_course() -> None:
    print("| Bot | Shots | Penalties among them | Holes under the cap | Score |\n|---|---|---|---|---|")
    for bot in BOTS + HANDS:
        stats = playbench.run("golf", ROUNDS, bots=bot, compile="never", quiet=True).stats
        shots, penalties, under_cap, score = (stats[name] for name in ("shots", "penalties", "under_cap", "score"))
        if shots.count < ROUNDS:
            raise SystemExit(f"{bot} failed.")
        within = f"{rounded(shots.mean)} ± {margin(shots.deviation, ROUNDS):.1f}"
        print_row(f"`{bot}`", within, f"{penalties.mean:.1f}", percent(under_cap.mean), score.mean)


def held_out_courses() -> None:
    courses = [[f"random:{seed}"] * HELD_OUT_ROUNDS for seed in HELD_OUT]
    savings = [mean(shots_taken("aim", rounds)) - mean(shots_taken("phase-space", rounds)) for rounds in courses]
    print(f"\nphase-space beats aim on {sum(saving > 0 for saving in savings)} of {len(savings)} generated courses,")
    print(f"by {rounded(min(savings))} to {rounded(max(savings))} shots, and {rounded(mean(savings))} on average.\n")


def budgets() -> None:
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    axes.axhline(mean(shots_taken("aim", ["undercroft"] * ROUNDS)), color="#555", linestyle="--", label="aim")
    print(f"| Samples | {' | '.join(f'{budget:,}' for budget in BUDGETS)} |\n|{'---|' * (len(BUDGETS) + 1)}")
    for arguments, colour in CURVES.items():
        runs = [shots_taken(f"phase-space:{budget}{arguments}", ["undercroft"] * BUDGET_ROUNDS) for budget in BUDGETS]
        means, margins = [mean(shots) for shots in runs], [margin(stdev(shots), len(shots)) for shots in runs]
        axes.errorbar(BUDGETS, means, margins, color=colour, marker="o", markersize=4, label=f"phase-space{arguments}")
        print_row(f"`phase-space{arguments}`", *means)
    axes.set(xscale="log", xlabel="Samples for each stroke", ylabel="Shots on the default course")
    axes.set_xticks(BUDGETS, [f"{budget:,}" for budget in BUDGETS])
    axes.minorticks_off()
    axes.grid(axis="y", color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(frameon=False, loc="outside upper center", ncols=4, fontsize="small")
    with mpl.rc_context({"svg.hashsalt": "golf"}):
        figure.savefig(PLOT, metadata={"Date": None, "Creator": None, "Type": None, "Format": None})


if __name__ == "__main__":
    default_course()
    held_out_courses()
    budgets()
