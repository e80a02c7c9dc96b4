"""The learner's mean errors on each bundled hidden rule. Prints a Markdown table."""

from timing import print_row

import playbench
from playbench.hidden_rules.loading import bundled_rules

GAMES = 100


def errors(rule: str, feedback: str) -> list[float]:
    """In all, and in the last episode."""
    result = playbench.run("hidden-rules", GAMES, params={"rule": rule, "feedback": feedback}, workers=1, quiet=True)
    return [result.stats[name].mean for name in ("errors", "errors_in_5")]


def main() -> None:
    print("| Rule | Errors | On board 5 | Errors, free feedback |\n|---|---|---|---|")
    for total, last, rule in sorted((*errors(rule, "fixed"), rule) for rule in bundled_rules()):
        print_row(f"`{rule}`", total, f"{last:.1f}", errors(rule, "free")[0])


if __name__ == "__main__":
    main()
