"""Training a decision tree: collecting examples from play, fitting it, and testing it on games held out."""

import json
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, NamedTuple

from playbench.bots import trees
from playbench.bots.trees import MAX_NODES, Branch, Leaf, Node, TreeFile, Vocabulary, action_behind, position_of, walk
from playbench.checks.automatic import lookahead_fault, require_true_figures
from playbench.core.chance import Chance, game_key
from playbench.core.decisions import Suggestion
from playbench.core.errors import InputError, RulesError
from playbench.core.factory import GameFactory
from playbench.core.game import Game
from playbench.core.internals import game_of, referee_of
from playbench.core.referee import Listener, ListeningReferee, Question, RecordingReferee
from playbench.core.text import pluralize
from playbench.learning.examples import ACTION, Example, Examples
from playbench.loader.failures import Failure, failure_details, failure_heading, failure_of
from playbench.loader.job import Job
from playbench.outputs import OutputKind, require_replaceable, write_file
from playbench.workers.batch import LoadedJob
from playbench.workers.tasks import pack
from playbench.workers.worker import Worker, WorkerLostError

ExampleCounts = Counter[Example]
Precedence = dict[str, tuple[bool, int]]

_FOLDS = 5

TRAINED_TREE = OutputKind("a tree that `playbench train` saved", r'\{\s*"format": \d+,\s*"game": (?s:.*)"purity": ')
"""A tree that a person wrote has no purities."""

_MAX_EXAMPLES = 1_000_000
_TRIES = 6  # how often in a row a goal that uses chance must give the move, to count as its cause


def fit(examples: Iterable[Example], questions: list[str], depth: int) -> Node:
    """Fit a decision tree. scikit-learn chooses the questions; each leaf takes the action most often right there."""
    from sklearn.tree import DecisionTreeClassifier

    counts = Counter(examples)
    overall = _precedence(counts)
    labels = _labels(counts, overall)
    numbers = {action: number for number, action in enumerate(overall)}
    learner = DecisionTreeClassifier(
        criterion="entropy", max_depth=depth, max_leaf_nodes=MAX_NODES // 2, random_state=0
    )
    learner.fit(
        [example.answers for example in counts], [numbers[labels[one]] for one in counts], list(counts.values())
    )
    grown: Any = learner.tree_

    def node(at: int) -> Node:
        if grown.children_left[at] < 0:
            return Leaf("")
        return Branch(questions[grown.feature[at]], node(grown.children_right[at]), node(grown.children_left[at]))

    def prune(tree: Node, here: ExampleCounts) -> Node:
        """Remove a question if a single action, or either of its branches alone, is right as often."""
        leaf = _leaf(here, overall)
        if isinstance(tree, Leaf) or leaf.purity == 1:
            return leaf
        asked = questions.index(tree.question)
        yes = Counter({one: times for one, times in here.items() if one.answers[asked]})
        no = here - yes
        if not (yes and no):
            return prune(tree.yes if yes else tree.no, here)
        fork = Branch(tree.question, prune(tree.yes, yes), prune(tree.no, no))
        allowed = sum(round((1 - end.purity) * end.rows) for end in walk(fork) if isinstance(end, Leaf))
        for simpler in (leaf, fork.yes, fork.no):
            misses = (times for one, times in here.items() if predict(simpler, one, questions) not in one.actions)
            if all(so_far <= allowed for so_far in accumulate(misses)):
                return prune(simpler, here)
        return fork

    return prune(node(0), counts)


def predict(node: Node, example: Example, questions: list[str]) -> str:
    while isinstance(node, Branch):
        node = node.yes if example.answers[questions.index(node.question)] else node.no
    return node.action


def commonest(examples: Iterable[Example]) -> tuple[str, float]:
    """Return the action that is most often right, and how often: the accuracy for a tree to beat."""
    counts = Counter(examples)
    [(action, right)] = _coverage(counts).most_common(1)
    return action, right / counts.total()


def _likeliest_actions(examples: Iterable[Example]) -> dict[Example, str]:
    """Return the one action that `fit` would put each example down to."""
    counts = Counter(examples)
    return _labels(counts, _precedence(counts))


def _coverage(counts: ExampleCounts) -> Counter[str]:
    """Return in how many examples each action is right."""
    right: Counter[str] = Counter()
    for example, times in counts.items():
        for action in example.actions:
            right[action] += times
    return right


def _precedence(counts: ExampleCounts) -> Precedence:
    """Return what settles a tie between actions: a goal comes before an option, and then that which is right most."""
    goals = {goal for example in counts for goal in example.actions[:-1]}
    return {action: (action in goals, right) for action, right in _coverage(counts).items()}


def _labels(counts: ExampleCounts, overall: Precedence) -> dict[Example, str]:
    """Return one action for each example: that which explains most moves after the same answers, then by precedence.

    So "left" and "up" become one goal, if it gave both, and a goal that gave a move by coincidence is passed over.
    """
    alike: defaultdict[tuple[bool, ...], ExampleCounts] = defaultdict(Counter)
    for example, times in counts.items():
        alike[example.answers][example] = times
    labels: dict[Example, str] = {}
    for group in alike.values():
        right = _coverage(group)
        labels |= {one: max(one.actions, key=lambda action: (right[action], overall[action])) for one in group}
    return labels


def _leaf(here: ExampleCounts, overall: Precedence) -> Leaf:
    right = _coverage(here)
    action = max(right, key=lambda action: (right[action], overall[action]))
    return Leaf(action, right[action] / here.total(), here.total())


# Cross-validation


class HeldOut(NamedTuple):
    """How often a tree is right about examples that it was not fitted to."""

    accuracy: float
    unit: str
    """What was held out whole: "game", "file" or "row"."""
    folds: int


def cross_validate(examples: Examples, depth: int, seed: int) -> HeldOut | None:
    """Return the accuracy by k-fold cross-validation, with whole groups held out; None for too few examples."""
    groups, unit = _distinct(examples.groups), examples.unit
    if len(groups) < 2:
        groups, unit = [[example] for example in examples.groups[0]], "row"
    if len(groups) < 2:
        return None
    Chance(seed).shuffle(groups)
    folds = min(_FOLDS, len(groups))
    right = 0
    for fold in range(folds):
        kept = [example for at, group in enumerate(groups) if at % folds != fold for example in group]
        tree = fit(kept, examples.questions, depth)
        for example in (example for group in groups[fold::folds] for example in group):
            right += predict(tree, example, examples.questions) in example.actions
    return HeldOut(right / len(examples.rows), unit, folds)


def _distinct(groups: list[list[Example]]) -> list[list[Example]]:
    """Merge groups that are just alike, as games without luck are: a copy is no test of its original."""
    merged: defaultdict[tuple[Example, ...], list[Example]] = defaultdict(list)
    for group in groups:
        merged[tuple(group)] += group
    return list(merged.values())


# Training


@dataclass(frozen=True)
class TrainedTree:
    """A trained tree, with its examples and its accuracy."""

    root: trees.Node
    saved: TreeFile
    examples: Examples
    held_out: HeldOut | None

    def save(self, path: str, overwrite: bool, make_folders: bool = False) -> None:
        require_replaceable(path, TRAINED_TREE, overwrite)
        write_file(path, json.dumps(self.saved.to_json(), indent=2) + "\n", make_folders=make_folders)

    def to_json(self) -> dict[str, Any]:
        """Return the report on the training, which holds the saved file's keys too."""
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
            f"Learned from {pluralize(len(examples.rows), 'move')} in {pluralize(len(examples.groups), examples.unit)}."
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
    """Return the game's questions and goals, if it has enough of them to record or train."""
    vocabulary, name = Vocabulary(job.source.game_class), job.source.game_class.__name__
    if not vocabulary.questions:
        raise InputError(
            f"{job.source.name} declares no questions for a tree to ask. Put @{name}.question on a function "
            "of (game, me) that returns True or False."
        )
    if vocabulary.find_question(ACTION):
        raise InputError(f"A question cannot be called {ACTION!r}, which heads a recording's last column. Rename it.")
    return vocabulary


def require_depth(depth: int) -> None:
    if not 1 <= depth <= trees.MAX_DEPTH:
        raise InputError(f"--depth must be from 1 to {trees.MAX_DEPTH}, not {depth}.")


def train(job: Job, examples: Examples, depth: int) -> TrainedTree:
    """Fit a tree to all the examples. Its accuracy is that of trees fitted in the same way to most of them."""
    vocabulary = vocabulary_of(job)
    root = fit(examples.rows, examples.questions, depth)
    actions = {node.action for node in trees.walk(root) if isinstance(node, trees.Leaf)}
    saved = TreeFile(
        trees.as_data(root), examples.questions, sorted(actions - vocabulary.goals.keys()), job.source.name
    )
    return TrainedTree(root, saved, examples, cross_validate(examples, depth, job.seed))


# Examples from play


def watch_examples(jobs: Sequence[Job], games: int, timeout: float) -> Examples:
    """Return every seat's decisions in the first `games` games of each job, but for those with one option."""
    groups: list[list[Example]] = []
    total, notices = 0, []
    with Worker(jobs[0], timeout) as worker:
        for examples in _each_game(worker, jobs, games):
            groups.append(examples)
            total += len(examples)
            if total >= _MAX_EXAMPLES:
                notices = [f"Watching stopped after {len(groups):,} games, at the limit of {_MAX_EXAMPLES:,} moves."]
                break
    if not total:
        raise InputError("There is nothing to learn: the bot never had a choice that an action can name.")
    return Examples(list(Vocabulary(jobs[0].source.game_class).questions), list(filter(None, groups)), "game", notices)


def _each_game(worker: Worker, jobs: Sequence[Job], games: int) -> Iterator[list[Example]]:
    for job in jobs:
        job.factory()  # so that a fault in prepare() is met here
        require_true_figures(job, worker)
        if job.looks_ahead and (fault := lookahead_fault(job, worker)):
            raise RulesError(str(fault))
        worker.set_job(pack(job))
        for index in range(games):
            try:
                outcome = worker.call(_watch, index)
            except WorkerLostError as lost:
                outcome = lost.failure
            if isinstance(outcome, Failure):
                failure = replace(outcome, index=index, replay=job.replay_command(index))
                raise RulesError(f"{failure_heading(failure)}\n{failure_details(failure)}")
            yield outcome


def _watch(loaded: LoadedJob, index: int) -> list[Example] | Failure:
    game_class = loaded.factory.game_class
    collector = ExampleCollector(Vocabulary(game_class))
    referee = ListeningReferee(game_class, [spec.make() for spec in loaded.job.bots], collector)
    referee.heartbeat, loaded.shared_progress[0] = loaded.shared_progress[2:], index
    try:
        referee.play(loaded.factory.new_game(Chance(game_key(loaded.job.seed, index)), referee))
    except BaseException as error:
        return failure_of(error, index)
    return collector.examples


def recording_of(factory: GameFactory, seed: int, moves: list[tuple[int, Any]], seat: int) -> list[list[str]]:
    """Return the rows that `play --record` would have written for a seat, given each move's seat and pick.

    A move is put down to a goal if one gives it, since "left" teaches a tree nothing that "towards the door" does.
    """
    replayer = _MoveFeeder(factory, moves, seat)
    replayer.play(factory.new_game(Chance(game_key(seed, 0)), replayer))
    return replayer.collector.recording()


class ExampleCollector(Listener):
    """Notes each move beside the answers to the game's questions."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.examples: list[Example] = []
        self._vocabulary = vocabulary
        self._scratch = Chance(0)  # trying a goal must not use up the bot's own luck

    def on_answers(self, game: Game[Any], questions: list[Question], picks: list[Any]) -> None:
        for question, pick in zip(questions, picks, strict=True):
            self.note(question, pick, question.suggestion_for(referee_of(game).bots[question.player.seat], pick))

    def recording(self) -> list[list[str]]:
        """Return the examples so far, as the rows of a file that `train` reads."""
        actions = _likeliest_actions(self.examples)
        rows = [[*("true" if so else "false" for so in one.answers), actions[one]] for one in self.examples]
        return [[*self._vocabulary.questions, ACTION], *rows]

    def note(self, question: Question, pick: Any, suggestion: Suggestion) -> None:
        me = question.player
        if len(question.options) != 1 and (actions := self._actions(question, pick, suggestion)):
            self.examples.append(Example(self._vocabulary.answers(game_of(me), me), actions))

    def _actions(self, question: Question, pick: Any, suggestion: Suggestion) -> tuple[str, ...]:
        """Return a move's actions: a tree's own leaf, or else the likeliest goals that give it, and the option."""
        labels = [question.decision.labels[pick]] if question.options else []
        if leaf := action_behind(suggestion):
            if goal := self._vocabulary.find_goal(leaf):
                return (goal,)
            if position_of(leaf, labels) is not None:
                return tuple(labels)
        choice = question.options[pick] if question.options else pick
        fits = {goal: self._fit(goal, question, choice) for goal in self._vocabulary.goals}
        goals = [goal for goal, fit in fits.items() if fit > 0 and fit == max(fits.values())]
        return (*goals, *(text for text in labels if text.strip() and not self._vocabulary.find_goal(text)))

    def _fit(self, goal: str, question: Question, choice: object) -> float:
        """Return the goal's confidence if it gives this choice, and otherwise 0."""
        me, offer = question.player, question.options or question.decision.ranges
        for _ in range(_TRIES if self._vocabulary.takes_chance(goal) else 1):
            move = self._vocabulary.pursue(goal, game_of(me), me, offer, self._scratch)
            if move.choice != choice:
                return 0.0
        return 1.0 if move.confidence is None else move.confidence


class _MoveFeeder(RecordingReferee):
    """Gives recorded moves, and collects one seat's as examples."""

    def __init__(self, factory: GameFactory, moves: list[tuple[int, Any]], seat: int) -> None:
        super().__init__(factory.game_class, [])
        self.collector = ExampleCollector(Vocabulary(factory.game_class))
        self._picks = [deque(pick for mover, pick in moves if mover == at) for at in range(factory.players)]
        self._seat = seat

    def answer(self, questions: list[Question]) -> list[Any]:
        picks = [self._picks[question.player.seat].popleft() for question in questions]
        for question, pick in zip(questions, picks, strict=True):
            if question.player.seat == self._seat:
                self.collector.note(question, pick, Suggestion(None))
        return picks
