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

_PART, _PLENTY = 0.15, 10_000
_MAX_FACTIONS = 12


def ask(ground: Baseline) -> Finding | None:
    study, decision = ground.study, ground.factions
    offered = Counter(
        option for seen in ground.sightings.values() for _, name, option, _, _ in seen.options if name == decision
    )
    names = sorted(name for name, _ in offered.most_common(_MAX_FACTIONS))
    if len(names) < 2 or not ground.is_contest:
        return None
    pairs = list(permutations(names, 2))
    games = study.budget.size_or_skip(_PART, study.price(ground.table) * len(pairs) / 2, _PLENTY) // 2
    samples = dict(zip(pairs, ground.steered([_meeting(ground, *pair) for pair in pairs], games), strict=True))
    wins = {pair: (samples[pair].wins_of(0) + samples[pair[::-1]].wins_of(1)) / 2 for pair in pairs}
    robin = RoundRobin(names, wins, study.tolerance)
    status, verdict, advice = _judge(robin, ground)
    even = percent(sum(share.value for share in robin.shares.values()) / len(pairs))
    return Finding(
        "factions",
        QUESTION,
        status,
        sentences(verdict, robin.cycle_in_words()),
        bots=[ground.bot.label],
        games=games * len(pairs),
        advice=advice,
        method=(
            f"For each pair, two neighbours are made to take them in the decision {decision!r}, both ways round and "
            "from every seat, on the same deals. Any other players choose among the rest. One faction beats another "
            f"if it surely wins more, by over {points(study.tolerance)} either side of even. Holm's correction keeps "
            "the chance of any false win to 5%. A bot that does not know a faction's tricks makes it look weak."
        ),
        details={"dominant": robin.dominant(names), "hopeless": robin.hopeless(names), **robin.to_json()},
        _evidence=[robin.text_table("Wins of each row when it meets each column", f"The average is {even}.")],
    )


def _meeting(ground: Baseline, *factions: str) -> Job:
    steers = [
        Steer(entrant, ground.factions, faction, is_forced=entrant == owner)
        for owner, faction in enumerate(factions)
        for entrant in range(ground.table.players)
    ]
    return replace(ground.table, rotate=True, steers=tuple(steers))


def _judge(robin: RoundRobin, ground: Baseline) -> tuple[Status, str, str]:
    def meeting(one: str, other: str) -> str:
        return f"{one} wins {share_of(robin.shares[one, other])} and {other} {percent(robin.shares[other, one].value)}"

    names, tolerance = robin.names, ground.study.tolerance
    best, worst = robin.dominant(names), robin.hopeless(names)
    widest = f"In the most uneven meeting, {meeting(*max(robin.edges, key=lambda pair: robin.edges[pair].value))}."
    if best is not None or worst is not None:
        verdict = sentences(
            best and f"{best} beats every other faction.", worst and names[2:] and f"{worst} loses to all.", widest
        )
        name = best or worst or ""
        advice = f"{'Weaken' if best else 'Strengthen'} {name}."
        return "problem", verdict, sentences(advice, where_to_edit(ground.table.book, name))
    if all(edge.is_within(tolerance) for edge in robin.edges.values()):
        return "fine", f"Evenly: every meeting is within {points(tolerance)} of level. {widest}", ""
    if robin.status(names) == "fine":
        return "fine", f"No faction beats all the others. {widest}", ""
    return "inconclusive", f"Too close to call. {widest}", ground.study.budget.advice
