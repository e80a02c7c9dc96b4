"""A decision tree that advises a player."""

import os
from typing import Any
from weakref import WeakKeyDictionary

from playbench.bots.trees import files, nodes
from playbench.bots.trees.descent import Descent
from playbench.bots.trees.nodes import Fork, Leaf
from playbench.bots.trees.vocabulary import NOT_ON_OFFER, Vocabulary
from playbench.core.decisions import Suggestion
from playbench.core.errors import InputError, nearest

_THEN = "-> "
_FALLBACK = ", which is not on offer, so a choice at random"

# Kept outside the trees, so that playing does not change a tree that is one of a game's globals.
_VOCABULARIES: "WeakKeyDictionary[Tree, dict[type, Vocabulary]]" = WeakKeyDictionary()


class Tree:
    """`data` is an action's name, or `{"ask": question, "yes": data, "no": data}`.

    An action is the name of one of the game's goals, or else an option's label. Case does not matter.
    """

    def __init__(self, data: Any, *, _source: str = "The tree") -> None:
        self._root = nodes.parse(data, _source)
        self._source = _source
        self._saved = files.Saved(data, [], [])

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Tree":
        """Read a JSON file that `playbench train` saved, or that was written by hand."""
        saved = files.read(path)
        tree = cls(saved.tree, _source=os.fspath(path))
        tree._saved = saved
        return tree

    def __str__(self) -> str:
        return nodes.outline(self._root)

    def advise(self, game: Any, me: Any, options: Any, chance: Any) -> Suggestion:
        """Follow the game's answers to a leaf. If its action is not on offer, choose at random, with no confidence."""
        words = self._vocabulary(type(game))
        node, path, answers = self._root, "", []
        while isinstance(node, Fork):
            name = words.question_called(node.question) or ""
            is_so = bool(words.questions[name](game, me))
            answers.append(is_so)
            path += f"{name}? {'yes' if is_so else 'no'} {_THEN}"
            node = node.yes if is_so else node.no
        reason = (path or f"always {_THEN}") + node.action
        choice = words.resolve(node.action, game, me, options, chance)
        if choice is NOT_ON_OFFER:
            return Descent(_at_random(options, chance), 0.0, reason + _FALLBACK, _way=(self._root, words, answers))
        return Descent(choice, node.purity, reason, _way=(self._root, words, answers))

    def check(self, game_class: type) -> None:
        """Raise InputError if the game lacks one of the tree's questions or actions."""
        from playbench.bots.trees.probing import check_actions

        words = self._vocabulary(game_class)
        actions = dict.fromkeys(node.action for node in nodes.walk(self._root) if isinstance(node, Leaf))
        doubtful = [action for action in actions if action not in self._saved.options]
        check_actions(doubtful, game_class, words, self._source)

    def _vocabulary(self, game_class: type) -> Vocabulary:
        known = _VOCABULARIES.setdefault(self, {})
        if game_class not in known:
            known[game_class] = self._fitting(Vocabulary(game_class))
        return known[game_class]

    def _fitting(self, words: Vocabulary) -> Vocabulary:
        """Return a game's vocabulary, or raise InputError if it lacks one of the tree's questions."""
        if unknown := [name for name in self._saved.questions if not words.question_called(name)]:
            origin = f" (those of {self._saved.game})" if self._saved.game else ""
            raise InputError(
                f"{self._source} was trained on other questions{origin}: this game does not ask {unknown[0]!r}. "
                f"{_instead(unknown[0], words)} Train it again."
            )
        for node in nodes.walk(self._root):
            if isinstance(node, Fork) and not words.question_called(node.question):
                raise InputError(
                    f"{self._source} asks {node.question!r}, which is not one of this game's questions. "
                    f"{_instead(node.question, words)}"
                )
        return words


def action_behind(suggestion: Suggestion) -> str | None:
    """The leaf's action, if the suggestion came from a tree that could follow it."""
    _, then, action = suggestion.reason.rpartition(_THEN)
    return action if then and not action.endswith(_FALLBACK) else None


def _instead(question: str, words: Vocabulary) -> str:
    return nearest(question, words.questions) if words.questions else "It declares none."


def _at_random(options: Any, chance: Any) -> Any:
    if isinstance(options, dict):
        return {axis: chance.uniform(low, high) for axis, (low, high) in options.items()}
    return chance.pick(options)
