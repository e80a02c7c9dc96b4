"""Setting up a study, its links to the recruiting platform, and a first look at its data."""

import os
import re
import secrets
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path
from typing import Final, NamedTuple
from urllib.parse import parse_qs, quote, urlsplit

import sqlalchemy as sql

from playbench.balance.evidence import Chart, ChartLine
from playbench.balance.stats import Estimate
from playbench.core.errors import InputError
from playbench.lab.play.episode import Series
from playbench.lab.play.records import Outcome, Player
from playbench.lab.play.run import Run
from playbench.lab.store.schema import endings, studies
from playbench.outputs import Drafts
from playbench.server.database import Database
from playbench.server.errors import NotFoundError

PLAN: Final = "main"

_STARTER: Final = Path(__file__).parents[1] / "starter"

_MAX_ADDRESS_LENGTH: Final = 2000
_CODE: Final = re.compile(r"[\w.-]{0,100}", re.ASCII)
_PAID_AS_FINISHED: Final = (Outcome.PARTNER_LEFT, Outcome.NO_PARTNER)
_MAX_POINTS: Final = 60


def write_study(folder: Path) -> list[Path]:
    """Write the starter study, and return its files.

    It has one plan of three conditions, one of them with an assistant. `folder` may hold other things, but no part of a
    study.
    """
    names = sorted(file.relative_to(_STARTER) for file in _STARTER.rglob("*") if file.is_file())
    if taken := [top for name in names if os.path.lexists(top := folder / name.parts[0])]:
        raise InputError(f"{taken[0]} exists already. Choose another folder, or move it away.")
    with Drafts(make_folders=True) as drafts:
        for name in names:
            drafts.write(folder / name, (_STARTER / name).read_bytes())
    return [folder / name for name in names]


# Links and endings


class StudyKey(NamedTuple):
    """A plan, and the key that stands for it in links."""

    plan: str
    key: str
    """The plan's alias in links, since a name such as `P:coop.a:bot/pseudo-10` would give the game away."""


class Ending(NamedTuple):
    """What people with one outcome are given. Either part may be empty."""

    code: str = ""
    """The platform's completion code, which is shown in place of the person's own."""
    address: str = ""


def study_of(database: Database, plan: str) -> StudyKey:
    """Return a plan's study, making its key on first use."""
    database.write(database.upsert(studies).values(StudyKey(plan, secrets.token_hex(6))).on_conflict_do_nothing())
    return StudyKey(*database.rows(sql.select(studies).where(studies.c.plan == plan))[0])


def plan_with_key(database: Database, key: str) -> str:
    if not key.isalnum() or not (found := database.rows(sql.select(studies).where(studies.c.key == key))):
        raise NotFoundError("This link leads to no study")
    return str(found[0].plan)


def endings_of(database: Database, plan: str) -> dict[Outcome, Ending]:
    """Return the plan's ending for each outcome, as the researcher set it."""
    found = database.rows(sql.select(endings).where(endings.c.plan == plan))
    return dict.fromkeys(Outcome, Ending()) | {Outcome(row.outcome): Ending(row.code, row.address) for row in found}


def set_endings(database: Database, plan: str, given: Mapping[Outcome, Ending]) -> None:
    """Store all of these, or none if one is faulty. The other outcomes keep theirs."""
    checked = {outcome: _check_ending(outcome, ending) for outcome, ending in given.items()}
    with database.writing() as connection:
        for outcome, ending in checked.items():
            row = database.upsert(endings).values(plan=plan, outcome=outcome.value, **ending._asdict())
            connection.execute(row.on_conflict_do_update(index_elements=["plan", "outcome"], set_=ending._asdict()))


def ending_for(database: Database, player: Player, outcome: Outcome | None) -> Ending:
    """Return the code and the address to give a player. Both are empty until they have an outcome.

    An address of Prolific's has the code in it, as `cc`, and Prolific knows no other.
    """
    if outcome is None:
        return Ending()
    every = endings_of(database, player.plan)
    code, address = every[Outcome.FINISHED if outcome in _PAID_AS_FINISHED and not any(every[outcome]) else outcome]
    filling = code or player.completion_code or ""
    address = address.replace("{code}", quote(filling)).replace("{id}", player.id)
    return Ending(_code_in(address) or filling, address)


def _code_in(address: str) -> str:
    return parse_qs(urlsplit(address).query).get("cc", [""])[0]


def _check_ending(outcome: Outcome, ending: Ending) -> Ending:
    code, address = (part.strip() for part in ending)
    if not _CODE.fullmatch(code):
        raise InputError(f"The code for “{outcome}” may have up to 100 letters, digits, _ . and -, not {code[:60]!r}.")
    if address and not _is_web_address(address):
        raise InputError(
            f"The return address for “{outcome}” must be a whole web address, from https://, not {address[:60]!r}."
        )
    if code and _code_in(address) not in ("", "{code}", code):
        raise InputError(f"The code for “{outcome}” is {code}, but its return address has {_code_in(address)[:60]}.")
    return Ending(code, address)


def _is_web_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
    except ValueError:
        return False
    is_plain = len(text) <= _MAX_ADDRESS_LENGTH and text.isprintable() and " " not in text and "{" not in parts.netloc
    return is_plain and parts.scheme in ("http", "https") and bool(parts.hostname)


# Learning curves and advice


@dataclass
class Uptake:
    """Counts of the suggestions after which the player made an attempt."""

    answered: int = 0
    followed: int = 0


@dataclass
class AdviceUptake:
    """The uptake of an assistant's good and bad suggestions."""

    good: Uptake = field(default_factory=Uptake)
    """The move would have been accepted."""
    bad: Uptake = field(default_factory=Uptake)


def advice_taken(runs: Iterable[Run]) -> dict[tuple[str, str], AdviceUptake]:
    """Return the uptake of advice, by rule and assistant."""
    found: dict[tuple[str, str], AdviceUptake] = defaultdict(AdviceUptake)
    for episode in (episode for run in runs for episode in run.episodes()):
        for assistant, suggestions in zip(episode.settings.assistants, episode.suggestions, strict=True):
            for suggestion in suggestions:
                if assistant and (answer := episode.answer_to(suggestion)):
                    advice = found[episode.settings.rule_id, assistant.name]
                    uptake = advice.bad if suggestion.code else advice.good
                    uptake.answered += 1
                    uptake.followed += answer.followed
    return dict(sorted(found.items()))


def learning_curves(runs: Iterable[Run]) -> list[Chart]:
    """Return a chart for each rule of the mean number of mistakes so far, with advice and without.

    A curve goes flat once all have learned. Only series that are over count. A series that ended sooner keeps its last
    total, so that the curve does not come to show the slow learners alone.
    """
    totals: dict[str, dict[str, list[list[int]]]] = defaultdict(lambda: {"With advice": [], "Without advice": []})
    for run in runs:
        for series in run.series[: run.series_number]:
            for player in run.players:
                if not player.is_bot and (mistakes := _mistakes(series, player.role)):
                    group = "With advice" if series.settings.assistants[player.role] else "Without advice"
                    totals[series.settings.rule_id][group].append(mistakes)
    return [
        Chart(rule, "Attempts", "Mistakes so far", [_curve(*group) for group in groups.items()])
        for rule, groups in sorted(totals.items())
    ]


def _mistakes(series: Series, role: int) -> list[int]:
    attempts = (attempt for episode in series.episodes for attempt in episode.attempts)
    return list(accumulate(int(attempt.code != 0) for attempt in attempts if attempt.mover == role))


def _curve(name: str, people: list[list[int]]) -> ChartLine:
    """Return one group's line. An empty group has an empty line, so that colours are the same in every chart."""
    max_length = max(map(len, people), default=0)
    points = range(max_length, 0, -(1 + max_length // _MAX_POINTS))[::-1]
    means = {float(at): Estimate.of([totals[min(at, len(totals)) - 1] for totals in people]) for at in points}
    spans = {at: (max(0, mean.interval[0]), mean.interval[1]) for at, mean in means.items() if mean.games > 2}
    values = {0.0: 0.0} | {at: mean.value for at, mean in means.items()} if people else {}
    return ChartLine(f"{name} ({len(people):,} series)", values, spans)
