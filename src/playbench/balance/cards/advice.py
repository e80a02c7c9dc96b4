"""Advice that was tried: the nearest value of one of a card's cells at which it is in line with its peers."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from statistics import fmean, pstdev
from typing import Final

from playbench.balance.cards.peers import Standing
from playbench.balance.cards.restricted import worth_in
from playbench.balance.cards.trials import OptionTrials
from playbench.balance.catalogue import Option, is_cost
from playbench.balance.evidence import figure
from playbench.balance.study import TRAINING_COST
from playbench.loader.changes import NumberCell
from playbench.loader.job import Job

_MAX_VALUES: Final = 7
_MAX_CELLS: Final = 3
_TRIALS: Final = 4
"""The values that the budget is shared among. Three halvings search a cell's seven."""
_ENOUGH_GAMES, _ENOUGH_TRAINING = 2000, 3000
_TRAINING_SHARE: Final = 0.45
_ARMS: Final = 3
_ODD: Final = 4.0
"""A number that is so many standard deviations from its peers' is tried before the cost."""
_OWN_EFFECT: Final = 3.0
"""The rank of a number that a weak card already has. Raising that comes before giving it a new effect."""
_IN_LINE: Final = 0.8
"""The share of the limit that a mended card must be within, so that the next report does not flag it by chance."""


@dataclass(frozen=True)
class CellToTry:
    """A cell of a card's row, and the values to try in it, the nearest first."""

    column: str
    sheet: str
    cell: NumberCell
    values: list[float]


@dataclass
class Remedy:
    """What came of trying other values in one cell."""

    option: Option
    where: CellToTry
    tried: dict[float, Standing] = field(default_factory=dict)
    value: float | None = None
    """The nearest at which the card is in line, if one was found."""

    def in_words(self) -> str:
        column, cell = self.where.column.replace("_", " "), self.where.cell
        place = f"cell {cell.address} of {self.where.sheet}"
        if self.value is None:
            furthest = max(self.tried, key=lambda value: abs(value - cell.value))
            return f"Even at {column} {figure(furthest)} ({place}), it is out of line."
        standing = self.tried[self.value]
        state = "is in proportion to its peers" if standing.is_staple else "no longer stands out"
        doubt = ", though the bot then hardly takes it" * standing.own.is_shunned
        return f"At {column} {figure(self.value)} instead of {figure(cell.value)}, it {state} ({place}){doubt}."


def try_cells(trials: OptionTrials, option: Option, part: float) -> list[Remedy]:
    """Try a faulty card's likeliest cells until one mends it, in about a `part` of the budget.

    If one trial was enough for that, there is time to offer the designer a second way.
    """
    remedies: list[Remedy] = []
    for where in islice(cells_to_try(trials, option), _MAX_CELLS):
        remedy = _search(trials, option, where, part / _TRIALS)
        remedies += [remedy] * bool(remedy.tried)
        spent = sum(len(one.tried) for one in remedies)
        if spent > (1 if any(one.value is not None for one in remedies) else _TRIALS):
            break
    return remedies


def _search(trials: OptionTrials, option: Option, where: CellToTry, part: float) -> Remedy:
    """Search a cell's values by halves. Each trial takes a `part` of the budget."""
    is_strong = trials.standings[option].severity > 0
    remedy, low, high = Remedy(option, where), 0, len(where.values)
    while low < high:  # the nearest value that is in line lies from `low` on, and before `high` if any was
        at = (low + high - 1) // 2
        value = where.values[at]
        job = changed_job(trials.baseline.base_job, {where.cell.key: value})
        standing = job and standing_in(trials, job, option, part)
        if not standing or standing.own.worth.games < 2:  # the game refuses the value, or fails with it
            high = at
            continue
        remedy.tried[value] = standing
        is_enough = standing.severity <= _IN_LINE if is_strong else _is_playable(standing)
        remedy.value = value if is_enough and abs(standing.severity) <= 1 else remedy.value
        # A card may be worth little only because a dearer one can stand in for it, and then it replaces that one.
        is_enough = is_enough and not (is_strong and standing.undercuts_a_peer)
        low, high = (low, at) if is_enough else (at + 1, high)
    return remedy


def _is_playable(standing: Standing) -> bool:
    """Return whether a card that was too weak is now in line, and the bot takes it or loses little by it."""
    own = standing.own
    is_wanted = not own.is_shunned or own.first_copy.value > -_IN_LINE * standing.limit
    return is_wanted and standing.severity >= -_IN_LINE


def changed_job(job: Job, changes: dict[str, float]) -> Job | None:
    """Return the job with some changes, or None if the game does not allow them."""
    with suppress(Exception):
        (changed := job.with_changes(changes)).factory()
        return changed
    return None


def standing_in(trials: OptionTrials, job: Job, option: Option, part: float) -> Standing:
    """Return how a card stands in another version of the game, to which the bot first adapts."""
    baseline, study = trials.baseline, trials.baseline.study
    cost, training = study.cost(baseline.base_job), _TRAINING_SHARE * baseline.can_adapt
    if training:
        job = study.adapted(job, study.budget.size(part * training, TRAINING_COST * cost, _ENOUGH_TRAINING))
    games = study.budget.size(part * (1 - training), _ARMS * cost, _ENOUGH_GAMES)
    before = trials.standings[option].own
    worth = worth_in(baseline, job, replace(before, option=option.as_in(job)), games)
    if min(before.recovered, before.worth.value, worth.worth.value) > 0:
        # There is no time to adapt to a ban in each version, so that is taken to win back the share that it did.
        share = before.worth.value / (before.worth.value + before.recovered)
        worth = replace(worth, worth=replace(worth.worth, value=share * worth.worth.value))
    return trials.standing_of(worth)


def cells_to_try(trials: OptionTrials, option: Option) -> Iterator[CellToTry]:
    """Yield the cells that may mend a card, the likeliest first: a very odd number, its cost, and then the rest."""
    row = trials.baseline.base_job.row_of(option.name)
    others = [one for one in trials.standings if one.decision == option.decision and one != option and one.is_card]
    kin = [one for one in others if one.kind == option.kind] or others
    way = 1 if trials.standings[option].severity > 0 else -1
    if way < 0:
        kin = [one for one in kin if not trials.standings[one].own.is_shunned] or kin
    ranked = []
    for column, cell in row.numbers.items() if row and kin else ():
        if column not in option.numbers:
            continue
        theirs = [one.numbers.get(column, 0) for one in kin]
        oddity = (cell.value - fmean(theirs)) / (pstdev(theirs) or max(abs(fmean(theirs)), 1) / 2)
        if is_cost(column):
            dearest = max(one.numbers.get(column, 0) for one in [option, *others])
            rank, end = _ODD, max(dearest, cell.value + 3) if way > 0 else min(1, cell.value)
        elif way > 0:
            rank, end = oddity, min(theirs) if cell.value > min(theirs) else cell.value
        elif cell.value > 0:
            rank, end = max(1 - oddity, _OWN_EFFECT), max(2 * max(theirs), 3 * cell.value)
        else:
            rank, end = -oddity, 2 * max(theirs)
        if rank > 0 and (values := _values_towards(cell.value, end)):
            ranked.append((rank, column, values))
    for _, column, values in sorted(ranked, key=lambda one: (-one[0], one[1])):
        assert row is not None
        yield CellToTry(column, row.sheet, row.numbers[column], values)


def _values_towards(value: float, end: float) -> list[float]:
    """Return evenly spaced values from just past `value` to `end`. They are whole if both of those are."""
    steps = [value + (end - value) * step / _MAX_VALUES for step in range(1, _MAX_VALUES + 1)]
    is_whole = value == int(value) and end == int(end)
    rounded = (round(one) if is_whole else float(f"{one:.2g}") for one in steps)
    return [one for one in dict.fromkeys(rounded) if one != value]
