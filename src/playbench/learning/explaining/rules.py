"""Finding a short list of rules that imitates a bot's choices in one decision. The first rule that applies decides.

The list grows a rule at a time. For each promising action and place in the list, a small decision tree separates the
choices where the action would mend the list's answer from those where it would spoil it, and each path of that tree
is a candidate. The games are in three parts: one to find candidates, one to confirm them, and one held out.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from playbench.bots.trees import Branch, Node
from playbench.learning.examples import Example
from playbench.learning.explaining.clauses import Action, Condition, Mask, Offers, Positions
from playbench.learning.explaining.facts import PLAIN
from playbench.learning.explaining.watching import DecisionSample, Numbers
from playbench.learning.trees import fit

_MIN_CHOICES: Final = 60
_MIN_GAMES: Final = 8
_MAX_OPTIONS_NAMED: Final = 30
_MAX_RULES: Final = 10
_MAX_CONDITIONS: Final = 2
_TREES_A_STEP: Final = 3
_QUESTIONS_A_TREE: Final = 6
_MIN_GAIN: Final = 0.006
"""The share of the choices that a rule, or a condition, must put right."""
_COST_OF_ERROR: Final = 6
"""How steeply that share rises with how often the rule is wrong."""
_DISCOUNT: Final = 0.96
"""What is left of a rule's gain for each unit of its obscurity."""
_NAMES_BONUS: Final = 0.02
"""How much less often rules that name their options may agree, and still be preferred."""
_SURELY, _PROBABLY = 2.0, 1.3
"""Standard errors."""
_GRAIN: Final = 64
"""Gains are summed in whole 64ths, which is exact in any order."""


@dataclass(frozen=True)
class Rule:
    """A rule that imitates a bot. It applies if no earlier one did, its conditions hold, and its action is on offer."""

    text: str
    action: str
    conditions: list[str]
    share: float
    """The share of the held-out choices that it decides."""
    agreement: float | None
    """How often it gives the bot's pick there; None if it decided none."""


@dataclass(frozen=True)
class Imitation:
    """The rules for one decision, and how they do on choices that they were not fitted to."""

    rules: list[Rule]
    """Empty if the best rules were not surely better than the `baseline`."""
    agreement: float | None
    """How often the rules give the bot's pick. Where none applies, an option is taken at random."""
    baseline: float
    """How often the commonest pick among those on offer is the bot's."""
    held_out: int


class _Clause(NamedTuple):
    action: Action
    conditions: tuple[Condition, ...] = ()


def imitate(sample: DecisionSample) -> Imitation | None:
    """Return rules for a decision, or None if too few of its choices were seen."""
    if len(sample.read) < _MIN_CHOICES:
        return None
    parts = _parts(np.array([sample.choices[at].game for at in sample.read]))
    known, held_out = parts != 0, parts == 0
    offers = Offers(sample)
    baseline = offers.commonest(known).agreement
    nothing = Imitation([], None, float(baseline[held_out].mean()), int(held_out.sum()))
    if baseline[known].mean() > 1 - _MIN_GAIN:
        return nothing
    search = _Search(Positions(sample, known), 1 / offers.sizes, parts > 1, parts == 1)
    actions = offers.actions(known)
    clauses = search.best_list(actions, is_worth_naming=len(offers.names) <= _MAX_OPTIONS_NAMED)
    agreement = search.agreement(clauses)[held_out]
    if not _is_sure(agreement - baseline[held_out], _SURELY):
        return nothing
    return Imitation(search.in_words(clauses, held_out), float(agreement.mean()), nothing.baseline, nothing.held_out)


def _parts(games: NDArray[np.intp]) -> NDArray[np.intp]:
    """Return a number from 0 to 3 for each choice: the same for a whole game, unless the games are too few."""
    distinct, order = np.unique(games, return_inverse=True)
    return (order if len(distinct) >= _MIN_GAMES else np.arange(len(games)) * 12 // len(games)) % 4


def _is_sure(gains: Numbers, errors: float) -> bool:
    return bool(gains.sum() > errors * math.sqrt(np.square(gains).sum()))


class _Search:
    def __init__(self, positions: Positions, by_chance: Numbers, fitting: Mask, confirming: Mask) -> None:
        self._positions = positions
        self._by_chance = by_chance
        self._fitting, self._confirming, self._known = fitting, confirming, fitting | confirming
        self._min_gain = max(3.0, _MIN_GAIN * self._known.sum())
        self._answers = positions.answers[:, fitting].T.astype(np.float32)
        self._discounts = _DISCOUNT ** np.array([positions.obscurity((one,)) for one in positions.questions])

    def best_list(self, actions: list[Action], is_worth_naming: bool) -> list[_Clause]:
        """Return the best of some lists that grow from different starts, with named options only or with any action."""
        named = [action for action in actions if action.is_named]
        starts = [(self._default(named), named), (self._priorities(named), named)] * is_worth_naming
        starts += [(self._default(actions), actions)] * (len(named) < len(actions) or not starts)
        return max((self._grow(*start) for start in starts), key=self._worth)

    def agreement(self, clauses: list[_Clause]) -> Numbers:
        """Return, for each choice, the probability that a list gives the bot's pick."""
        agreement = self._by_chance
        for clause in reversed(clauses):
            agreement = np.where(self._applies(clause), clause.action.agreement, agreement)
        return agreement

    def in_words(self, clauses: list[_Clause], rows: Mask) -> list[Rule]:
        rules, deciders = [], self._deciders(clauses)[rows]
        for at, (action, conditions) in enumerate(clauses):
            words = [self._positions.words(condition) for condition in conditions]
            if words:
                text = f"{action.words} if {' and '.join(words)}"
            elif at and at == len(clauses) - 1 and (deciders <= at).all():
                text = f"otherwise {action.words}"
            else:
                text = action.words + " whenever it is on offer" * (action.is_named and not action.applies.all())
            agreement = action.agreement[rows][deciders == at]
            share = len(agreement) / len(deciders)
            rules.append(Rule(text, action.words, words, share, float(agreement.mean()) if share else None))
        return rules

    def _applies(self, clause: _Clause) -> Mask:
        return clause.action.applies & self._positions.holds(clause.conditions)

    def _deciders(self, clauses: list[_Clause]) -> NDArray[np.intp]:
        """Return, for each choice, the place of the first rule that applies, or else the length of the list."""
        return np.array([*map(self._applies, clauses), np.ones_like(self._known)]).argmax(axis=0)  # type: ignore[no-any-return]

    # Growing.

    def _worth(self, clauses: list[_Clause]) -> float:
        """Return a list's agreement, less a little for all that there is to read."""
        obscurity = sum(action.obscurity + self._positions.obscurity(conditions) for action, conditions in clauses)
        is_named = all(action.is_named for action, _ in clauses)
        return float(self.agreement(clauses)[self._known].mean()) - _MIN_GAIN / 2 * obscurity + _NAMES_BONUS * is_named

    def _default(self, actions: list[Action]) -> list[_Clause]:
        """Return a list with the best action that always applies, if there is one."""
        always = [_Clause(action) for action in actions if action.applies.all()]
        return max(([clause] for clause in always), key=self._worth, default=[])

    def _priorities(self, actions: list[Action]) -> list[_Clause]:
        """Return a list with no conditions, in which each action is the surest for the choices that are left."""
        clauses: list[_Clause] = []
        left = self._known
        while len(clauses) < _MAX_RULES and left.any() and actions:
            surest = max(actions, key=lambda one: one.agreement[left].sum() / (one.applies[left].sum() + 1))
            clauses.append(_Clause(surest))
            left = left & ~surest.applies
        return self._tidy(clauses)

    def _grow(self, clauses: list[_Clause], actions: list[Action]) -> list[_Clause]:
        for _ in range(_MAX_RULES + 2):
            if len(clauses) == _MAX_RULES or not (found := self._best_addition(clauses, actions)):
                break
            place, clause = found
            clauses = self._tidy([*clauses[:place], clause, *clauses[place:]])
        return self._shorten(clauses)

    def _best_addition(self, clauses: list[_Clause], actions: list[Action]) -> tuple[int, _Clause] | None:
        so_far, deciders = self.agreement(clauses), self._deciders(clauses)
        changes = np.array([(action.agreement - so_far) * action.applies for action in actions])
        best, best_worth = None, 0.0
        for place, at, is_promising in self._leads(changes, deciders, len(clauses), actions):
            gains = changes[at] * (deciders >= place)
            for conditions in self._paths(gains) if is_promising else [()]:
                conditions = self._simplest(conditions, gains, self._fitting)
                here = gains * self._positions.holds(conditions)
                gain = here[self._known].sum()
                worth = gain * _DISCOUNT ** (actions[at].obscurity + self._positions.obscurity(conditions))
                clause = _Clause(actions[at], conditions)
                if (
                    worth > best_worth
                    and self._pays(clause, gains, deciders >= place)
                    and _is_sure(here[self._confirming], _PROBABLY)
                ):
                    best, best_worth = (place, clause), worth
        return best

    def _pays(self, clause: _Clause, gains: Numbers, reaches: Mask) -> bool:
        """Return whether a rule gains enough to be worth reading. An obscure, rough one must gain more."""
        rows = self._known & reaches & self._applies(clause)
        error = 1 - clause.action.agreement[rows].mean() if rows.any() else 1
        obscurity = clause.action.obscurity - PLAIN + self._positions.obscurity(clause.conditions)
        return bool(gains[rows].sum() >= self._min_gain * (1 + _COST_OF_ERROR * error * obscurity))

    def _leads(
        self, changes: Numbers, deciders: NDArray[np.intp], length: int, actions: list[Action]
    ) -> Iterator[tuple[int, int, bool]]:
        """Yield places and actions to try: the best with no condition, and those for which a tree is worth growing."""
        whole = np.rint(changes[:, self._fitting] * _GRAIN).astype(np.float32)
        sides = np.vstack([np.maximum(whole, 0), np.maximum(-whole, 0)])
        totals, if_yes = np.zeros((len(sides), 1)), np.zeros((len(sides), self._answers.shape[1]))
        plain, promise = np.zeros((2, length + 1, len(actions)))
        for place in range(length, -1, -1):
            rows = deciders[self._fitting] == place
            totals += sides[:, rows].sum(axis=1, keepdims=True)
            if_yes += sides[:, rows] @ self._answers[rows]
            mended, spoilt = np.split(np.hstack([totals, if_yes, totals - if_yes]), 2)
            plain[place] = mended[:, 0] - spoilt[:, 0]
            promise[place] = (mended**3 / (mended + spoilt + 1) ** 2).max(axis=1)
        discounts = _DISCOUNT ** np.array([action.obscurity for action in actions])
        for scores, is_promising in ((plain * discounts, False), (promise * discounts, True)):
            places = length - scores[::-1].argmax(axis=0)  # the latest of equally good places
            for at in np.argsort(-scores.max(axis=0), kind="stable")[:_TREES_A_STEP]:
                if scores[places[at], at] > _GRAIN * self._min_gain / 3:
                    yield int(places[at]), int(at), is_promising

    def _paths(self, gains: Numbers) -> Iterator[tuple[Condition, ...]]:
        """Yield the conditions on the way to each node of a tree that tells gains from losses."""
        positions, whole = self._positions, np.rint(gains[self._fitting] * _GRAIN)
        if not (asked := self._shortlist(whole)):
            return
        examples: Counter[Example] = Counter()
        rows = np.flatnonzero(whole)
        for answers, gain in zip(self._answers[:, asked][rows].tolist(), whole[rows].tolist(), strict=True):
            examples[Example(tuple(answers), ("gain" if gain > 0 else "loss",))] += int(abs(gain))

        def below(node: Node, path: tuple[Condition, ...]) -> Iterator[tuple[Condition, ...]]:
            if isinstance(node, Branch):
                question = positions.questions[int(node.question)]
                for child, condition in ((node.yes, question), (node.no, positions.opposite(question))):
                    yield (*path, condition)
                    yield from below(child, (*path, condition))

        yield from below(fit(examples, list(map(str, asked)), _MAX_CONDITIONS), ())
        for question in (positions.questions[at] for at in asked[:3]):  # a tree takes no account of obscurity
            yield from [(question,), (positions.opposite(question),)]

    def _shortlist(self, gains: Numbers) -> list[int]:
        """Return the questions that best tell gains from losses: in all, and on the better side of the best."""
        first = self._most_telling(gains)
        if not first:
            return []
        yes = self._answers[:, first[0]]
        is_yes_better = (gains * yes).sum() / max(1, (abs(gains) * yes).sum()) > gains.sum() / abs(gains).sum()
        return list(dict.fromkeys(first + self._most_telling(gains * (yes if is_yes_better else 1 - yes))))

    def _most_telling(self, gains: Numbers) -> list[int]:
        """Return the best question about each of the facts that best tell gains from losses, by Gini's measure."""
        gain, weight = (np.array([gains, abs(gains)], np.float32) @ self._answers).astype(float)
        total, total_weight = gains.sum(), abs(gains).sum()
        split = gain**2 / (weight + 1) + (total - gain) ** 2 / (total_weight - weight + 1)
        scores = (split - total**2 / (total_weight + 1)) * self._discounts**2
        best: dict[int, int] = {}
        for at in np.argsort(-scores, kind="stable"):
            if scores[at] <= 0 or len(best) == _QUESTIONS_A_TREE:
                break
            best.setdefault(self._positions.questions[at].fact, int(at))
        return list(best.values())

    # Tidying.

    def _tidy(self, clauses: list[_Clause]) -> list[_Clause]:
        """Return a list without the rules and conditions that no longer pay, and with the best bounds."""
        for at in reversed(range(len(clauses))):
            action, conditions = clauses[at]
            reaches = (self._deciders(clauses) >= at) & action.applies
            gains = (action.agreement - self.agreement(clauses[at + 1 :])) * reaches
            conditions = self._simplest(self._plainest(conditions, gains), gains, self._known)
            clause = _Clause(action, conditions)
            clauses = clauses[:at] + [clause] * self._pays(clause, gains, reaches) + clauses[at + 1 :]
        return clauses

    def _shorten(self, clauses: list[_Clause]) -> list[_Clause]:
        """Return a list without its least useful rules. The rougher a list is, the less its details are worth."""
        while len(clauses) > 1:
            agreement = self.agreement(clauses)[self._known]
            shorter = max(([*clauses[:at], *clauses[at + 1 :]] for at in range(len(clauses))), key=self._worth)
            loss = agreement.sum() - self.agreement(shorter)[self._known].sum()
            if loss >= self._min_gain * (1 + 2 * _COST_OF_ERROR * (1 - agreement.mean())):
                break
            clauses = shorter
        return clauses

    def _plainest(self, conditions: tuple[Condition, ...], gains: Numbers) -> tuple[Condition, ...]:
        """Return conditions in which each has given way to any less obscure one that does about as well."""
        positions = self._positions
        for at in range(len(conditions)):
            here = gains * (self._known & positions.holds(conditions[:at] + conditions[at + 1 :]))
            whole = np.rint(here[self._fitting] * _GRAIN).astype(np.float32)
            if_yes = whole @ self._answers
            yes, no = (positions.questions[(one * self._discounts).argmax()] for one in (if_yes, whole.sum() - if_yes))
            best = max(
                (conditions[at], yes, positions.opposite(no)),
                key=lambda one: here[positions.holds((one,))].sum() * _DISCOUNT ** positions.obscurity((one,)),
            )
            conditions = (*conditions[:at], best, *conditions[at + 1 :])
        return tuple(sorted(conditions, key=lambda one: positions.obscurity((one,))))

    def _simplest(self, conditions: tuple[Condition, ...], gains: Numbers, rows: Mask) -> tuple[Condition, ...]:
        """Return conditions with their best bounds, without any that gains too little."""
        holds = self._positions.holds
        for at in range(len(conditions)):
            others = conditions[:at] + conditions[at + 1 :]
            best = self._best_bound(conditions[at], gains, rows & holds(others))
            conditions = (*conditions[:at], best, *conditions[at + 1 :])
        gain = gains[rows & holds(conditions)].sum()
        for at in reversed(range(len(conditions))):
            others = conditions[:at] + conditions[at + 1 :]
            if gain - gains[rows & holds(others)].sum() < max(self._min_gain / 2, 0.03 * gain):
                return self._simplest(others, gains, rows)
        return conditions

    def _best_bound(self, condition: Condition, gains: Numbers, rows: Mask) -> Condition:
        """Return the condition with the bound that gains the most, in as few digits as give the same answers."""
        sign = 1 if condition.is_lower_bound else -1
        values = -sign * self._positions.values[condition.fact]
        rows = rows & (gains != 0) & ~np.isnan(values)
        distinct, places = np.unique(values[rows], return_inverse=True)
        if not len(distinct):
            return condition
        at = int(np.cumsum(np.bincount(places, gains[rows])).argmax())
        limit = distinct[at + 1] if at + 1 < len(distinct) else math.inf
        if condition.is_lower_bound and distinct[at] <= -1 < limit == 0:  # "some" says more than "at least 2"
            return condition._replace(bound=1.0)
        rounded = (math.ceil(distinct[at] * 10**digits) / 10**digits for digits in range(10))
        return condition._replace(bound=0.0 - sign * next((one for one in rounded if one < limit), distinct[at]))
