"""A Bayesian learner of hidden rules, and rules sampled from its beliefs."""

from collections.abc import Hashable, Iterator
from functools import lru_cache
from operator import attrgetter
from typing import Final, Self, TypeVar

from playbench import Chance
from playbench.hidden_rules.board import EVERY_BUCKET, Board, Piece
from playbench.hidden_rules.episode import Code, Episode, PlayerView
from playbench.hidden_rules.interpreter import Drop
from playbench.hidden_rules.learning.hypotheses import (
    MAX_VALUES,
    SET_PRIOR,
    BoardState,
    BucketHypothesis,
    PieceHypothesis,
    bucket_hypotheses,
    piece_hypotheses,
    sets_fitting,
)
from playbench.hidden_rules.pseudo_learner import Proposal

Hypothesis = TypeVar("Hypothesis", BucketHypothesis, PieceHypothesis)
_Plan = tuple[list[tuple[Piece, int]], float, str]
"""The best moves, their chance of being taken, and why."""

_MAX_PROPERTIES: Final = 20
_MAX_SEQUENCED: Final = 4
_SURE: Final = 0.97
"""The chance of success at which a move is made without looking for a better one."""
_NEGLIGIBLE: Final = 0.03
"""The share of the best hypothesis's weight below which another is not consulted."""
_HOPELESS: Final = 1e-6
_PIECE_SURPRISE: Final = 0.01
_weight_of: Final = attrgetter("weight")


class Learner:
    """A learner that makes the move that is likeliest to be taken.

    It weighs which pieces can move apart from which buckets take them. It may be asked at any moment of any series.
    """

    def __init__(self, heeds_shown_order: bool = False) -> None:
        """Make a learner. Under fixed feedback it works out which pieces can move only if it `heeds_shown_order`."""
        self._heeds_shown_order = heeds_shown_order
        self._seen: PlayerView | None = None
        self._plan: _Plan | None = None
        self._values: dict[str, dict[str, None]] = {}
        self.bucket_ideas: list[BucketHypothesis] = []
        self.piece_ideas: list[PieceHypothesis] = []

    def propose(self, view: PlayerView, chance: Chance) -> Proposal:
        """Return the best move in an episode that is not over."""
        if self.study(view) or self._plan is None:
            self._plan = self._best_moves(view, chance)
        moves, likelihood, reason = self._plan
        return Proposal(*chance.pick(moves), likelihood, reason)

    def study(self, view: PlayerView) -> bool:
        """Learn from all that has been shown. Return False if none of it was new."""
        news = _since(view, self._seen)
        if news is None:
            self._values, news = {}, _since(view, None) or []
        if self._meets_new_looks(news):
            self._start_over(view.movable is None or self._heeds_shown_order)
            news = _since(view, None) or []
        news = [one for one in news if not _is_old_news(one)]
        for one in news:
            self._learn(one)
        self._seen = view
        return bool(news)

    def _best_moves(self, view: PlayerView, chance: Chance) -> _Plan:
        hypotheses = _leading(self.bucket_ideas)
        total, best, options = sum(map(_weight_of, hypotheses)), 0.0, list[tuple[Piece, int]]()
        for piece, can_move in sorted(chance.shuffled(self._mobility(view)), key=lambda pair: -pair[1]):
            if best >= min(can_move + 1e-9, _SURE):
                break
            foretold = [(hypothesis.weight / total, hypothesis.chances(piece, view.drops)) for hypothesis in hypotheses]
            for bucket in view.untried(piece):
                likelihood = round(can_move * sum([weight * chances[bucket] for weight, chances in foretold]), 9)
                if likelihood >= best:
                    best, options = likelihood, [*(options if likelihood == best else ()), (piece, bucket)]
        reason = f"The bucket {_describe_with_doubt(hypotheses[0])}."
        if view.movable is None:
            reason += f" Pieces leave {_describe_with_doubt(max(self.piece_ideas, key=_weight_of))}."
        return options, best, reason

    def _meets_new_looks(self, news: list[PlayerView]) -> bool:
        """Return whether the views have looks that call for new hypotheses."""
        is_new = not self._values
        for piece in (piece for view in news if view.last is None for piece in view.pieces):
            for name, value in piece.look.properties.items():
                values = self._values.setdefault(name, {})
                if value not in values:
                    is_new |= not values or (len(values) <= MAX_VALUES and bool(self.piece_ideas))
                    values[value] = None
        return is_new

    def _start_over(self, weighs_pieces: bool) -> None:
        self.bucket_ideas = _normalise(bucket_hypotheses(list(self._values)[:_MAX_PROPERTIES]))
        fewest = sorted(self._values.items(), key=lambda item: (len(item[1]) < 2, len(item[1])))[:_MAX_SEQUENCED]
        self.piece_ideas = _normalise(piece_hypotheses({k: sorted(v) for k, v in fewest})) if weighs_pieces else []

    def _learn(self, view: PlayerView) -> None:
        before, last = view.before, view.last
        if before and last:
            if last.bucket is not None and last.code != Code.IMMOVABLE:
                for hypothesis in self.bucket_ideas:
                    hypothesis.weigh(last.piece, before.drops, last.bucket, last.code == Code.ACCEPT)
                self.bucket_ideas = _normalise(self.bucket_ideas)
            if before.movable is None and last.piece.id not in before.refused:
                piece = 1 << before.pieces.index(last.piece)
                self._weigh_pieces(before, piece, 0 if last.code == Code.IMMOVABLE else piece)
        if self.piece_ideas and view.movable and not view.refused:
            shown = sum(can_move << at for at, can_move in enumerate(view.movable))
            self._weigh_pieces(view, -1, shown)

    def _weigh_pieces(self, view: PlayerView, known: int, movable: int) -> None:
        """Update the weights, given that of the `known` pieces just those in `movable` can move."""
        position = BoardState(view.pieces, view.drops)
        for hypothesis in self.piece_ideas:
            if position.movable(hypothesis) & known != movable:
                hypothesis.weight *= _PIECE_SURPRISE
                hypothesis.surprises += 1
        self.piece_ideas = _normalise(self.piece_ideas)

    def _mobility(self, view: PlayerView) -> Iterator[tuple[Piece, float]]:
        """Yield the pieces that are worth a try, each with the chance that it can move."""
        if view.movable is not None:
            yield from ((piece, 1.0) for piece in view.candidates())
            return
        position, weights = BoardState(view.pieces, view.drops), dict[int, float]()
        for hypothesis in self.piece_ideas:
            movable = position.movable(hypothesis)
            weights[movable] = weights.get(movable, 0.0) + hypothesis.weight
        doubt = _doubt(max(self.piece_ideas, key=_weight_of))
        for at, piece in enumerate(view.pieces):
            if view.untried(piece):
                foretold = sum(weight for movable, weight in weights.items() if movable >> at & 1)
                yield piece, 1.0 if piece.id in view.refused else round(doubt / 2 + (1 - doubt) * foretold, 9)


def _since(latest: PlayerView, earlier: PlayerView | None) -> list[PlayerView] | None:
    """Return the views after `earlier` (all, if that is None), or None if it is not in the latest one's past."""
    views: list[PlayerView] = []
    view: PlayerView | None = latest
    while view is not earlier:
        if view is None:
            return None
        views.append(view)
        view = view.before
    return views[::-1]


def _is_old_news(view: PlayerView) -> bool:
    """Return whether the last attempt had been refused already."""
    return bool(view.before and view.last and view.last.code and view.refused == view.before.refused)


def _normalise(hypotheses: list[Hypothesis]) -> list[Hypothesis]:
    """Scale the weights to add up to 1, and drop the hypotheses that were wrong too often to come back."""
    total = sum(map(_weight_of, hypotheses))
    for hypothesis in hypotheses:
        hypothesis.weight /= total
    return [hypothesis for hypothesis in hypotheses if hypothesis.weight > _HOPELESS or hypothesis.surprises < 2]


def _leading(hypotheses: list[Hypothesis]) -> list[Hypothesis]:
    least = _NEGLIGIBLE * max(map(_weight_of, hypotheses))
    return sorted((hypothesis for hypothesis in hypotheses if hypothesis.weight > least), key=_weight_of, reverse=True)


def _doubt(best: PieceHypothesis) -> float:
    """Return the chance that the true order is not among the hypotheses."""
    return 1 - (1 - _PIECE_SURPRISE) / (1 + best.surprises / 2)


def _describe_with_doubt(hypothesis: BucketHypothesis | PieceHypothesis) -> str:
    if hypothesis.surprises:
        return f"{hypothesis.words}, though not always"
    return (
        hypothesis.words
        if hypothesis.weight > 0.9
        else f"{hypothesis.words}, {'probably' if hypothesis.weight > 0.5 else 'perhaps'}"
    )


# Sampling a rule, for bots that look ahead.


def sample_episode(view: PlayerView, seed: int) -> Episode:
    """Return an episode that has come to this view, under a rule that is sampled from the learner's beliefs."""
    guess = _SampledJudge(_learner_for(view), Chance(seed))
    episode = Episode(guess, view.pieces, is_free=view.movable is None)
    episode.drops, candidates = view.drops, view.candidates()
    guessed = dict(zip(view.pieces, guess.accept(0, view.pieces, view.drops), strict=True))
    untried = {piece: EVERY_BUCKET & ~view.refused.get(piece.id, 0) for piece in candidates}
    allowed = {piece: guessed[piece] & buckets for piece, buckets in untried.items()}
    if not episode.is_free or not any(allowed.values()):  # what has been shown outranks the guess
        allowed = {piece: allowed[piece] or buckets for piece, buckets in untried.items()}
    episode._allowed = [allowed.get(piece, 0) for piece in view.pieces]
    return episode


@lru_cache(maxsize=4)
def _learner_for(view: PlayerView) -> Learner:
    """Return a learner that has studied a view. It is cached, as a search samples many rules at one moment."""
    learner = Learner(heeds_shown_order=True)
    learner.study(view)
    return learner


class _SampledJudge:
    """A judge that settles the buckets for a kind of move when it first meets one."""

    def __init__(self, learner: Learner, chance: Chance) -> None:
        self._buckets = chance.pick(learner.bucket_ideas, [hypothesis.weight for hypothesis in learner.bucket_ideas])
        self._pieces = chance.pick(learner.piece_ideas, [hypothesis.weight for hypothesis in learner.piece_ideas])
        self._chance = chance
        self._sets: dict[Hashable, int] = {}

    def begin(self, pieces: Board) -> list[int]:
        return self.accept(0, pieces, ())

    def accept(self, at: int, pieces: Board, drops: tuple[Drop, ...]) -> list[int]:
        movable = BoardState(pieces, drops).movable(self._pieces)
        return [
            self._allowed(*self._buckets.sort(piece, drops)) if movable >> number & 1 else 0
            for number, piece in enumerate(pieces)
        ]

    def copy(self) -> Self:
        """Return a copy that goes by the same rule, whichever of the two settles a part of it."""
        return self

    def _allowed(self, kind: Hashable, origin: int) -> int:
        if kind not in self._sets:
            fitting = sets_fitting(self._buckets.evidence.get(kind, 0))
            self._sets[kind] = self._chance.pick(fitting, [SET_PRIOR[buckets] for buckets in fitting])
        turned = self._sets[kind] << origin
        return (turned | turned >> 4) & EVERY_BUCKET
