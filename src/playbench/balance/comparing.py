"""`compare`."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from playbench.balance.budget import Budget
from playbench.balance.differences import contrast
from playbench.balance.findings import Report
from playbench.balance.questions import failures
from playbench.balance.sample import Sample
from playbench.balance.study import Study, studying
from playbench.balance.versions import Changes, Version
from playbench.core.errors import InputError
from playbench.loader.failures import GAMES, TIMEOUT, TOLERANCE
from playbench.loader.job import Bots, Data, Job, require_whole
from playbench.loader.sources import Wanted
from playbench.playtest.checkpoint import purpose_of
from playbench.playtest.runner import Means
from playbench.workers.progress import Reporter
from playbench.workers.state import Mode, Wants
from playbench.workers.tasks import Ledger, Order

MOST_GAMES = 1_000_000
"""Every game of one version is kept until its twin has been played."""


def compare(
    game: Wanted,
    games: int = GAMES,
    *,
    a: Changes = None,
    b: Changes = None,
    players: int | None = None,
    bots: Bots = None,
    seed: int = 1,
    params: Mapping[str, Any] | None = None,
    data: Data = None,
    rotate: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    compile: Mode = "auto",  # noqa: A002 (as on the command line)
    timeout: float = TIMEOUT,
    quiet: bool = False,
) -> Report:
    """Play two versions of a game on the same seeds. The arguments are those of `playbench compare`.

    Each of `a` and `b` is a dict of parameters, a workbook, a rules file or a game's class, or a list of those.
    """
    require_whole("games", games, least=2)
    if games > MOST_GAMES:
        raise InputError(f"A comparison takes up to {MOST_GAMES:,} --games, not {games:,}.")
    if not a and not b:
        raise InputError("Say what differs with --a or --b, as in --b goal=50, --b new.xlsx or --b new.py.")
    means, reporter = Means(workers, cluster, checkpoint, compile, timeout), Reporter(quiet)
    versions = (Version.read("A", a), Version.read("B", b))

    def load(version: Version) -> Job:
        return version.job(game, params, data, players=players, bots=bots, seed=seed, rotate=rotate)

    purposes = []
    for version in versions:
        (job := load(version)).rules()
        purposes.append(purpose_of("compare", [job], games=games, a=str(versions[0]), b=str(versions[1])))
        players = job.players
    purpose = purposes[1] | {"rules": purposes[0]["rules"] and [one["rules"] for one in purposes]}
    studies, samples = [], []
    for version in versions:
        with studying([load(version)], purpose, means, Budget(), TOLERANCE, reporter) as study:
            studies.append(study)
            reporter.mention(f"Playing version {version.name}: {version}.")
            samples.append(_play(study, games))
        if not study.bench.is_complete:
            break
    return _sum_up(studies, samples, versions)


def _play(study: Study, games: int) -> Sample:
    study.expect(study.price(study.job) * games)
    [ledger] = study.fill([Ledger(Order.of(study.job, range(games), Wants(rows=True)))])
    study.reporter.heed(ledger.doubts)
    return Sample(ledger)


def _sum_up(studies: list[Study], samples: list[Sample], versions: tuple[Version, Version]) -> Report:
    first, is_complete = studies[0], len(samples) == 2
    for other in studies[1:]:
        first.absorb(other)
    if is_complete and all(sample.finished for sample in samples):
        first.findings.append(contrast(samples[0], samples[1], (str(versions[0]), str(versions[1]))))
    first.findings += [failures.ask(first)] * bool(first.mishaps)
    is_compiled = all(study.bench.is_compiled for study in studies)
    return replace(first.report("compare"), complete=is_complete, compiled=is_compiled)
