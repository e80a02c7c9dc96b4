"""Checks that no secret reaches a seat that should not know it, or escapes a redeal."""

import math
from collections import Counter

from playbench.core.decisions import Decision
from playbench.core.errors import CannotRedealError
from playbench.loader.failures import failure_of
from playbench.playtest.checks.findings import SECRETS, Finding
from playbench.playtest.checks.probing import for_at_most
from playbench.playtest.checks.sampling import some_twins
from playbench.playtest.checks.transcript import difference
from playbench.playtest.checks.twins import Moment, Twin
from playbench.workers.state import Stage

_ANSWERS_TRIED = 2
"""From each end of the options, where "pass" is as a rule."""


def check_secrets(
    stage: Stage, effort: float = 1, seconds: float = math.inf, leaks: bool = True, crashes: bool = True
) -> list[Finding]:
    """Try twins until a fault shows, or enough have been tried. `effort` is the share of the usual sample.

    It always looks for secrets that escape a redeal. With `leaks`, it also looks at what a seat is shown. With
    `crashes`, rules that fail after a redeal are at fault, which holds only if they never fail otherwise.
    """
    warnings: dict[str, Finding] = {}
    tried: Counter[object] = Counter()
    with for_at_most(seconds):
        for twin in some_twins(stage, effort, range(stage.rules.players), shuffles=True):
            if finding := (leaks and _leak(twin)) or _escape(twin, tried, crashes):
                if not finding.is_warning:
                    return [finding]
                warnings.setdefault(finding.problem, finding)
    return list(warnings.values())


def _leak(twin: Twin) -> Finding | None:
    """Look at the moment at which the seat could first tell the twins apart, and ask whether it was meant to."""
    pairs = twin.beside_original()
    if not pairs or pairs[-1][0].looks_like(pairs[-1][1]):
        return None
    ours, theirs = pairs[-1]
    if not twin.changed_answer and ours.truth == theirs.truth:
        return None  # luck that is in the open
    if ours.waits_for != theirs.waits_for:
        for is_changed, asking, other in (False, ours, theirs), (True, theirs, ours):
            if extra := _asked_in_vain(twin, is_changed, asking, other):
                return _asked(twin.seat, extra, asking.place)
    if twin.change and twin.change.is_shuffle:
        return None  # the seat may know, by reasoning, what this twin has mixed up
    if not (ours.asked and theirs.asked and ours.is_told_the_same(theirs)) or ours.shown == theirs.shown:
        return None
    return _overheard(twin, ours, theirs) if twin.changed_answer else _shown(twin.seat, ours, theirs)


def _asked_in_vain(twin: Twin, is_changed: bool, asking: Moment, other: Moment) -> Decision | None:
    """Return another seat's decision that only one twin asks, if some answer leaves no other trace of it."""
    extra = [one for one in asking.asked if (one.seat, one.name) not in other.waits_for]
    if not extra or any(one.seat == twin.seat or one.ranges for one in extra):
        return None
    if len(extra) < len(asking.asked):  # a joint decision, for those who hold the card
        return extra[0] if asking.is_told_the_same(other) and asking.shown == other.shown else None
    picks = range(len(extra[0].options))
    asks_another = [one.name for one in other.asked if one.seat != twin.seat] == [extra[0].name]
    for pick in dict.fromkeys([*picks[::-1][:_ANSWERS_TRIED], *picks[:_ANSWERS_TRIED]]):
        later = twin.again(is_changed).after_answer(asking.step, pick)
        if _meet(later, other) or (
            asks_another and _meet(later, twin.again(not is_changed).after_answer(other.step, pick))
        ):
            return extra[0]
    return None


def _meet(one: Moment | None, other: Moment | None) -> bool:
    """Whether twins that had parted look alike again. At the end, the scores may count hidden cards."""
    if not (one and other and one.is_told_the_same(other) and one.waits_for == other.waits_for):
        return False
    return not one.asked or one.shown == other.shown


def _escape(twin: Twin, tried: Counter[object], crashes: bool) -> Finding | None:
    """Redeal the twins where the seat decides and cannot tell them apart, and see whether they go on alike."""
    alike = [pair for pair in twin.beside_original() if pair[0].answer is not None and pair[0].looks_like(pair[1])]
    if not alike:
        return None
    cases = {(ours.place, _suspects(ours, theirs)): ours for ours, theirs in reversed(alike)}
    place, suspects = case = min(cases, key=lambda case: (tried[case] + 1) * (1 if case[1] else 4))
    tried[case] += 1
    step = cases[case].step
    (future, error), (rival, other_error) = (twin.again(changed).after_redeal(step) for changed in (False, True))
    if isinstance(error, CannotRedealError):
        return Finding(SECRETS, "Bots that search cannot play this game yet.", str(error), is_warning=True)
    if future == rival and not (error and crashes):
        return None
    error = error or other_error
    crash = f" Once the hidden cards were dealt anew, the rules failed: {failure_of(error).message}" if error else ""
    return Finding(
        SECRETS,
        f"While seat {twin.seat} decides, {' or '.join(suspects[:3]) or 'a loop or a variable'} holds a secret: "
        f"something that the seat cannot see and that matters later. A bot that looks ahead would know it.{crash}",
        "If it is secret, keep it in a Hand or Secret, and read it from there after the decision. If it is open, "
        "put it in a plain attribute, or self.announce(...) it.",
        place,
    )


def _suspects(ours: Moment, theirs: Moment) -> tuple[str, ...]:
    return tuple(name for name, value in ours.unshown.items() if theirs.unshown.get(name) != value)


def _shown(seat: int, ours: Moment, theirs: Moment) -> Finding:
    return Finding(
        SECRETS,
        f"Seat {seat} can see something that depends on a secret. In two games that differ only in what is "
        f"hidden from it, {difference(ours.shown, theirs.shown)}.",
        "Keep it in a Hand or Secret, or work it out when needed. If players are meant to learn it, reveal() the "
        "secret first, tell them with self.announce(...), or name the attribute in public_attributes.",
        ours.place,
    )


def _overheard(twin: Twin, ours: Moment, theirs: Moment) -> Finding:
    decision, place = twin.changed_answer or ("", "")
    return Finding(
        SECRETS,
        f"Seat {twin.seat} can see something that depends on a secret answer to {decision!r}. In two games that "
        f"differ only in that answer, {difference(ours.shown, theirs.shown)}.",
        "If all are shown once all are in, as sealed bids are, use choose_together without secret=True. If players "
        "learn only the outcome, self.announce(...) it. If it stays hidden, keep it in a Secret.",
        place,
    )


def _asked(seat: int, decision: Decision, place: str) -> Finding:
    return Finding(
        SECRETS,
        f"Whether seat {decision.seat} is asked {decision.name!r} depends on a secret, such as a card in its hand. "
        f"Seat {seat} sees who is asked, so it learns the secret even if the answer shows nothing.",
        "Ask every time, and offer only the answer that declines to a player who has no other. If everyone is meant "
        "to know, self.announce(...) it before asking.",
        place,
    )
