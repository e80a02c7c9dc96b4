"""What crashed or stalled?"""

from dataclasses import asdict, replace

from playbench.balance.evidence import list_in_words, quote, sentences
from playbench.balance.findings import Finding
from playbench.balance.study import BalanceStudy, ExperimentFailure
from playbench.core.text import pluralize
from playbench.terminal import CommandCell, TableCell, TextTable

QUESTION = "Did anything crash or stall?"

_WHAT_HAPPENED = {
    "crash": "crashed",
    "endless": "never ended",
    "hung": "hung",
    "killed": "killed their worker",
    "illegal choice": "had a bot make an illegal choice",
}


def ask(study: BalanceStudy) -> Finding:
    """Return the finding on the failures among all the games that the other questions played."""
    failures = _distinct(study.failures)
    rows: list[list[TableCell]] = [
        [f"{_in_words(one)}\n{one.failure.message}", CommandCell(one.failure.replay or f"game {one.failure.index}")]
        for one in failures
    ]
    first = next(iter(failures), None)
    return Finding(
        "failures",
        QUESTION,
        "problem" if failures else "fine",
        sentences(
            f"Yes. {_in_words(first)}", first.failure.message, failures[1:] and f"Games failed in {len(failures)} ways."
        )
        if first
        else f"No, not in {pluralize(study.games, 'game')}.",
        bots=sorted(study.bots),
        games=study.games,
        advice="Replay it, move by move." if first and first.failure.replay else "",
        command=first.failure.replay if first else "",
        method=(
            "A game that crashes, hangs or reaches max_rounds or max_decisions is neither a win nor a draw. It is left "
            "out of every other figure, and intervals of wins are widened to hold whichever way it would have gone. A "
            "game in which a player is steered is cut off sooner, at ten times the usual longest."
        ),
        details={"failures": [asdict(one.failure) | {"circumstances": _circumstances(one)} for one in failures]},
        _evidence=[TextTable(["What happened", "Replay"], rows, 2, title="Failed games")] if rows else [],
    )


def _distinct(failures: list[ExperimentFailure]) -> list[ExperimentFailure]:
    """Return one failure for each fault, from the plainest circumstances, and with all its games counted."""
    found: dict[object, ExperimentFailure] = {}
    for incident in sorted(failures, key=lambda one: len(one.job.steers)):
        failure = incident.failure
        key = (failure.kind, failure.file, 0 if failure.kind in ("hung", "endless") else failure.line)
        if known := found.get(key):
            incident = known._replace(failure=replace(known.failure, games=known.failure.games + failure.games))
        found[key] = incident
    return list(found.values())


def _in_words(incident: ExperimentFailure) -> str:
    failure = incident.failure
    happened = _WHAT_HAPPENED.get(failure.kind, f"failed ({failure.kind})")
    place = f" at {failure.place}" if failure.place else ""
    return f"{pluralize(failure.games, 'game')} {happened}{place}, such as {_circumstances(incident)}."


def _circumstances(incident: ExperimentFailure) -> str:
    job = incident.job
    rules = [
        f"takes {quote(one.option)} at once"
        if one.copies
        else f"{'always' if one.is_forced else 'never'} takes {quote(one.option)}"
        for one in job.steers
        if not one.entrant
    ]
    table = f"with {pluralize(job.players, 'player')} ({list_in_words(dict.fromkeys(bot.label for bot in job.bots))})"
    return sentences(table, job.version and f"in version {job.version}", rules and f"when one {list_in_words(rules)}")
