"""From examples to a tree."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

from playbench.bots.trees import MOST_NODES, Fork, Leaf, Node, walk
from playbench.playtest.training.examples import Example

Tally = Counter[Example]
Precedence = dict[str, tuple[bool, int]]


def fit(examples: Iterable[Example], questions: list[str], depth: int) -> Node:
    """scikit-learn chooses the questions. Each leaf then takes the action that is most often right there."""
    from sklearn.tree import DecisionTreeClassifier

    tally = Counter(examples)
    overall = _precedence(tally)
    labels = _labels(tally, overall)
    numbers = {action: number for number, action in enumerate(overall)}
    learner = DecisionTreeClassifier(
        criterion="entropy", max_depth=depth, max_leaf_nodes=MOST_NODES // 2, random_state=0
    )
    learner.fit([example.answers for example in tally], [numbers[labels[one]] for one in tally], list(tally.values()))
    grown: Any = learner.tree_

    def node(at: int) -> Node:
        if grown.children_left[at] < 0:
            return Leaf("")
        return Fork(questions[grown.feature[at]], node(grown.children_right[at]), node(grown.children_left[at]))

    def pruned(tree: Node, here: Tally) -> Node:
        """A question goes if a single action, or either of its branches alone, is right as often."""
        leaf = _leaf(here, overall)
        if isinstance(tree, Leaf) or leaf.purity == 1:
            return leaf
        asked = questions.index(tree.question)
        yes = Counter({one: times for one, times in here.items() if one.answers[asked]})
        no = here - yes
        if not (yes and no):
            return pruned(tree.yes if yes else tree.no, here)
        fork = Fork(tree.question, pruned(tree.yes, yes), pruned(tree.no, no))
        allowed = sum(round((1 - end.purity) * end.rows) for end in walk(fork) if isinstance(end, Leaf))
        for simpler in (leaf, fork.yes, fork.no):
            misses = (times for one, times in here.items() if predict(simpler, one, questions) not in one.actions)
            if all(so_far <= allowed for so_far in accumulate(misses)):
                return pruned(simpler, here)
        return fork

    return pruned(node(0), tally)


def predict(node: Node, example: Example, questions: list[str]) -> str:
    while isinstance(node, Fork):
        node = node.yes if example.answers[questions.index(node.question)] else node.no
    return node.action


def commonest(examples: Iterable[Example]) -> tuple[str, float]:
    """The action that is most often right, and how often: the accuracy for a tree to beat."""
    tally = Counter(examples)
    [(action, right)] = _coverage(tally).most_common(1)
    return action, right / tally.total()


def likeliest_actions(examples: Iterable[Example]) -> dict[Example, str]:
    """The one action that `fit` would put each example down to."""
    tally = Counter(examples)
    return _labels(tally, _precedence(tally))


def _coverage(tally: Tally) -> Counter[str]:
    """In how many examples each action is right."""
    right: Counter[str] = Counter()
    for example, times in tally.items():
        for action in example.actions:
            right[action] += times
    return right


def _precedence(tally: Tally) -> Precedence:
    """Return what settles a tie between actions: a goal comes before an option, and then that which is right most."""
    goals = {goal for example in tally for goal in example.actions[:-1]}
    return {action: (action in goals, right) for action, right in _coverage(tally).items()}


def _labels(tally: Tally, overall: Precedence) -> dict[Example, str]:
    """One action for each example: that which explains most moves after the same answers, then by precedence.

    So "left" and "up" become one goal, if it gave both, and a goal that gave a move by coincidence is passed over.
    """
    alike: defaultdict[tuple[bool, ...], Tally] = defaultdict(Counter)
    for example, times in tally.items():
        alike[example.answers][example] = times
    labels: dict[Example, str] = {}
    for group in alike.values():
        right = _coverage(group)
        labels |= {one: max(one.actions, key=lambda action: (right[action], overall[action])) for one in group}
    return labels


def _leaf(here: Tally, overall: Precedence) -> Leaf:
    right = _coverage(here)
    action = max(right, key=lambda action: (right[action], overall[action]))
    return Leaf(action, right[action] / here.total(), here.total())
