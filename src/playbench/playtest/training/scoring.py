"""How often a tree is right about examples that it was not fitted to."""

from collections import defaultdict
from typing import NamedTuple

from playbench.core.chance import Chance
from playbench.playtest.training.examples import Example, Examples
from playbench.playtest.training.fitting import fit, predict

FOLDS = 5


class HeldOut(NamedTuple):
    accuracy: float
    unit: str
    """What was held out whole: "game", "file" or "row"."""
    folds: int


def held_out(examples: Examples, depth: int, seed: int) -> HeldOut | None:
    """Each part of the examples is held out in turn, and predicted by a tree fitted to the rest."""
    groups, unit = _distinct(examples.groups), examples.unit
    if len(groups) < 2:
        groups, unit = [[example] for example in examples.groups[0]], "row"
    if len(groups) < 2:
        return None
    Chance(seed).shuffle(groups)
    folds = min(FOLDS, len(groups))
    right = 0
    for fold in range(folds):
        kept = [example for at, group in enumerate(groups) if at % folds != fold for example in group]
        tree = fit(kept, examples.questions, depth)
        for example in (example for group in groups[fold::folds] for example in group):
            right += predict(tree, example, examples.questions) in example.actions
    return HeldOut(right / len(examples.rows), unit, folds)


def _distinct(groups: list[list[Example]]) -> list[list[Example]]:
    """Groups that are just alike, as games without luck are, become one: a copy is no test of its original."""
    merged: defaultdict[tuple[Example, ...], list[Example]] = defaultdict(list)
    for group in groups:
        merged[tuple(group)] += group
    return list(merged.values())
