"""Finding likely mistakes in a rule: traps in its wording, boards with no first move, and stalemates."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import Final, NamedTuple

from playbench import InputError, nearest
from playbench.hidden_rules.board import BUCKETS_IN, CELLS, ORDERS, Board, Look, bits_of, parse_value
from playbench.hidden_rules.boards.generators import BoardSource
from playbench.hidden_rules.episode import Episode, Finish
from playbench.hidden_rules.interpreter import Tabulator
from playbench.hidden_rules.java_random import JavaRandom
from playbench.hidden_rules.language.parser import KEYS, literals_of
from playbench.hidden_rules.language.rules import (
    NAMES,
    Arithmetic,
    Atom,
    Comparison,
    Constant,
    Expression,
    LiteralTest,
    Name,
    RuleError,
    RuleSet,
    SourcePosition,
    Union,
)

BOARDS_TRIED: Final = 500
_MAX_WORK: Final = 2_000_000
"""The most verdicts of an atom on a piece, which cuts the search short for huge rules and boards."""
_TRIES_TO_SHRINK: Final = 8


class Trap(NamedTuple):
    """A warning about something that is allowed in a rule, but seldom meant."""

    position: SourcePosition
    kind: str
    problem: str


def find_traps(rules: RuleSet, looks: Sequence[Look]) -> list[Trap]:
    """Return the rule's traps on boards whose pieces have one of `looks`, in the order of the text."""
    traps = [
        Trap(position, "ignored", "An order holds cells and lists of cells. This is skipped.")
        for position in rules.skipped
    ]
    traps += [
        Trap(row.position, "never", "A row whose counter is 0 is always skipped.")
        for row in rules.rows
        if not row.count
    ]
    reader = _Linter(looks)
    for atom in rules.atoms:
        traps += [*reader.typos(atom)] or reader.dead_ends(atom)  # a slip is the better explanation of a dead end
    return sorted(traps)


def first_typo(rules: RuleSet, looks: Sequence[Look]) -> RuleError | None:
    """Return the error for the first misspelt or unknown word, which would make play follow another rule.

    A value that is only absent from these boards, such as a fifth color, does not count.
    """
    reader = _Linter(looks)
    for trap in (trap for atom in rules.atoms for trap in reader.typos(atom)):
        if trap.kind in ("unknown-key", "unknown-variable", "unquoted") or "Did you mean" in trap.problem:
            return RuleError(trap.position, f"{trap.problem} Correct the rule, or set the boards that it is for.")
    return None


class _Linter:
    def __init__(self, looks: Sequence[Look]) -> None:
        self._looks, self._tabulator = looks, Tabulator(looks)
        self._values: dict[str, dict[str, None]] = {}
        for look in looks:
            for name, text in look.properties.items():
                self._values.setdefault(name, {})[text] = None

    def typos(self, atom: Atom) -> Iterator[Trap]:
        for position, key, value in atom.written:
            if key not in KEYS and key not in self._values:
                effect = "Images fail" if all(look.image for look in self._looks) else "Plain pieces always pass"
                advice = _advice(key, [*KEYS, *self._values])
                yield Trap(position, "unknown-key", f"No piece has a property {key!r}. {effect} this test.{advice}")
            elif key in ("pos", "postpos") and isinstance(value, Expression):
                for part in value.walk():
                    if isinstance(part, Constant) and isinstance(part.value, int) and part.value not in CELLS:
                        yield Trap(part.position, "never", f"There is no cell {part.value}: they count from 1 to 36.")
            elif isinstance(value, Expression) and key != "count":
                is_literal = key not in ("code", "bucket") and literals_of(value)
                yield from self._literal_typos(key, value) if is_literal else self._expression_typos(key, value)

    def dead_ends(self, atom: Atom) -> list[Trap]:
        """Return the reasons why the atom can never allow a move, or can fail."""
        traps = [self._failing(test) for test in atom.tests if not any(map(test.passes, self._looks))]
        for clause in atom.clauses:
            table = self._tabulator.table(clause)
            if table and not any(table):
                traps.append(
                    Trap(clause.position, "never", f"This {clause.key} lets no move through, whatever is played.")
                )
            elif fault := next((entry for entry in table or () if isinstance(entry, RuleError)), None):
                traps.append(
                    Trap(fault.position, "may-fail", f"This can end an episode with an error. {fault.problem}")
                )
        numbered = [places.cells for places in (*atom.places, atom.final_places) if places and not places.orders]
        reasons = {
            "its count is 0": not atom.count,
            "its code or its bucket is always empty": not atom.buckets,
            "its lists of cells have none in common": not any(all(c >> cell & 1 for c in numbered) for cell in CELLS),
            "no piece passes all of its tests": not any(map(atom.fits, self._looks)),
        }
        reason = next((reason for reason, holds in reasons.items() if holds), "")
        return traps or [Trap(atom.position, "never", f"This atom never allows a move: {reason}.")] * bool(reason)

    def _failing(self, test: LiteralTest) -> Trap:
        return Trap(test.position, "never", f"No piece passes this test of {test.key}. {self._choice(test.key, '')}")

    def _literal_typos(self, key: str, value: Expression) -> Iterator[Trap]:
        items = value.items if isinstance(value, Union) else [value]
        literals = literals_of(value)
        ignores_case = all(isinstance(literal, str) for literal in literals)
        for item, text in zip(items, map(str, literals), strict=True):
            test = LiteralTest(
                item.position, key, frozenset({text}), capitals=frozenset({text.upper()}) if ignores_case else None
            )
            if not any(map(test.passes, self._looks)):
                is_variable = isinstance(item, Name) and item.variable
                advice = (
                    f"Here it is a word. For the variable, write {text}+0." if is_variable else self._choice(key, text)
                )
                yield Trap(item.position, "never", f"No piece has the {key} {text!r}. {advice}")

    def _expression_typos(self, key: str, part: Expression) -> Iterator[Trap]:
        if word := _unquoted_word(part, key):
            yield Trap(part.position, "unquoted", f'This is read as arithmetic, and matches nothing. Write "{word}".')
            return
        if isinstance(part, Name):
            yield from self._name_typos(part)
        elif isinstance(part, Comparison):
            yield from self._comparison_typos(part)
        for inner in part.parts():
            yield from self._expression_typos(key, inner)

    def _name_typos(self, name: Name) -> Iterator[Trap]:
        if name.variable:
            known = [*self._values, "pos", "bucket"]
            for field in {name.variable.field, name.variable.key} - {"", *known}:
                problem = f"No piece has a property {field!r}, so {name.text} is always empty.{_advice(field, known)}"
                yield Trap(name.position, "unknown-variable", problem)
            return
        first, dot, rest = name.text.partition(".")
        texts = [text for values in self._values.values() for text in values if text.upper() == name.text.upper()]
        close = get_close_matches(first.lower(), {known.lower(): known for known in (*NAMES, "q")}, n=1)
        meant = next((known + dot + rest for known in (*NAMES, "q") if [known.lower()] == close), name.text)
        if texts:
            advice = f' For the text, write "{texts[0]}".'
        elif name.text in ORDERS:
            advice = " An order's name belongs under pos or postpos."
        else:
            advice = f" Did you mean {meant}?" * (meant != name.text)
        yield Trap(name.position, "unknown-variable", f"{name.text} is no variable, so it is always empty.{advice}")

    def _comparison_typos(self, comparison: Comparison) -> Iterator[Trap]:
        left, right = comparison.left, comparison.right
        if _may_be_empty(right) and not any(variable.is_remembered for variable in left.variables()):
            problem = "Until there is a move to remember, the right side is empty, and then this counts as true."
            yield Trap(comparison.position, "empty-right", f"{problem} For it to be false, swap the sides.")
        for name, other in (left, right), (right, left):
            if not (isinstance(name, Name) and name.variable) or name.variable.is_record:
                continue
            values = self._tabulator.values_of(name.variable)
            for item in other.items if isinstance(other, Union) else [other]:
                if (
                    values
                    and isinstance(item, Constant)
                    and comparison.sign in ("==", "!=")
                    and item.value not in values
                ):
                    alike = [
                        value for value in values if str(value).upper() == str(parse_value(str(item.value))).upper()
                    ]
                    advice = f" Write {_as_literal(alike[0])}." if alike else ""
                    yield Trap(item.position, "never", f"{name.text} is never {_as_literal(item.value)}.{advice}")

    def _choice(self, key: str, text: str) -> str:
        return nearest(text, self._values.get(key, ())).replace("Choose from", "The pieces have")


def _unquoted_word(part: Expression, key: str) -> str:
    """Return the word, if `part` is one with a hyphen or a slash that lacks its quotes."""
    if key in ("code", "bucket") or not isinstance(part, Arithmetic):
        return ""
    parts = list(part.walk())
    signs = {step.sign for one in parts if isinstance(one, Arithmetic) for step in one.steps}
    if signs - set("-/") or not any(isinstance(one, Name) and not one.variable for one in parts):
        return ""
    rest = part.position.text[part.position.column - 1 :]
    return rest[: min([rest.index(end) for end in ",)]" if end in rest])].strip()


def _may_be_empty(expression: Expression) -> bool:
    """Return whether the expression has no value before the first move."""
    if isinstance(expression, Name):
        return expression.variable is not None and expression.variable.is_remembered
    if isinstance(expression, Union):
        return all(map(_may_be_empty, expression.items))
    return isinstance(expression, Arithmetic) and any(map(_may_be_empty, expression.parts()))


def _advice(name: str, known: Iterable[str]) -> str:
    advice = nearest(name, known)
    return f" {advice}" * advice.startswith("Did")


def _as_literal(value: int | str) -> str:
    return f'"{value}"' if isinstance(value, str) else str(value)


# Stalemates.


class StalemateSurvey(NamedTuple):
    """How many of the boards that were tried ended in stalemate."""

    boards: int
    stalemates: int
    example: Episode | None
    """A stalemate played out, with as few pieces as possible."""


def survey_stalemates(rules: RuleSet, boards: BoardSource) -> StalemateSurvey:
    """Play boards by allowed moves, picked at random. Raises any `RuleError` that comes up."""
    rng, stuck = JavaRandom(1), list[Episode]()
    count = boards_to_try(rules, boards)
    for number in range(count):
        episode = _play_randomly(rules, boards.deal(rng, number), rng)
        stuck += [episode] * (episode.finish == Finish.STALEMATE)
    example = min(stuck, key=lambda episode: len(episode.board), default=None)
    return StalemateSurvey(
        count, len(stuck), _shrink(rules, example, rng) if example and count == BOARDS_TRIED else example
    )


def boards_to_try(rules: RuleSet, boards: BoardSource) -> int:
    return max(1, min(BOARDS_TRIED, _MAX_WORK // (len(rules.atoms) * max(boards.max_pieces(), 1) ** 2)))


def leaves_pieces_behind(rules: RuleSet, looks: Sequence[Look]) -> bool:
    """Run the Rule Game server's quick test for stalemates: every piece in every cell, by `pos` and literal tests."""
    left = [bits_of(CELLS)] * len(looks)
    takers = [[atom for atom in rules.atoms if atom.fits(look)] for look in looks]
    while True:
        before, occupied = left.copy(), 0
        for cells in left:
            occupied |= cells
        for at, atoms in enumerate(takers):
            for atom in atoms:
                left[at] &= ~atom.admitted(occupied)
        if left == before:
            return any(left)


def _play_randomly(rules: RuleSet, board: Board, rng: JavaRandom) -> Episode:
    episode = Episode(rules, board)
    while not episode.finish:
        at = rng.pick([at for at, allowed in enumerate(episode._allowed) if allowed])
        episode._attempt_nth(at, rng.pick(BUCKETS_IN[episode._allowed[at]]))
    return episode


def _shrink(rules: RuleSet, stuck: Episode, rng: JavaRandom) -> Episode:
    for piece in stuck.board * 2:
        fewer = tuple(other for other in stuck.board if other is not piece)
        for _ in range(_TRIES_TO_SHRINK * (0 < len(fewer) < len(stuck.board))):
            with suppress(RuleError):
                if (episode := _play_randomly(rules, fewer, rng)).finish == Finish.STALEMATE:
                    stuck = episode
                    break
    return stuck


def check_first_move(rules: RuleSet, boards: BoardSource) -> RuleError | None:
    """Return an error if nothing can move on any board that is tried. Other faults are left for play to find."""
    rng = JavaRandom(1)
    try:
        if any(not Episode(rules, boards.deal(rng, number)).finish for number in range(boards_to_try(rules, boards))):
            return None
    except InputError:
        return None
    problem = "No board allows a first move, so every game would end at once."
    for clause in (clause for atom in rules.atoms for clause in atom.clauses):
        if any(variable.is_remembered for variable in clause.variables):
            hint = "Until a piece has moved, p is empty, and so are pc, ps, q and last."
            return RuleError(clause.position, f"{problem} {hint} Add an atom for the first move, such as (code:!p).")
    return RuleError(rules.rows[0].position, f"{problem} No atom takes any of the pieces on these boards.")
