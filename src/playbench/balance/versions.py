"""The games of one version in a comparison: who plays them, and what becomes of the cards that changed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Final

from playbench.balance.baseline import Baseline
from playbench.balance.cards.restricted import COPIES, FREE, WITHOUT, play_restricted, restricted_job
from playbench.balance.catalogue import Catalogue, Option
from playbench.balance.evidence import sentences
from playbench.balance.findings import Finding
from playbench.balance.measure import Measure
from playbench.balance.stats import Estimate
from playbench.balance.study import BRIEF_ROWS, TRAINING_COST, BalanceStudy, Sample
from playbench.bots.factory import BotSpec
from playbench.workers.batch import BatchOptions
from playbench.workers.observers import OptionCounts

_TRAINING_PART, _ENOUGH_TRAINING = 0.16, 50_000
_CARDS_PART, _ENOUGH_GAMES = 0.06, 3000
_WATCHING_PART, _ENOUGH_TO_WATCH = 0.005, 100
_MAX_CARDS: Final = 3


@dataclass(frozen=True)
class CardUse:
    """What an adapting bot makes of a card."""

    per_game: float
    worth: Estimate
    """The result of the best way of having it, less that of doing without."""


@dataclass
class Side:
    """One version's games."""

    sample: Sample
    speedup: float
    learned: BotSpec | None = None
    """The self-play bot that played, if one was learned, as it was before it trained on for this version."""
    before_training: Sample | None = None
    """That bot's games, in the first version."""
    training: int = 0
    """The games in which it trained on."""
    doubt: str = ""
    findings: list[Finding] = field(default_factory=list)
    catalogue: Catalogue | None = None
    """What a written strategy was offered, and took."""
    cards: dict[Option, CardUse] = field(default_factory=dict)
    measure: Measure = field(default_factory=lambda: Measure(0.0))


def play_side(study: BalanceStudy, games: int, first: Side | None, is_learning: bool, cards: Sequence[Option]) -> Side:
    """Play a version. If the comparison `is_learning`, self-play learns the `first`, and trains on alike for each."""
    learned, training, doubt, before = None, 0, "", None
    if first:
        learned, training, study.speedup = first.learned, first.training, first.speedup
    elif is_learning:
        baseline = Baseline(study).with_strongest_bot()
        learned = baseline.choice.learner if baseline.choice else None
        doubt = baseline.doubt
    if learned:
        study.job = study.job.with_bots([learned] * study.job.players)
        before = None if first else _play(study, games, is_trial=True)
        training = training or study.budget.size(
            _TRAINING_PART, TRAINING_COST * study.cost(study.job), _ENOUGH_TRAINING
        )
        study.job = study.adapted(study.job, training, keep=True)
    side = Side(_play(study, games), study.speedup, learned, before, training, doubt, study.findings)
    if learned and cards:
        baseline = Baseline(study)
        side.cards, side.measure = {card: _use_of(baseline, card, len(cards)) for card in cards}, baseline.measure
    elif not is_learning and study.job.book.sheets and study.job.bots[0].built_in is None:
        side.catalogue = _watch(study)
    return side


def _play(study: BalanceStudy, games: int, is_trial: bool = False) -> Sample:
    study.consider_compiling(study.cost(study.job) * games)
    [results] = study.play([study.job], range(games), BatchOptions(rows=True), is_trial=is_trial)
    study.reporter.warn_about(results.warnings)
    return Sample(results)


def _watch(study: BalanceStudy) -> Catalogue:
    games = study.budget.size(_WATCHING_PART, study.plain_cost(study.job), _ENOUGH_TO_WATCH)
    [results] = study.play([study.job], range(games), replace(BRIEF_ROWS, notes="options"), is_trial=True)
    return Catalogue(study.job, (OptionCounts(*note) for note in results.notes.values()))


def ignored_cards(a: Side, b: Side) -> list[Option]:
    """Return the cards that differ between two versions, and that the written strategy never took in the second."""
    if a.catalogue is None or b.catalogue is None:
        return []
    earlier = {option: option.fields for option in a.catalogue.options}
    cards = [one for one in b.catalogue.options if one.is_card and not one.is_dealt]
    changed = [one for one in cards if earlier.get(one) != one.fields and (one in earlier or _is_new(one, a, b))]
    return [one for one in changed if not b.catalogue.picks[one.decision, one.name]][:_MAX_CARDS]


def _is_new(card: Option, a: Side, b: Side) -> bool:
    """Return whether a card that was not offered in the first version has another row in the second."""
    old, new = (row and row.values for row in (side.sample.job.row_of(card.name) for side in (a, b)))
    return old != new


def _use_of(baseline: Baseline, card: Option, cards: int) -> CardUse:
    study, ways = baseline.study, (WITHOUT, FREE, *COPIES[:2])
    games = study.budget.size(_CARDS_PART / cards, len(ways) * study.cost(study.job), _ENOUGH_GAMES)
    played = play_restricted(baseline, [restricted_job(study.job, {card: way}) for way in ways], card, games)
    means = {way: one.mean(one.met[:, :, 0]) for way, one in zip(ways, played, strict=True)}
    best = max(ways[1:], key=lambda way: means[way].value)
    return CardUse(float(played[1].picks.sum() / games), means[best].less(means[WITHOUT], baseline.measure.step))


def cards_in_words(a: Side, b: Side) -> str:
    def in_words(card: Option) -> str:
        worths = [
            b.measure.amount_of(x.cards[card].worth) if x.cards[card].worth.games > 1 else "nothing" for x in (a, b)
        ]
        return (
            f"Self-play takes {card.in_full} {a.cards[card].per_game:.1f} times a game in A, and "
            f"{b.cards[card].per_game:.1f} in B. Against doing without, it is worth {worths[0]} in A, "
            f"and {worths[1]} in B."
        )

    return sentences(*map(in_words, b.cards))


def cards_as_json(a: Side, b: Side) -> list[dict[str, object]]:
    return [
        {"decision": card.decision, "option": card.name}
        | {name: {"per_game": x.cards[card].per_game, "worth": x.cards[card].worth} for name, x in (("a", a), ("b", b))}
        for card in b.cards
    ]
