"""Who plays, where a command was not told."""

from dataclasses import replace
from typing import Any

from playbench.bots.spec import BotPlan
from playbench.core.declarations import strategies
from playbench.core.errors import InputError
from playbench.loader.job import Bots, Job, leading_strategy, listed_bots, make_job
from playbench.loader.sources import Wanted

_MOST_ENTRANTS = 20


def earnest_job(game: Wanted, bots: Bots, **setting: Any) -> Job:
    """As for `run`, except that any strategy of the game's own is preferred to random play."""
    job = make_job(game, bots=bots, **setting)
    return (
        job if listed_bots(bots) else job.with_bots([job.plan(leading_strategy(job.source.game_class))] * job.players)
    )


def field_of(game: Wanted, bots: Bots, **setting: Any) -> tuple[Job, list[BotPlan]]:
    """A table of the first bot, and the strategies to compare: the `bots` if there are several, or else the game's."""
    named = listed_bots(bots)
    job = earnest_job(game, named[:1], **setting)
    entrants = list({plan.label: plan for plan in map(job.plan, named)}.values()) or job.bots[:1]
    for plan in _own(job) if len(named) < 2 else ():
        if not any(replace(plan, label=known.label) == known for known in entrants):  # one under two names
            entrants.append(plan)
    if len(entrants) > _MOST_ENTRANTS:
        raise InputError(f"{len(entrants)} bots are too many to compare. Name up to {_MOST_ENTRANTS} with --bots.")
    return job, entrants


def _own(job: Job) -> list[BotPlan]:
    return [plan for plan in map(job.plan, strategies(job.source.game_class)) if not plan.is_oracle]
