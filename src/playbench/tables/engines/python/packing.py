"""From a game's name or path to an edition of it."""

import re
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from playbench.bots.phase_space.bot import offers
from playbench.bots.registry import bot_names, listing_of, plan_bot, usual_bot
from playbench.bots.search.solver import _has_secrets
from playbench.core.declarations import Parameter, declared, questions
from playbench.core.errors import InputError
from playbench.core.match import MatchState
from playbench.core.serialize import legible
from playbench.tables.engines.python.files import gather

if TYPE_CHECKING:
    from playbench.loader.job import Job
    from playbench.tables.engines.editions import Edition


def pack_game(wanted: str) -> tuple["Edition", bytes]:
    from playbench.checks.automatic import require_fit_to_serve
    from playbench.loader.job import make_job, seat_counts
    from playbench.loader.sources import bundled_games
    from playbench.tables.engines.editions import Edition, sealed, spelling

    job = make_job(wanted, bots="random")
    game_class = job.source.game_class
    if wanted not in bundled_games():
        job.rules()  # so that a faulty workbook stops the server, rather than the first table
        require_fit_to_serve(job)
    entry, files, origins = gather(job)
    public = {name: parameter for name, parameter in declared(game_class, Parameter).items() if not parameter.secret}
    edition = Edition(
        kind="playbench",
        game=spelling(job.source.name),
        title=re.sub(r"(?<=[a-z0-9])(?=[A-Z])", " ", game_class.__name__),
        **job.source.blurb,
        seats=seat_counts(game_class),
        usual_seats=job.players,
        params={name: legible(job.parameters[name]) for name in public},
        secret_params=[name for name in job.parameters if name not in public],
        choices={name: found for name, one in public.items() if (found := _choices(job, name, one, origins))},
        bots=[bot for bot in _bots_on_offer(game_class) if bot["name"] != "solver" or _is_a_puzzle(job)],
        has_questions=bool(questions(game_class)),
        entry=entry
        | {
            "usual_seats": job.players,
            "stand_in": described_bot(game_class, usual_bot(game_class)),
            "fingerprint": job.fingerprint(),
        },
    )
    return sealed(edition, files)


def described_bot(game_class: type, wanted: str) -> dict[str, Any]:
    """A `BotChoice`."""
    plan = plan_bot(game_class, wanted)
    return {"name": plan.label, "is_slow": plan.make().looks_ahead, "is_oracle": plan.is_oracle}


def _choices(job: "Job", name: str, parameter: Parameter, files: list[Path]) -> Any:
    """Those that were declared; or for a designer's parameter that names a level, all the levels in the edition."""
    from playbench.workers.input_files import alternatives

    value, rules = job.parameters[name], job.source.file
    if parameter.among or not (isinstance(value, str) and job.source.by_path and rules):
        return legible(parameter.among)
    levels = alternatives(value, (file for file in files if rules.parent in file.parent.parents))
    return levels if len(levels) > 1 else None


def _is_a_puzzle(job: "Job") -> bool:
    """Whether the solver would take it on, to judge by the deal."""
    if job.players > 1 or offers(job.source.game_class):
        return False
    rules = job.rules()
    try:
        return not _has_secrets(MatchState(rules, 0, 0, lambda bot: plan_bot(rules.game_class, bot).make()).game)
    except Exception:  # a table will report it
        return False


def _bots_on_offer(game_class: type) -> list[dict[str, Any]]:
    """Those that need no argument."""
    offered = []
    for name in bot_names(game_class):
        with suppress(InputError):
            description = listing_of(game_class, name).description
            offered.append(described_bot(game_class, name) | {"description": description})
    return offered
