"""How do the factions match up?"""

from collections import Counter
from dataclasses import replace
from itertools import permutations

from playbench.balance.baseline import Baseline
from playbench.balance.evidence import percent, points, sentences, share_of
from playbench.balance.findings import Finding, Status
from playbench.balance.questions.options import where_to_edit
from playbench.balance.questions.strategies import RoundRobin
from playbench.loader.job import Job, Steer

QUESTION = "How do the factions match up?"

_PART, _ENOUGH_GAMES = 0.15, 10_000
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
    samples = dict(
        zip(pairs, baseline.play_steered([_meeting_job(baseline, *pair) for pair in pairs], games), strict=True)
    )
    wins = {pair: (samples[pair].wins_of(0) + samples[pair[::-1]].wins_of(1)) / 2 for pair in pairs}
    meetings = RoundRobin(names, wins, study.tolerance)
    status, verdict, advice = _judge(meetings, baseline)
    if len(offered) > len(names):
        verdict = (
            f"Only the {len(names)} most often offered of the {len(offered)} were compared. Among those: {verdict}"
        )
        status = "inconclusive" if status == "fine" else status
    even = percent(sum(share.value for share in meetings.shares.values()) / len(pairs))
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
            f"if it surely wins more, by over {points(study.tolerance)} either side of even. Holm's correction keeps "
            "the chance of any false win to 5%. A bot that does not know a faction's tricks makes it look weak."
        ),
        details={
            "dominant": meetings.dominant(names),
            "hopeless": meetings.dominated(names),
            **meetings.to_json(),
        },
        _evidence=[meetings.text_table("Wins of each row when it meets each column", f"The average is {even}.")],
    )


def _meeting_job(baseline: Baseline, *factions: str) -> Job:
    steers = [
        Steer(entrant, baseline.factions, faction, is_forced=entrant == owner)
        for owner, faction in enumerate(factions)
        for entrant in range(baseline.base_job.players)
    ]
    return replace(baseline.base_job, rotate=True, steers=tuple(steers))


def _judge(meetings: RoundRobin, baseline: Baseline) -> tuple[Status, str, str]:
    def describe(one: str, other: str) -> str:
        shares = meetings.shares
        return f"{one} wins {share_of(shares[one, other])} and {other} {percent(shares[other, one].value)}"

    names, tolerance = meetings.names, baseline.study.tolerance
    best, worst = meetings.dominant(names), meetings.dominated(names)
    most_uneven = max(meetings.edges, key=lambda pair: meetings.edges[pair].value)
    widest = f"In the most uneven meeting, {describe(*most_uneven)}."
    if best is not None or worst is not None:
        verdict = sentences(
            best and f"{best} beats every other faction.", worst and names[2:] and f"{worst} loses to all.", widest
        )
        name = best or worst or ""
        advice = f"{'Weaken' if best else 'Strengthen'} {name}."
        return "problem", verdict, sentences(advice, where_to_edit(baseline.base_job.book, name))
    if all(edge.is_within(tolerance) for edge in meetings.edges.values()):
        return "fine", f"Evenly: every meeting is within {points(tolerance)} of level. {widest}", ""
    if meetings.status(names) == "fine":
        return "fine", f"No faction beats all the others. {widest}", ""
    return "inconclusive", f"Too close to call. {widest}", baseline.study.budget.advice
