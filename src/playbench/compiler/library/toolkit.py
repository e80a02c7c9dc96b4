"""The few parts of Playbench that are not translated as they stand: 64-bit arithmetic, copying and reflection."""

import functools
from typing import Any

from playbench.bots import trees
from playbench.bots.search import observations, rewards
from playbench.bots.selfplay import bot as selfplay
from playbench.bots.selfplay import facts, items
from playbench.bots.trees import Tree
from playbench.compiler.library.registry import c, left_to_python, pure, replaces
from playbench.core import chance, errors, record, redeal, rounds, serialize, stakes, view
from playbench.core.copying import Copier
from playbench.core.declarations import TRACKER_PREFIX
from playbench.core.factory import GameFactory
from playbench.core.snapshot import RoundLog, Snapshots

left_to_python(serialize.to_plain)
left_to_python(view.position)
left_to_python(errors.nearest)
left_to_python(stakes.has_stakes)
left_to_python(rounds.spread_of_a_round)
left_to_python(trees._version_of)
left_to_python(trees.read_tree_file)
pure(trees.normalize_name)
pure(observations.hashes_by_identity)
pure(rewards.has_own_evaluate)
pure(serialize.canonical)
pure(record.identifier)
pure(facts.hash_text)
pure(items.attribute_key)
pure(items.field_names)
pure(items.is_games_own)
pure(items.is_frozen)


@replaces(chance.mix)
def mix(word: int) -> Any:
    return c.mix_word(word)


@replaces(chance.game_key)
def game_key(seed: int, index: int) -> Any:
    return c.game_key(seed, index)


@replaces(chance.branch_key)
def branch_key(key: int, branch: int) -> Any:
    return c.branch_key(key, branch)


@replaces(chance.extend_hash)
def extend_hash(trail: int, value: int) -> Any:
    return c.fold_word(trail, value)


@replaces(chance.SplitMix64)
class SplitMix64:
    _state: int

    def _word(self) -> Any:
        self._state = state = c.next_word(self._state)
        return c.mix_word(state)

    def _below(self, count: int) -> Any:
        self._state = state = c.next_word(self._state)
        return c.word_below(state, count)

    def random(self) -> Any:
        self._state = state = c.next_word(self._state)
        return c.word_fraction(state)


@replaces(record.Record)
class Record:
    """The runtime knows how to compare and hash records."""

    def __init__(self, _source: str = "", /, **values: Any) -> None:
        hashed = frozenset([pair for pair in values.items() if isinstance(pair[1], str | int | float)])
        c.fill_record(self, values, hash(hashed))
        object.__setattr__(self, "_source", _source)


@replaces(Copier)
class NativeCopier:
    """The runtime knows which objects are shared."""

    def __init__(self, shared: Any) -> None:
        c.begin_copy(True)

    def copy_of(self, original: Any) -> Any:
        return c.copy_of(original)

    def pair(self, original: Any, twin: Any) -> Any:
        return c.pair_copy(original, twin)

    def clone(self, value: Any) -> Any:
        return c.clone(value)


@replaces(RoundLog)
class NativeRoundLog:
    snapshot: Any

    def copy(self, referee: Any) -> Any:
        snapshot = self.snapshot
        c.begin_copy(True)
        c.pair_copy(snapshot._factory, snapshot._factory)
        c.pair_copy(snapshot._referee, referee)
        return c.clone(snapshot)

    @staticmethod
    def _import(original: RoundLog) -> dict[str, Any]:
        return {"_copy_plan": None}


@replaces(Snapshots)
class NativeSnapshots:
    def sort_key(self, card: Any) -> str:
        return serialize.canonical(card)

    @staticmethod
    def _import(original: Snapshots) -> dict[str, Any]:
        return {"_shared": None, "_sort_keys": None}


@replaces(GameFactory)
class NativeGameFactory:
    def discard(self, game: Any) -> None:
        """The collector does not mind cycles."""


@replaces(Tree)
class NativeTree:
    game_vocabulary: Any
    """It is fixed for each program."""

    def _vocabulary(self, game_class: type) -> Any:
        return _validate_vocabulary(self, self.game_vocabulary)


@functools.cache
def _validate_vocabulary(tree: Any, words: Any) -> Any:
    return tree._validate_vocabulary(words)


@replaces(redeal._public_part)
def public_part(holder: Any) -> Any:
    twin = c.shallow_copy(holder)
    for name in c.attribute_names(twin):
        if name.removeprefix(TRACKER_PREFIX)[0] == "_":
            c.delete_attribute(twin, name)
    return twin


@replaces(view.attribute_items)
def attribute_items(holder: Any) -> Any:
    return c.attribute_items(holder)


@replaces(selfplay.call_with_numbers)
def call_with_numbers(address: int, numbers: list[int]) -> Any:
    return c.call_with_numbers(address, numbers)
