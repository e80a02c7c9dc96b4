"""`Tree`, a decision tree that advises a player; its JSON file; and the bot `tree`."""

from __future__ import annotations

import inspect
import io
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from playbench.bots.basic import UniformBot
from playbench.core.chance import Chance, game_key
from playbench.core.decisions import Suggestion
from playbench.core.declarations import Parameter, declarations_of, goals, questions
from playbench.core.errors import InputError, nearest
from playbench.core.factory import GameFactory
from playbench.core.game import Game
from playbench.core.internals import decisions_asked
from playbench.core.options import DONE, PASS
from playbench.core.referee import Listener, ListeningReferee, Question
from playbench.core.serialize import label
from playbench.sheets.decoding import read_text
from playbench.sheets.workbook import Workbook

FORMAT = 1

MAX_DEPTH = 64
MAX_NODES = 20_000
_MAX_FILE_BYTES = 20_000_000

NOT_ON_OFFER = object()

_FILE_KEYS = ("format", "game", "questions", "options", "tree")
_BRANCH_KEYS = ("ask", "yes", "no")
_LEAF_KEYS = ("do", "purity", "rows")
_BETWEEN_WORDS = re.compile(r"(?<=[^\W\d_])[\s_-]+(?=[^\W_])|\s*\?$")
_DECLINING = (PASS, DONE)
_THEN = "-> "
_FALLBACK = ", which is not on offer, so a choice at random"

_PROBE_GAMES = 40
_MAX_PROBE_DECISIONS = 200

# Kept outside the trees, so that playing does not change a tree that is one of a game's globals.
_VOCABULARIES: WeakKeyDictionary[Tree, dict[type, Vocabulary]] = WeakKeyDictionary()


class Tree:
    """A decision tree. `data` is an action's name, or `{"ask": question, "yes": data, "no": data}`.

    An action is the name of one of the game's goals, or else an option's label. Case does not matter.
    `str(tree)` is an outline.
    """

    def __init__(self, data: Any, *, _source: str = "The tree") -> None:
        self._root = _parse_tree(data, _source)
        self._source = _source
        self._saved = TreeFile(data, [], [])

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Tree:
        """Read a JSON file that `playbench train` saved, or that was written by hand."""
        saved = read_tree_file(path)
        tree = cls(saved.tree, _source=os.fspath(path))
        tree._saved = saved
        return tree

    def __str__(self) -> str:
        return format_tree(self._root)

    def advise(self, game: Any, me: Any, options: Any, chance: Any) -> Suggestion:
        """Return the tree's choice. Only the questions on the way to its leaf are asked.

        The reason is that way, and the confidence is the leaf's purity, if it has one. If the leaf's action is not on
        offer, the choice is random, the confidence is 0, and the reason says so.
        """
        vocabulary = self._vocabulary(type(game))
        node, path, answers = self._root, "", []
        while isinstance(node, Branch):
            name = vocabulary.find_question(node.question) or ""
            answer = bool(vocabulary.questions[name](game, me))
            answers.append(answer)
            path += f"{name}? {'yes' if answer else 'no'} {_THEN}"
            node = node.yes if answer else node.no
        reason = (path or f"always {_THEN}") + node.action
        choice = vocabulary.resolve(node.action, game, me, options, chance)
        if choice is NOT_ON_OFFER:
            return _TreeSuggestion(
                _random_choice(options, chance), 0.0, reason + _FALLBACK, _descent=(self._root, vocabulary, answers)
            )
        purity = None if node == Leaf(node.action) else node.purity  # a bare leaf is only a rule
        return _TreeSuggestion(choice, purity, reason, _descent=(self._root, vocabulary, answers))

    def check(self, game_class: type) -> None:
        """Raise `InputError` if the game lacks one of the tree's questions or actions.

        Call this in your tests, since `advise` checks only the questions.
        """
        vocabulary = self._vocabulary(game_class)
        actions = dict.fromkeys(node.action for node in walk(self._root) if isinstance(node, Leaf))
        doubtful = [action for action in actions if action not in self._saved.options]
        _check_actions(doubtful, game_class, vocabulary, self._source)

    def _vocabulary(self, game_class: type) -> Vocabulary:
        known = _VOCABULARIES.setdefault(self, {})
        if game_class not in known:
            known[game_class] = self._validate_vocabulary(Vocabulary(game_class))
        return known[game_class]

    def _validate_vocabulary(self, vocabulary: Vocabulary) -> Vocabulary:
        """Return a game's vocabulary, or raise InputError if it lacks one of the tree's questions."""
        if unknown := [name for name in self._saved.questions if not vocabulary.find_question(name)]:
            origin = f" (those of {self._saved.game})" if self._saved.game else ""
            raise InputError(
                f"{self._source} was trained on other questions{origin}: this game does not ask {unknown[0]!r}. "
                f"{_suggest_question(unknown[0], vocabulary)} Train it again."
            )
        for node in walk(self._root):
            if isinstance(node, Branch) and not vocabulary.find_question(node.question):
                raise InputError(
                    f"{self._source} asks {node.question!r}, which is not one of this game's questions. "
                    f"{_suggest_question(node.question, vocabulary)}"
                )
        return vocabulary


@dataclass(frozen=True, eq=False)
class _TreeSuggestion(Suggestion):
    """A tree's suggestion, which remembers the path to its leaf."""

    _descent: tuple[Node, Vocabulary, list[bool]] = field(kw_only=True, repr=False)
    """The root, the game's vocabulary, and the answer at each branch."""

    def __eq__(self, other: object) -> bool:
        """Compare as the plain `Suggestion` that this stands for."""
        return other == Suggestion(self.choice, self.confidence, self.reason)

    __hash__ = Suggestion.__hash__

    def _explanation(self) -> dict[str, Any]:
        node, vocabulary, answers = self._descent
        forks: list[dict[str, Any]] = []
        while isinstance(node, Branch):
            name, answer = vocabulary.find_question(node.question) or "", answers[len(forks)]
            node, other = (node.yes, node.no) if answer else (node.no, node.yes)
            actions = list(dict.fromkeys(leaf.action for leaf in _leaves(other)))
            forks.append(
                {"name": name, "words": first_doc_line(vocabulary.questions[name]), "answer": answer, "else": actions}
            )
        goal = vocabulary.find_goal(node.action)
        leaf = {
            "action": node.action,
            "words": first_doc_line(vocabulary.goals[goal]) if goal else "",
            "rows": node.rows,
        }
        return {"kind": "tree", "forks": forks, "leaf": leaf}

    def _training(self) -> str:
        rows = sum(leaf.rows for leaf in _leaves(self._descent[0]))
        return f"has done its training: it follows a tree that was fitted to {rows:,} moves" if rows else ""


def action_behind(suggestion: Suggestion) -> str | None:
    """Return the leaf's action, if the suggestion came from a tree that could follow it."""
    _, then, action = suggestion.reason.rpartition(_THEN)
    return action if then and not action.endswith(_FALLBACK) else None


def _suggest_question(question: str, vocabulary: Vocabulary) -> str:
    return nearest(question, vocabulary.questions) if vocabulary.questions else "It declares none."


def _random_choice(options: Any, chance: Any) -> Any:
    if isinstance(options, dict):
        return {axis: chance.uniform(low, high) for axis, (low, high) in options.items()}
    return chance.pick(options)


class TreeBot:
    """Plays a decision tree from a JSON file, written by hand or saved by `playbench train`."""

    def __init__(self, file: str) -> None:
        self._tree = _load_cached(file, _version_of(file))

    @classmethod
    def verify(cls, game_class: type, file: str) -> None:
        Tree.load(file).check(game_class)

    def choose(self, game: Any, me: Any, options: Any, chance: Any) -> Suggestion:
        return self._tree.advise(game, me, options, chance)


@lru_cache(maxsize=16)
def _load_cached(file: str, version: object) -> Tree:
    """Load a tree once for each `version` of its file, although each game has a new bot."""
    return Tree.load(file)


def _version_of(file: str) -> object:
    with suppress(OSError):
        status = Path(file).expanduser().stat()
        return status.st_ino, status.st_mtime_ns, status.st_size
    return None


# Nodes.


@dataclass(frozen=True)
class Leaf:
    """The end of a tree's path: a goal's name or an option's label."""

    action: str
    purity: float = 1.0
    """The share of the examples that came here in which the action was right."""
    rows: int = 0
    """How many examples came here; 0 in a tree written by hand."""


@dataclass(frozen=True)
class Branch:
    """One of the game's questions, with a subtree for each answer."""

    question: str
    yes: Node
    no: Node


Node = Leaf | Branch


def _parse_tree(data: object, source: str) -> Node:
    numbers = count(1)

    def node(data: object, path: tuple[str, ...]) -> Node:
        if len(path) > MAX_DEPTH:
            raise InputError(f"{source} is deeper than the limit of {MAX_DEPTH} questions.")
        if next(numbers) > MAX_NODES:
            raise InputError(f"{source} is larger than the limit of {MAX_NODES:,} questions and actions.")
        place = f"{source}, at {' > '.join(path) or 'the top'}"
        if not isinstance(data, dict):
            return _parse_leaf({"do": data}, place)
        if "do" in data:
            return _parse_leaf(data, place)
        _check_keys(data, _BRANCH_KEYS, _BRANCH_KEYS, place)
        if not isinstance(data["ask"], str) or not data["ask"].strip():
            raise InputError(f"{place}: 'ask' takes a question's name, not {data['ask']!r:.60}.")
        return Branch(data["ask"], node(data["yes"], (*path, "yes")), node(data["no"], (*path, "no")))

    return node(data, ())


def _leaves(root: Node) -> list[Leaf]:
    return [node for node in walk(root) if isinstance(node, Leaf)]


def as_data(node: Node) -> Any:
    if isinstance(node, Branch):
        return {"ask": node.question, "yes": as_data(node.yes), "no": as_data(node.no)}
    return node.action if node == Leaf(node.action) else {"do": node.action, "purity": node.purity, "rows": node.rows}


def walk(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, Branch):
        yield from walk(node.yes)
        yield from walk(node.no)


def format_tree(node: Node, indent: str = "") -> str:
    """Return the tree as indented text."""
    if isinstance(node, Leaf):
        return node.action + f"  ({node.purity:.0%} of {node.rows:,})" * bool(node.rows)
    deeper = indent + "  "
    asked = node.question.removesuffix("?")
    return f"{asked}?\n{deeper}yes: {format_tree(node.yes, deeper)}\n{deeper}no: {format_tree(node.no, deeper)}"


def _check_keys(data: dict[Any, Any], known: tuple[str, ...], needed: tuple[str, ...], place: str) -> None:
    for key in data:
        if key not in known:
            raise InputError(f"{place}: {key!r:.60} has no meaning here. {nearest(str(key), known)}")
    for key in needed:
        if key not in data:
            raise InputError(f"{place}: {key!r} is missing.")


def _parse_leaf(data: dict[Any, Any], place: str) -> Leaf:
    _check_keys(data, _LEAF_KEYS, (), place)
    action, purity, rows = data["do"], data.get("purity", 1.0), data.get("rows", 0)
    if type(action) is bool or not isinstance(action, str | int) or not str(action).strip():
        raise InputError(f"""{place}: expected an action's name or {{"ask", "yes", "no"}}, not {action!r:.60}.""")
    if type(purity) not in (int, float) or not 0 <= purity <= 1:
        raise InputError(f"{place}: 'purity' is a number from 0 to 1, not {purity!r:.60}.")
    if type(rows) is not int or rows < 0:
        raise InputError(f"{place}: 'rows' is a whole number from 0, not {rows!r:.60}.")
    return Leaf(str(action), float(purity), rows)


# A game's questions and goals.


@lru_cache(maxsize=4096)
def normalize_name(name: str) -> str:
    """Return a name in a form that is the same for `nearExit?`, `Near exit` and `NEAR_EXIT`, but not -1 and 1."""
    return _BETWEEN_WORDS.sub("", name.strip()).casefold()


def position_of(name: str, labels: Sequence[str]) -> int | None:
    """Return where `name` is among `labels`: as it is spelt, or else loosely."""
    if name in labels:
        return labels.index(name)
    return next((at for at, other in enumerate(labels) if normalize_name(other) == normalize_name(name)), None)


def first_doc_line(function: Callable[..., Any]) -> str:
    """Return the first line of a question's or a goal's docstring."""
    return (inspect.getdoc(function) or "").partition("\n")[0]


class Vocabulary:
    """A game's questions and goals, found by name however that is spelt."""

    def __init__(self, game_class: type) -> None:
        self.questions: dict[str, Callable[..., Any]] = questions(game_class)
        self.goals: dict[str, Callable[..., Any]] = goals(game_class)
        self._questions = {normalize_name(name): name for name in self.questions}
        self._goals = {normalize_name(name): name for name in self.goals}
        self._parameters = {name: list(inspect.signature(goal).parameters)[2:] for name, goal in self.goals.items()}

    def find_question(self, name: str) -> str | None:
        return name if name in self.questions else self._questions.get(normalize_name(name))

    def find_goal(self, name: str) -> str | None:
        return name if name in self.goals else self._goals.get(normalize_name(name))

    def answers(self, game: Any, me: Any) -> tuple[bool, ...]:
        return tuple(bool(question(game, me)) for question in self.questions.values())

    def takes_chance(self, goal: str) -> bool:
        return "chance" in self._parameters[goal]

    def resolve(self, action: str, game: Any, me: Any, options: Any, chance: Any) -> Any:
        """Return the option that a goal works out, or that has this label, or `NOT_ON_OFFER`.

        In a continuous decision `options` is the ranges, and only a goal can give a point.
        """
        is_continuous = isinstance(options, dict)
        goal = self.find_goal(action)
        if goal is None:
            at = None if is_continuous else position_of(action, [label(option) for option in options])
            if at is None and not is_continuous and options[-1] is None and position_of(action, _DECLINING) is not None:
                return None
            return NOT_ON_OFFER if at is None else options[at]
        choice = self.pursue(goal, game, me, options, chance).choice
        return choice if (choice is not None if is_continuous else choice in options) else NOT_ON_OFFER

    def pursue(self, goal: str, game: Any, me: Any, options: Any, chance: Any) -> Suggestion:
        """Return a goal's move. Its confidence is how likely a player who makes that move is to have this goal."""
        supplied = {"options": options.copy(), "chance": chance}
        answer = self.goals[goal](
            game, me, **{name: supplied[name] for name in self._parameters[goal] if name in supplied}
        )
        return answer if isinstance(answer, Suggestion) else Suggestion(answer)


# The file.


class TreeFile(NamedTuple):
    """The contents of a tree's JSON file."""

    tree: Any
    questions: list[str]
    """All the questions that the tree was trained on, asked or not."""
    options: list[str]
    """The actions that are known to be options' labels."""
    game: str = ""

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT} | {key: getattr(self, key) for key in _FILE_KEYS[1:]}


def read_tree_file(path: str | os.PathLike[str]) -> TreeFile:
    """Read a tree's file, which holds either a bare tree or an object with the format's version and the tree."""
    data = _read_json(Path(path))
    if not isinstance(data, dict) or not data.keys() & {"format", "tree"}:
        return TreeFile(data, [], [])
    if type(data.get("format", FORMAT)) is not int:
        raise InputError(f"{path}: 'format' must be a whole number without quotes, such as {FORMAT}.")
    if data.get("format", FORMAT) != FORMAT:
        raise InputError(
            f"{path} is in format {data['format']!r:.60}, but this version of Playbench reads trees in format "
            f"{FORMAT}. Train the tree again, or upgrade."
        )
    _check_keys(data, _FILE_KEYS, ("format", "tree"), f"{path} is not a tree")
    for key in ("questions", "options"):
        names = data.setdefault(key, [])
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise InputError(f"{path}: {key!r} must be a list of names.")
    return TreeFile(data["tree"], data["questions"], data["options"], str(data.get("game", "")))


def _read_json(path: Path) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for key, value in pairs:
            if key in found:
                raise InputError(f"{path}: {key!r:.60} is given twice in one object.")
            found[key] = value
        return found

    try:
        file = path.expanduser()
        if not file.exists():
            others = [other.name for other in file.parent.glob("*.json")]
            advice = nearest(path.name, others) if others else "Make one with: playbench train GAME --out FILE"
            raise InputError(f"There is no tree file {path}. {advice}")
        return json.loads(read_text(file, _MAX_FILE_BYTES), object_pairs_hook=without_repeats)
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    except json.JSONDecodeError as error:
        raise InputError(f"{path}, line {error.lineno}, column {error.colno}: not JSON ({error.msg}).") from None
    except RecursionError:
        raise InputError(f"{path} is nested too deeply to be a tree.") from None
    except (ValueError, RuntimeError):
        raise InputError(f"{path} is not a tree: it is not JSON text.") from None


# Misspelt actions.


def _check_actions(actions: Iterable[str], game_class: type, vocabulary: Vocabulary, source: str) -> None:
    sought = [action for action in actions if not vocabulary.find_goal(action)]
    if sought and (factory := _default_factory(game_class)):
        for problem in unknown_actions(sought, factory, vocabulary).values():
            raise InputError(
                f"""{source}: {problem} If it is a rare option, list it in the file: """
                """{"format": 1, "options": [NAME], "tree": ...}."""
            )


def unknown_actions(actions: Iterable[str], factory: GameFactory, vocabulary: Vocabulary) -> dict[str, str]:
    """Return a message for each action that is neither a goal nor an option.

    A game does not list its options, so random games look for them. If the later games still met new options, there are
    too many to tell, and only a misspelt goal is reported.
    """
    sought = {normalize_name(action): action for action in actions if not vocabulary.find_goal(action)}
    collector = _OptionCollector()
    referee = ListeningReferee(factory.game_class, [UniformBot() for _ in range(factory.players)], collector)
    known = 0
    for index in range(_PROBE_GAMES):
        if sought.keys() <= collector.met.keys():
            return {}
        if index == _PROBE_GAMES // 2:
            known = len(collector.met)
        with suppress(Exception, _StopProbe), redirect_stdout(io.StringIO()):  # a failure is for a real game to report
            referee.play(factory.new_game(Chance(game_key(0, index)), referee))
    if not collector.met or len(collector.met) > known:
        sought = {key: action for key, action in sought.items() if _is_like_a_goal(key, vocabulary)}
    return {
        action: f"{action!r} is neither a goal nor an option met in {_PROBE_GAMES} random games. "
        + nearest(action, [*vocabulary.goals, *collector.met.values()])
        for key, action in sought.items()
        if key not in collector.met
    }


def _is_like_a_goal(key: str, vocabulary: Vocabulary) -> bool:
    return bool(get_close_matches(key, list(map(normalize_name, vocabulary.goals)), cutoff=0.85))


class _StopProbe(BaseException):
    pass


class _OptionCollector(Listener):
    def __init__(self) -> None:
        self.met: dict[str, str] = {}

    def on_questions(self, game: Game[Any], questions: list[Question]) -> None:
        self.met |= {normalize_name(text): text for question in questions for text in question.decision.labels}
        if decisions_asked(game) > _MAX_PROBE_DECISIONS:
            raise _StopProbe


def _default_factory(game_class: Any) -> GameFactory | None:
    """Return the game with its default parameters and its own workbook; None if it cannot be played so."""
    parameters = {name: parameter.default for name, parameter in declarations_of(game_class, Parameter).items()}
    if any(value is ... for value in parameters.values()):
        return None
    with suppress(Exception), redirect_stdout(io.StringIO()):
        book = Workbook()
        if game_class.workbook:
            book = Workbook.open(Path(inspect.getfile(game_class)).parent / game_class.workbook)
        seats = game_class.seats
        return GameFactory(game_class, seats if isinstance(seats, int) else max(seats), parameters, book)
    return None
