"""How long is a game, and how does it end?"""

import math
from collections import Counter

from playbench.balance.baseline import Baseline
from playbench.balance.evidence import (
    Chart,
    ChartLine,
    Evidence,
    Whisker,
    figure,
    mean_figure,
    mean_span,
    percent,
    quote,
    sentences,
    share_of,
    share_span,
)
from playbench.balance.findings import Finding
from playbench.balance.stats import Estimate
from playbench.balance.study import average, tie_share
from playbench.core.text import pluralize
from playbench.terminal import CommandCell, TableCell, TextTable
from playbench.workers.tally import Distribution, Tally

QUESTION = "How long is a game, and how does it end?"

_MAX_BARS = 40
_MAX_ENDINGS = 12
_PILED_UP, _NOTABLE_SHARE = 2, 0.02
_SHARES = (0.05, 0.5, 0.95)


def ask(baseline: Baseline) -> Finding | None:
    tallies = {count: results.tally for count, results in baseline.by_player_count.items() if results.tally.finished}
    if (tally := tallies.get(players := baseline.base_job.players)) is None:
        return None
    rounds, decisions = tally.stats["rounds", None], tally.stats["decisions", None]
    ties, endings = tie_share(tally), _endings(tally)
    unit, lengths = ("rounds", rounds) if rounds.low < rounds.high else ("decisions", decisions)
    extremes = _extremes(baseline, tally)
    evidence: list[Evidence] = [_histogram(lengths, unit, players)] if lengths.low < lengths.high else []
    evidence.append(_by_count(tallies))
    if endings:
        rows: list[list[TableCell]] = [
            [name, percent(x.value), Whisker(x), share_span(x)] for name, x in endings.items()
        ]
        evidence.append(TextTable(["Ending", "Share", "", "Interval"], rows, title="Endings"))
    if extremes:
        evidence.append(
            TextTable(
                ["Game", "Replay"], [[k, CommandCell(v)] for k, v in extremes.items()], 2, title="Games worth a look"
            )
        )
    commonest = next(iter(endings), "")
    return Finding(
        "length",
        QUESTION,
        "note",
        sentences(
            f"With {pluralize(players, 'player')}, it takes {_typical_length(rounds, 'rounds')}, and "
            f"{_typical_length(decisions, 'decisions')}.",
            _limit_reached(rounds),
            commonest and f"The commonest ending is {quote(commonest)}, in {share_of(endings[commonest])}.",
            ties.value and f"Rivals tie in {share_of(ties)}.",
            tally.failed and f"That leaves out {tally.failed:,} games that crashed or never ended.",
        ),
        bots=[baseline.bot.label],
        games=sum(one.finished + one.failed for one in tallies.values()),
        method=(
            "The typical length is the median. Decisions are those of all the players, forced ones included. The "
            "endings are what ending() returns."
        ),
        details={
            "counts": [
                {
                    "players": count,
                    "tie_share": tie_share(one),
                    **{x: _summary(one.stats[x, None]) for x in ("rounds", "decisions")},
                }
                for count, one in tallies.items()
            ],
            "endings": endings,
            "replays": extremes,
        },
        _evidence=evidence,
    )


def _typical_length(values: Distribution, unit: str) -> str:
    low, median, high = (figure(round(value)) for value in values.percentiles(_SHARES))
    unit = unit.removesuffix("s") if median == "1" else unit
    return f"{median} {unit}" if low == high else f"about {median} {unit} (nine games in ten take {low} to {high})"


def _limit_reached(rounds: Distribution) -> str:
    """Say how many games are stopped by a last round, which shows as more games there than in the round before."""
    last, before = (rounds.numbers.get(value, 0) for value in (rounds.high, rounds.high - 1))
    if rounds.low == rounds.high or last <= _PILED_UP * before or last < _NOTABLE_SHARE * rounds.count:
        return ""
    return f"{percent(last / rounds.count)} of the games last the full {pluralize(int(rounds.high), 'round')}."


def _summary(values: Distribution) -> dict[str, object]:
    return {"mean": average(values), "percentiles": dict(zip(_SHARES, values.percentiles(_SHARES), strict=True))}


def _endings(tally: Tally) -> dict[str, Estimate]:
    texts = tally.stats.get(("ending", None), Distribution()).texts
    ranked = sorted(texts.items(), key=lambda item: (-item[1], item[0]))[:_MAX_ENDINGS]
    return {
        name: Estimate.share([1, 0], [games, tally.finished - games]).allowing_for(tally.failed, 0, 1)
        for name, games in ranked
    }


def _by_count(tallies: dict[int, Tally]) -> TextTable:
    rows: list[list[TableCell]] = []
    for count, tally in tallies.items():
        rounds, decisions = average(tally.stats["rounds", None]), average(tally.stats["decisions", None])
        means = [f"{mean_figure(one)}\n{mean_span(one) * bool(one.error)}".strip() for one in (rounds, decisions)]
        rows.append([str(count), *means, percent(tie_share(tally).value), f"{tally.failed:,}"])
    return TextTable(
        ["Players", "Mean rounds", "Mean decisions", "Tied", "Failed"], rows, title="By the number of players"
    )


def _histogram(values: Distribution, unit: str, players: int) -> Chart:
    width = math.ceil((values.high - values.low + 1) / _MAX_BARS)
    bars: Counter[float] = Counter()
    for value, games in values.numbers.items():
        bars[values.low + (value - values.low) // width * width + (width - 1) / 2] += games
    shares = {at: games / values.count for at, games in sorted(bars.items())}
    return Chart(
        f"Length with {players} at the table", unit.capitalize(), "Games", [ChartLine("", shares, style="bars")], "y"
    )


def _extremes(baseline: Baseline, tally: Tally) -> dict[str, str]:
    """Return the commands that replay the longest, shortest and most lopsided games of the tally, by description."""
    decisions, gaps = baseline.extremes.decisions, baseline.extremes.score_gaps
    if not baseline.base_job.source.argument:
        return {}
    found = {}
    if decisions.varies:
        longest = "The longest that finished" if tally.failed else "The longest"
        found[f"{longest}, of {decisions.highest.value:,.0f} decisions"] = decisions.highest
        found[f"The shortest, of {decisions.lowest.value:,.0f}"] = decisions.lowest
    if baseline.is_contest and gaps.varies:
        found[f"The most lopsided, by {figure(gaps.highest.value)}"] = gaps.highest
    return {what: baseline.base_job.replay_command(extreme.game) for what, extreme in found.items()}
