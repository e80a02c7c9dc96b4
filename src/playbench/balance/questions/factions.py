"""How do the factions match up?"""

from collections import Counter
from dataclasses import replace
from itertools import permutations

from playbench.balance.baseline import Baseline
from playbench.balance.evidence import sentences
from playbench.balance.findings import Finding, Status
from playbench.balance.measure import Measure
from playbench.balance.questions.strategies import RoundRobin
from playbench.balance.study import TRAINING_COST
from playbench.bots.steering import LOTS, Steer
from playbench.loader.job import Job

QUESTION = "How do the factions match up?"

_PART, _ENOUGH_GAMES = 0.15, 10_000
_TRAINING_PART = 0.1
_MAX_FACTIONS = 12


def ask(baseline: Baseline) -> Finding | None:
    study, decision = baseline.study, baseline.factions
    offered = Counter(
        option for seen in baseline.option_counts.values() for _, name, option, _, _ in seen.options if name == decision
    )
    names = sorted(name for name, _ in offered.most_common(_MAX_FACTIONS))
    if len(names) < 2 or not baseline.is_contest:
        return None
    pairs = list(permutations(names, 2))
    games = study.budget.size_or_skip(_PART, study.cost(baseline.base_job) * len(pairs) / 2, _ENOUGH_GAMES) // 2
    base_job, measure = _practised(baseline, names), baseline.measure
    played = baseline.play_steered([_meeting_job(base_job, decision, *pair) for pair in pairs], games)
    samples = dict(zip(pairs, played, strict=True))
    results, wins = (
        {pair: (by.own(samples[pair], 0) + by.own(samples[pair[::-1]], 1)) / 2 for pair in pairs}
        for by in (measure, Measure(0.0))
    )
    meetings = RoundRobin(names, results, measure, wins)
    status, verdict, advice = _judge(meetings, baseline)
    if len(offered) > len(names):
        verdict = (
            f"Only the {len(names)} most often offered of the {len(offered)} were compared. Among those: {verdict}"
        )
        status = "inconclusive" if status == "fine" else status
    even = measure.level(sum(share.value for share in meetings.shares.values()) / len(pairs))
    return Finding(
        "factions",
        QUESTION,
        status,
        sentences(verdict, meetings.cycle_in_words()),
        bots=[baseline.bot.label],
        games=games * len(pairs),
        advice=advice,
        method=(
            f"For each pair, two neighbours are made to take them in the decision {decision!r}, both ways round and "
            "from every seat, on the same deals. Any other players choose among the rest. One faction beats another "
            f"if it surely {measure.verb} more, by over {measure.size(measure.tolerance)} either side of even. "
            "Holm's correction keeps the chance of any false win to 5%. A bot that does not know a faction's tricks "
            "makes it look weak, so self-play first trains on with each."
        ),
        details={
            "dominant": meetings.dominant(names),
            "hopeless": meetings.dominated(names),
            **meetings.to_json(),
        },
        _evidence=[
            meetings.text_table(f"{measure.heading} of each row when it meets each column", f"The average is {even}.")
        ],
    )


def _practised(baseline: Baseline, names: list[str]) -> Job:
    """Return the base job, with a bot that has trained on with each faction if it can. By itself it plays its best."""
    study, job = baseline.study, baseline.base_job
    if not baseline.can_adapt:
        return job
    steers = tuple(Steer(0, baseline.factions, name, True, end_lot=LOTS // len(names)) for name in names)
    games = study.budget.size(_TRAINING_PART, TRAINING_COST * study.cost(job), _ENOUGH_GAMES)
    return study.self_play_job(study.adapted(replace(job, steers=steers), games, keep=True).bots[0])


def _meeting_job(base_job: Job, decision: str, *factions: str) -> Job:
    steers = [
        Steer(entrant, decision, faction, is_forced=entrant == owner)
        for owner, faction in enumerate(factions)
        for entrant in range(base_job.players)
    ]
    return replace(base_job, rotate=True, steers=tuple(steers))


def _judge(meetings: RoundRobin, baseline: Baseline) -> tuple[Status, str, str]:
    def describe(one: str, other: str) -> str:
        shares = meetings.shares
        own, theirs = measure.level_of(shares[one, other]), measure.level(shares[other, one].value)
        return f"{one} {measure.verb} {own} and {other} {theirs}"

    names, measure, tolerance = meetings.names, meetings.measure, meetings.measure.tolerance
    best, worst = meetings.dominant(names), meetings.dominated(names)
    most_uneven = max(meetings.edges, key=lambda pair: meetings.edges[pair].value)
    widest = f"In the most uneven meeting, {describe(*most_uneven)}."
    if best is not None or worst is not None:
        verdict = sentences(
            best and f"{best} beats every other faction.", worst and names[2:] and f"{worst} loses to all.", widest
        )
        name = best or worst or ""
        advice = f"{'Weaken' if best else 'Strengthen'} {name}."
        row = baseline.base_job.row_of(name)
        return "problem", verdict, sentences(advice, row and f"Its numbers are in the sheet {row.sheet}.")
    if all(edge.is_within(tolerance) for edge in meetings.edges.values()):
        return "fine", f"Evenly: every meeting is within {measure.size(tolerance)} of level. {widest}", ""
    if meetings.status(names) == "fine":
        return "fine", f"No faction beats all the others. {widest}", ""
    return "inconclusive", f"Too close to call. {widest}", baseline.study.budget.advice
