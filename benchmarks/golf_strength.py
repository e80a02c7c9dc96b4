"""`phase-space` against `aim` at golf. Prints Markdown tables, and redraws the manual's plot of shots against budget."""

import math
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

import playbench
from playbench import Result

ROUNDS = 100
BOTS = ["aim", "phase-space", "phase-space:moving=true", "easy", "medium", "hard"]
HANDS = [f"phase-space:noise=1.5:moving=true:careful={careful}" for careful in ("false", "true")]
HELD_OUT = range(1, 21)
"""The seeds of generated courses that `golf_tuning.py` does not play."""
HELD_OUT_ROUNDS = 10
BUDGETS = [10, 30, 100, 300, 1000, 3000, 10_000]
BUDGET_ROUNDS = 40
CURVES = {"refine=0": "#d9822b", "refine=0.5": "#2f6fb3", "moving=true": "#2e9e6b"}
PLOT = Path(__file__).parent.parent / "docs" / "images" / "golf-budget.svg"


def play(bot: str, rounds: int, course: str = "undercroft") -> Result:
    result = playbench.run("golf", rounds, bots=bot, params={"course": course}, compile="never", quiet=True)
    if result.failed:
        raise SystemExit(f"{bot} failed on {course}.")
    return result


def shots(result: Result) -> tuple[float, float]:
    """The mean, and how far its 95% interval reaches either way."""
    figures = result.stats["shots"]
    return figures.mean, 1.96 * figures.deviation / math.sqrt(figures.count)


def default_course() -> None:
    print("| Bot | Shots | Penalties among them | Holes under the cap | Score |\n|---|---|---|---|---|")
    for bot in BOTS + HANDS:
        result = play(bot, ROUNDS)
        penalties, under_cap, score = (result.stats[name].mean for name in ("penalties", "under_cap", "score"))
        mean, margin = shots(result)
        print(f"| `{bot}` | {mean:.1f} ± {margin:.1f} | {penalties:.1f} | {under_cap:.1%} | {score:.1f} |", flush=True)


def held_out_courses() -> None:
    savings = []
    for seed in HELD_OUT:
        theirs, ours = (shots(play(bot, HELD_OUT_ROUNDS, f"random:{seed}"))[0] for bot in BOTS[:2])
        savings.append(theirs - ours)
    print(
        f"\nphase-space takes fewer shots than aim on {sum(saving > 0 for saving in savings)} of {len(savings)} "
        f"generated courses: from {min(savings):.1f} to {max(savings):.1f} fewer, {sum(savings) / len(savings):.1f} on average.\n"
    )


def budgets() -> None:
    figure = Figure(figsize=(7, 3.8), layout="constrained")
    axes = figure.subplots()
    baseline = shots(play("aim", ROUNDS))[0]
    axes.axhline(baseline, color="#555", linestyle="--", label="aim")
    print(f"| Samples | {' | '.join(f'{budget:,}' for budget in BUDGETS)} |\n|{'---|' * (len(BUDGETS) + 1)}")
    for argument, colour in CURVES.items():
        means, margins = zip(
            *(shots(play(f"phase-space:{budget}:{argument}", BUDGET_ROUNDS)) for budget in BUDGETS), strict=True
        )
        name = "phase-space" + f":{argument}" * (argument != "refine=0.5")
        axes.errorbar(BUDGETS, means, margins, color=colour, marker="o", markersize=4, label=name)
        print(f"| `{name}` | {' | '.join(f'{mean:.1f}' for mean in means)} |", flush=True)
    axes.set(xscale="log", xlabel="Samples for each stroke", ylabel="Shots on the default course")
    axes.set_xticks(BUDGETS, [f"{budget:,}" for budget in BUDGETS])
    axes.minorticks_off()
    axes.grid(axis="y", color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="center right", bbox_to_anchor=(1, 0.55))
    with mpl.rc_context({"svg.hashsalt": "golf", "svg.fonttype": "none"}):
        figure.savefig(PLOT, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    default_course()
    held_out_courses()
    budgets()
