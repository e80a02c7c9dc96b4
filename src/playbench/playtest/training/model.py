"""A trained tree, and what can be said of it."""

import json
from dataclasses import dataclass
from typing import Any

from playbench.bots import trees
from playbench.bots.trees import Saved, Vocabulary
from playbench.core.errors import InputError
from playbench.core.text import counted
from playbench.loader.job import Job
from playbench.outputs import Kind, require_replaceable, write_file
from playbench.playtest.training.examples import ACTION, Examples
from playbench.playtest.training.fitting import commonest, fit
from playbench.playtest.training.scoring import HeldOut, held_out

TRAINED_TREE = Kind("a tree that `playbench train` saved", r'\{\s*"format": \d+,\s*"game": (?s:.*)"purity": ')
"""A tree that a person wrote has no purities."""


@dataclass(frozen=True)
class Model:
    root: trees.Node
    saved: Saved
    examples: Examples
    held_out: HeldOut | None

    def save(self, path: str, overwrite: bool, make_folders: bool = False) -> None:
        require_replaceable(path, TRAINED_TREE, overwrite)
        write_file(path, json.dumps(self.saved.to_json(), indent=2) + "\n", make_folders=make_folders)

    def to_json(self) -> dict[str, Any]:
        """It is a report, but holds the saved file's keys too."""
        score, (action, baseline) = self.held_out, commonest(self.examples.rows)
        return self.saved.to_json() | {
            "rows": len(self.examples.rows),
            "accuracy": score and score.accuracy,
            "baseline": baseline,
            "commonest": action,
            "held_out": score and score.unit,
            "folds": score and score.folds,
            "notices": self.examples.notices,
        }

    def verdict(self) -> str:
        examples, score = self.examples, self.held_out
        action, baseline = commonest(examples.rows)
        lines = [
            f"Learned from {counted(len(examples.rows), 'move')} in {counted(len(examples.groups), examples.unit)}."
        ]
        if score is None:
            return f"{lines[0]}\nHeld-out accuracy: unknown, as that is too few to hold any out."
        parts = "rows" if score.unit == "row" else f"whole {score.unit}s"
        lines.append(f"Held-out accuracy: {score.accuracy:.1%}, over {score.folds} folds of {parts}.")
        lines.append(f"Always taking the commonest action, {action}: {baseline:.1%}.")
        if score.unit == "row":
            lines.append(f"With only one distinct {examples.unit} to hold rows out of, that may flatter the tree.")
        if score.accuracy <= baseline < 1:
            lines.append("The tree does no better: these answers do not explain these moves.")
        return "\n".join(lines)


def vocabulary_of(job: Job) -> Vocabulary:
    """The game's questions and goals, if it has enough of them to record or train."""
    words, name = Vocabulary(job.source.game_class), job.source.game_class.__name__
    if not words.questions:
        raise InputError(
            f"{job.source.name} declares no questions for a tree to ask. Put @{name}.question on a function "
            "of (game, me) that returns True or False."
        )
    if words.question_called(ACTION):
        raise InputError(f"A question cannot be called {ACTION!r}, which heads a recording's last column. Rename it.")
    return words


def require_depth(depth: int) -> None:
    if not 1 <= depth <= trees.MOST_DEPTH:
        raise InputError(f"--depth must be from 1 to {trees.MOST_DEPTH}, not {depth}.")


def train(job: Job, examples: Examples, depth: int) -> Model:
    """The tree is fitted to all the examples. Its accuracy is that of trees fitted in the same way to most of them."""
    words = vocabulary_of(job)
    root = fit(examples.rows, examples.questions, depth)
    actions = {node.action for node in trees.walk(root) if isinstance(node, trees.Leaf)}
    saved = Saved(trees.as_data(root), examples.questions, sorted(actions - words.goals.keys()), job.source.name)
    return Model(root, saved, examples, held_out(examples, depth, job.seed))
