"""Checks that no secret reaches a seat that should not know it, or escapes a redeal. They run in a worker."""

import math
import re
from collections.abc import Iterator

from playbench.bots.plan import BotPlan
from playbench.core.chance import Chance
from playbench.core.errors import CannotRedealError
from playbench.core.splitmix import game_key
from playbench.playtest.checks.findings import SECRETS, Finding
from playbench.playtest.checks.transcript import difference
from playbench.playtest.checks.twins import Draws, Moment, Twin
from playbench.playtest.failures import failure_of
from playbench.playtest.stage import Stage

_MOST_TRIALS = 100
_MOST_STEPS = 8000

_SOUNDS_SECRET = re.compile(r"(^|_)(secrets?|hidden|private|hands?|deck|hole|roles?|face_?down|sealed)($|_)")


def check_secrets(stage: Stage, strategies: list[BotPlan], effort: float) -> list[Finding]:
    """Try twins until a fault shows, or enough have been tried. `effort` is the share of the usual sample."""
    warnings: dict[str, Finding] = {}
    began = stage.beacon[0]
    for index in range(math.ceil(effort * _MOST_TRIALS)):
        for finding in _try_twins(stage, index, strategies):
            if not finding.is_warning:
                return [finding]
            warnings.setdefault(finding.problem, finding)
        if stage.beacon[0] - began > effort * _MOST_STEPS:
            break
    return list(warnings.values())


def check_names(public: list[str]) -> list[Finding]:
    """Whether a plain attribute was meant to be a secret only the designer knows, but its name is a hint."""
    repair = "If it is meant to be secret, make it a Deck, Hand or Secret. If not, another name ends this warning."
    return [
        Finding(SECRETS, f"`{name}` is a plain attribute, so every seat sees it.", repair, is_warning=True)
        for name in public
        if _SOUNDS_SECRET.search(name.rpartition(".")[2].casefold())
    ]


def _try_twins(stage: Stage, index: int, strategies: list[BotPlan]) -> Iterator[Finding]:
    luck = Chance(game_key(stage.job.seed, index))._branch(-1000)
    seat = luck.between(0, stage.rules.players - 1)
    survey = Twin(stage, index, seat, Draws())
    script = survey.watch()
    if not survey.draws.by_place:
        return
    # Each line that draws gets the same attention, however often it runs.
    target, shift = luck.pick(luck.pick(survey.draws.by_place.values())), luck.random()

    def twins() -> tuple[Twin, Twin]:
        return Twin(stage, index, seat, Draws(target), script), Twin(stage, index, seat, Draws(target, shift), script)

    one, other = twins()
    for twin in one, other:
        twin.strategies = {plan.label: plan.make() for plan in strategies if not plan.is_oracle}
        twin.watch()
    alike: list[tuple[Moment, Moment]] = []
    for ours, theirs in zip(one.moments, other.moments, strict=False):
        if ours.witnessed != theirs.witnessed:
            break
        if ours.shown != theirs.shown:
            if one.draws.asked:
                yield _overheard(seat, ours, theirs, *one.draws.asked)
            elif ours.truth != theirs.truth:
                yield _leak(seat, ours, theirs)
            break
        if ours.answers is not None and theirs.answers is not None:
            alike.append((ours, theirs))
            yield from (_peek(name) for name in ours.answers if ours.answers[name] != theirs.answers[name])
    if alike:
        ours, theirs = next((pair for pair in alike if pair[0].unshown != pair[1].unshown), alike[0])
        (future, error), (rival, other_error) = (twin.future_after_redeal(ours.step) for twin in twins())
        if isinstance(error, CannotRedealError):
            yield Finding(SECRETS, "Bots that search cannot play this game yet.", str(error), is_warning=True)
        elif future != rival or error:
            yield _escape(seat, ours, theirs, error or other_error)


def _leak(seat: int, ours: Moment, theirs: Moment) -> Finding:
    return Finding(
        SECRETS,
        f"Seat {seat} can see something that depends on a secret. In two games that differ only in what is "
        f"hidden from it, {difference(ours.shown, theirs.shown)}.",
        "Keep it in a Hand or Secret, or work it out when needed. If players are meant to learn it, "
        "reveal() the secret first, or tell them with self.announce(...).",
        ours.place,
    )


def _overheard(seat: int, ours: Moment, theirs: Moment, decision: str, place: str) -> Finding:
    return Finding(
        SECRETS,
        f"Seat {seat} can see something that depends on a secret answer to {decision!r}. In two games that differ "
        f"only in that answer, {difference(ours.shown, theirs.shown)}.",
        "If all are shown once all are in, as sealed bids are, use choose_together without secret=True. If players "
        "learn only the outcome, self.announce(...) it. If it stays hidden, keep it in a Secret.",
        place,
    )


def _escape(seat: int, ours: Moment, theirs: Moment, error: Exception | None) -> Finding:
    suspects = [name for name, value in ours.unshown.items() if theirs.unshown.get(name) != value]
    what = " or ".join(suspects[:3]) or "a loop or a variable"
    crash = f" Once the hidden cards were dealt anew, the rules failed: {failure_of(error).message}" if error else ""
    return Finding(
        SECRETS,
        f"While seat {seat} decides, {what} holds something that it cannot see and that matters later. "
        f"A bot that looks ahead would know it.{crash}",
        "If it is secret, keep it in a Hand or Secret, and read it from there after the decision. If it is open, "
        "put it in a plain attribute, or self.announce(...) it.",
        ours.place,
    )


def _peek(strategy: str) -> Finding:
    problem = f"The strategy {strategy!r} answers differently in games that look the same to it, so it is peeking."
    return Finding(SECRETS, problem, "Have it read only its own hand and what is on the table.", is_warning=True)
