"""Is a seat favoured?"""

from playbench.balance.evidence import Grid
from playbench.balance.findings import Finding, Status
from playbench.balance.groundwork import Groundwork
from playbench.balance.levers import find_levers
from playbench.balance.phrases import listed, points, sentences
from playbench.balance.seating import Seating, comparisons_among
from playbench.workers.tasks import Ledger

QUESTION = "Is a seat favoured?"

_WORDS: dict[Status, str] = {"problem": "unfair", "inconclusive": "inconclusive", "fine": "fair"}


def ask(ground: Groundwork) -> Finding | None:
    study = ground.study
    if not ground.has_seats_to_judge:
        return None
    contests = {count: ledger for count, ledger in ground.census.items() if count > 1 and ledger.tally.finished}
    if not contests:
        return None
    comparisons = sum(map(comparisons_among, contests))
    seatings = {count: Seating.of(one.tally, count, study.tolerance, comparisons) for count, one in contests.items()}
    status = next(status for status in _WORDS if any(one.status == status for one in seatings.values()))
    worst = max((one for one in seatings.values() if one.status == status), key=lambda one: one.unfairness)
    advice, command, evidence = _advice(ground, worst)
    return Finding(
        "seats",
        QUESTION,
        status,
        sentences(_verdict(seatings, worst), _sameness(list(contests.values()))),
        bots=[ground.bot.label],
        games=sum(ledger.played for ledger in contests.values()),
        advice=advice,
        command=command,
        method=(
            "The same bot plays every seat. A seat's edge is its share of the wins less the average seat's. The "
            "intervals are widened so that all of them hold at once with 95% confidence. A number of players is "
            f"fair if every interval lies within {points(study.tolerance)} of even, which is the shaded band. It is "
            "unfair if an edge is surely real and beyond that."
        ),
        details={"tolerance": study.tolerance, "counts": [one.to_json() for one in seatings.values()]},
        _evidence=[*(one.grid(f"{count} players: {_WORDS[one.status]}") for count, one in seatings.items()), *evidence],
    )


def _verdict(seatings: dict[int, Seating], worst: Seating) -> str:
    unfair, unsure, fair = ([count for count, one in seatings.items() if one.status == status] for status in _WORDS)
    limit, count = points(worst.tolerance), len(worst.edges)
    if not unfair and not unsure:
        return f"No. With {listed(fair, 'or')} players, every seat is within {limit} of an even share of the wins."
    side = "one seat is held back: " * (worst.edges[worst.worst].value < 0)
    others = [other for other in unfair if other != count]
    return sentences(
        f"Yes. With {count} players, {side}{worst.in_words()}."
        if unfair
        else f"Too close to call. With {count} players, {worst.in_words()}. Fair is within {limit} of that.",
        others and f"Seats are also unfair with {listed(others)} players.",
        fair and f"They are fair with {listed(fair)} players.",
    )


def _sameness(ledgers: list[Ledger]) -> str:
    figures = (figure for ledger in ledgers for figure in ledger.tally.stats.values() if figure.count)
    is_same = all(len(ledger.tally.verdicts) == 1 for ledger in ledgers) and all(x.low == x.high for x in figures)
    return "Every game went the same way, so this tells of one line of play only." if is_same else ""


def _advice(ground: Groundwork, worst: Seating) -> tuple[str, str, list[Grid]]:
    if worst.status == "problem":
        return find_levers(ground, len(worst.edges), [edge.value for edge in worst.edges])
    return (ground.study.budget.advice if worst.status == "inconclusive" else ""), "", []
