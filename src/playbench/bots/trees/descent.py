"""A tree's advice, which remembers the way down to its leaf."""

from dataclasses import dataclass, field
from typing import Any

from playbench.bots.trees.nodes import Fork, Leaf, Node, walk
from playbench.bots.trees.vocabulary import Vocabulary, wording
from playbench.core.decisions import Suggestion


@dataclass(frozen=True, eq=False)
class Descent(Suggestion):
    _way: tuple[Node, Vocabulary, list[bool]] = field(kw_only=True, repr=False)
    """The root, the game's words, and the answer at each fork."""

    def __eq__(self, other: object) -> bool:
        """It is equal to the plain suggestion that it stands for."""
        return other == Suggestion(self.choice, self.confidence, self.reason)

    __hash__ = Suggestion.__hash__

    def _mind(self) -> dict[str, Any]:
        node, words, answers = self._way
        forks: list[dict[str, Any]] = []
        while isinstance(node, Fork):
            name, answer = words.question_called(node.question) or "", answers[len(forks)]
            node, other = (node.yes, node.no) if answer else (node.no, node.yes)
            actions = list(dict.fromkeys(leaf.action for leaf in _leaves(other)))
            forks.append({"name": name, "words": wording(words.questions[name]), "answer": answer, "else": actions})
        goal = words.goal_called(node.action)
        leaf = {"action": node.action, "words": wording(words.goals[goal]) if goal else "", "rows": node.rows}
        return {"kind": "tree", "forks": forks, "leaf": leaf}

    def _training(self) -> str:
        rows = sum(leaf.rows for leaf in _leaves(self._way[0]))
        return f"has done its training: it follows a tree that was fitted to {rows:,} moves" if rows else ""


def _leaves(root: Node) -> list[Leaf]:
    return [node for node in walk(root) if isinstance(node, Leaf)]
