"""The two halves of a rule, each with its words: the action that it takes, and the conditions under which it does."""

import math
import re
from itertools import combinations
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.learning.explaining.facts import OBSCURE, PLAIN, Fact, Trait
from playbench.learning.explaining.watching import Columns, DecisionSample, Numbers

Mask = NDArray[np.bool_]

_MAX_NAMED: Final = 24
_MAX_ORDERS: Final = 8
_MAX_FILTERS: Final = 10
_MAX_PAIRED: Final = 7
_MAX_CUTS: Final = 12
_MIN_ROWS: Final = 4

_NOT_THE_NOUN: Final = re.compile(r"^(.*'s? |my |the )?(highest |lowest )?")


# Actions.


class Action(NamedTuple):
    """A way to pick: an option by its name, or by its traits."""

    words: str
    obscurity: float
    is_named: bool
    applies: Mask
    """For each choice, whether the action gives one of the options."""
    agreement: Numbers
    """For each choice, the probability that it gives the bot's pick. Options that tie are equally likely."""


class Offers:
    """The options of the choices that were read, all in one row."""

    def __init__(self, sample: DecisionSample) -> None:
        choices = [sample.choices[at] for at in sample.read]
        self.sizes = np.array([len(choice.names) for choice in choices])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.picks = self.starts + [choice.pick for choice in choices]
        self.names, self.codes = np.unique([name for choice in choices for name in choice.names], return_inverse=True)
        self.traits = sample.traits

    def taking(self, allowed: Mask, words: str, obscurity: float = PLAIN, is_named: bool = False) -> Action:
        """Return the action that takes any of the allowed options."""
        counts = np.add.reduceat(allowed, self.starts, dtype=np.int32)
        return Action(words, obscurity, is_named, counts > 0, allowed[self.picks] / np.maximum(counts, 1))

    def highest(self, values: Numbers) -> Mask:
        """Return the options that have the highest value of their choice. One whose value is NaN never has."""
        return values == np.repeat(np.fmax.reduceat(values, self.starts), self.sizes)  # type: ignore[no-any-return]

    def times_picked(self, rows: Mask) -> NDArray[np.intp]:
        return np.bincount(self.codes[self.picks[rows]], minlength=len(self.names))

    def commonest(self, rows: Mask) -> Action:
        """Return the action to beat: of the options on offer, that which was picked most often in some choices."""
        return self.taking(self.highest(self.times_picked(rows)[self.codes].astype(float)), "")

    def actions(self, rows: Mask) -> list[Action]:
        """Return the actions that explain some of the choices `rows` best, the least obscure first."""
        times = self.times_picked(rows)
        actions = [
            self.taking(self.codes == code, str(self.names[code]), is_named=True)
            for code in np.argsort(-times, kind="stable")[:_MAX_NAMED]
            if times[code]
        ]
        actions += self._actions_by_traits(rows)
        distinct = {(one.applies.tobytes(), one.agreement.tobytes()): one for one in _least_obscure(actions)[::-1]}
        return _least_obscure(list(distinct.values())[::-1])

    def _actions_by_traits(self, rows: Mask) -> list[Action]:
        def merit(action: Action) -> float:
            """Return how far it beats chance, in standard errors or so."""
            here = rows & action.applies
            gain = (action.agreement[here] - 1 / self.sizes[here]).sum()
            return float(gain / math.sqrt(here.sum() + 10) / action.obscurity**0.25)

        def best_by(trait: Trait, sign: int, values: Numbers, among: Trait | None = None) -> Action:
            obscurity = trait.obscurity + (among.obscurity if among else 0)
            return self.taking(self.highest(sign * values), _superlative(trait, sign, among), obscurity)

        orders, filters = [], []
        for trait, values in zip(*self.traits, strict=True):
            if trait.kind == "statement":
                filters.append(
                    (self.taking(values > 0, f"any option {trait.words}", trait.obscurity), trait, values > 0)
                )
            else:
                orders += [(best_by(trait, sign, values), trait, sign, values) for sign in (1, -1)]
        orders = sorted(orders, key=lambda order: -merit(order[0]))[:_MAX_ORDERS]
        filters = sorted(filters, key=lambda one: -merit(one[0]))[:_MAX_FILTERS]
        both = [
            best_by(trait, sign, np.where(allowed, values, np.nan), among)
            for _, trait, sign, values in orders
            for _, among, allowed in filters
        ]
        place = np.arange(len(self.codes)) - np.repeat(self.starts, self.sizes)
        first = self.taking(place == 0, "the first on offer", OBSCURE)
        best_of_both = sorted(both, key=lambda action: -merit(action))[: 2 * _MAX_ORDERS]
        return [*(one[0] for one in orders), *(one[0] for one in filters), *best_of_both, first]


def _least_obscure(actions: list[Action]) -> list[Action]:
    return sorted(actions, key=lambda action: action.obscurity)


def _superlative(trait: Trait, sign: int, among: Trait | None) -> str:
    most, least = ("most", "fewest") if trait.kind == "count" else ("highest", "lowest")
    words = f"the {most if sign > 0 else least} {trait.words}"
    if among:
        return f"{words} among those {among.words}"
    return words if trait.words == "number" else f"the one with {words}"


# Conditions.


class Condition(NamedTuple):
    """That a fact is at least, or at most, some bound."""

    fact: int
    bound: float
    is_lower_bound: bool


class Positions:
    """The facts of the choices that were read, and the yes-or-no questions that can be asked of them."""

    def __init__(self, sample: DecisionSample, rows: Mask) -> None:
        """Keep the facts that vary among the choices `rows`, and add sums, differences and ratios of the plainest."""
        keys, values = _varying(sample.facts, rows)
        keys, self.values = _varying(_with_pairs(Columns(keys, values)), rows)
        self.facts = keys
        self.questions: list[Condition] = []
        met, answers = set(), []
        for fact, values in enumerate(self.values):
            for bound in _cuts(values[rows]):
                answer = values >= bound
                key = np.packbits(answer[rows] ^ answer[rows][0]).tobytes()
                if key not in met and _MIN_ROWS <= answer[rows].sum() <= rows.sum() - _MIN_ROWS:
                    met.add(key)
                    answers.append(answer)
                    self.questions.append(Condition(fact, bound, True))
        self.answers: Mask = np.array(answers, bool).reshape(len(answers), len(rows))

    def holds(self, conditions: tuple[Condition, ...]) -> Mask:
        holds = np.ones(self.values.shape[1], bool)
        for fact, bound, is_lower_bound in conditions:
            holds &= self.values[fact] >= bound if is_lower_bound else self.values[fact] <= bound
        return holds

    def opposite(self, question: Condition) -> Condition:
        values = self.values[question.fact]
        below = values[values < question.bound]
        return Condition(question.fact, float(below.max()) if len(below) else -math.inf, False)

    def obscurity(self, conditions: tuple[Condition, ...]) -> float:
        return sum(self.facts[condition.fact].obscurity for condition in conditions)

    def words(self, condition: Condition) -> str:
        return condition_in_words(self.facts[condition.fact], condition.bound, condition.is_lower_bound)


def _varying(facts: Columns[Fact], rows: Mask) -> Columns[Fact]:
    known = facts.values[:, rows]
    varies = np.fmax.reduce(known, axis=1) > np.fmin.reduce(known, axis=1)
    is_kept = varies & ~(np.isnan(known).any(axis=1) & np.array([key.kind == "cell" for key in facts.keys], bool))
    return Columns([key for key, kept in zip(facts.keys, is_kept, strict=True) if kept], facts.values[is_kept])


def _with_pairs(facts: Columns[Fact]) -> Columns[Fact]:
    plain = [
        (key.subject, values)
        for key, values in zip(*facts, strict=True)
        if key.kind == "number" and key.obscurity == PLAIN and key.subject != "the round"
    ]
    pairs: dict[Fact, Numbers] = {}
    for one, other in combinations(plain[:_MAX_PAIRED], 2):
        (small, smalls), (large, larges) = sorted([one, other], key=lambda pair: np.nanmean(pair[1]))
        pairs[Fact("number", f"{large} + {small}", "", OBSCURE)] = larges + smalls
        pairs[Fact("difference", large, small, OBSCURE)] = larges - smalls
        if not (larges <= 0).any():
            pairs[Fact("number", f"{small} / {large}", "", OBSCURE)] = smalls / larges
    return Columns([*facts.keys, *pairs], np.vstack([facts.values, *pairs.values()]))


def _cuts(values: Numbers) -> list[float]:
    """Return some of a fact's values at which to divide it: all, if they are few."""
    ordered = np.sort(values[~np.isnan(values)])
    distinct = np.unique(ordered)
    if len(distinct) > _MAX_CUTS:
        shares = np.array([0.01, 0.03, *np.linspace(0, 1, _MAX_CUTS - 1)[1:-1], 0.97, 0.99])
        distinct = np.unique([ordered[0], *ordered[(shares * len(ordered)).astype(int)]])
    return [float(value) for value in distinct[1:]]


def condition_in_words(fact: Fact, bound: float, is_lower_bound: bool) -> str:
    """Return a condition as a clause.

    >>> condition_in_words(Fact("number", "my chips"), 3, True)
    'my chips are at least 3'
    >>> condition_in_words(Fact("copies", "I", "Gold"), 0, False)
    'I own no Gold'
    """
    subject, noun = fact.subject, fact.noun
    amount = f"at {'least' if is_lower_bound else 'most'} {bound:.10g}"
    is_none = not is_lower_bound and bound == 0
    be, have = ("are", "have") if _is_plural(subject) else ("is", "has")
    have = "own" if subject == "I" else have
    match fact.kind:
        case "statement" if noun == "true":
            return f"{subject} is {'true' if is_lower_bound else 'false'}"
        case "statement":
            return f"{subject} {be} {'' if is_lower_bound else 'not '}{noun}"
        case "size" if is_none or (is_lower_bound and bound == 1):
            return f"{subject} {be} {'' if is_none else 'not '}empty"
        case "size":
            return f"the size of {subject} is {amount}"
        case "copies":
            return f"{subject} {have} {'no' if is_none else amount + ' of' * noun[:1].isdigit()} {noun}"
        case "offer" if is_none or (is_lower_bound and bound == 1):
            return f"there is {'no' if is_none else 'an'} option {noun}"
        case "offer":
            return f"there {'is' if bound == 1 else 'are'} {amount} option{'s' * (bound != 1)} {noun}"
        case "difference":
            return f"{subject} - {noun} is {amount}" if bound else f"{subject} {be} {amount[:-1]}{noun}"
        case "count":
            return f"{subject} {have} {'none' if is_none else amount} {noun}"
    return f"{subject} {be} {amount}"


def _is_plural(subject: str) -> bool:
    """Return whether a subject's first noun looks plural, as in "my chips" and "chips_on_card" but not "progress"."""
    noun = re.split("[ _]", _NOT_THE_NOUN.sub("", subject))[0]
    is_formula = re.search(r" [-+/] |\[", subject)
    return len(noun) > 3 and noun.endswith("s") and not noun.endswith(("ss", "us", "is")) and not is_formula
