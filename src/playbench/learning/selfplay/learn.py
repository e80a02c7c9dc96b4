"""`learn`: teach a bot a game by self-play, keep it, and find out how good it is."""

from __future__ import annotations

import os
import time
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Final

from playbench.bots.selfplay import request as requests
from playbench.bots.selfplay.request import NAME, SelfPlaySettings
from playbench.core.errors import InputError, command_line
from playbench.core.game import Game
from playbench.core.serialize import to_plain
from playbench.learning.selfplay.assessment import Assessment, is_improving
from playbench.learning.selfplay.library import (
    TrainingPlan,
    announcing_compilation,
    cache_path,
    progress_bar,
    read_for_game,
    store,
)
from playbench.learning.selfplay.result import LearningResult
from playbench.learning.selfplay.versions import rules_version
from playbench.loader.defaults import DEFAULT_TIMEOUT
from playbench.loader.failures import Failure
from playbench.loader.find_game import GameArgument
from playbench.loader.job import Data, Job, make_job, require_whole
from playbench.outputs import (
    OutputKind,
    PathLike,
    name_for_partial,
    require_file_name,
    require_replaceable,
    write_file,
)
from playbench.playtest.runner import RunOptions, defer_ctrl_c
from playbench.workers.progress import Reporter
from playbench.workers.when_to_compile import CompileMode

if TYPE_CHECKING:
    from playbench.learning.selfplay.training import Training


def _start_of_header(file: Path) -> str:
    with suppress(Exception), zipfile.ZipFile(file) as archive, archive.open("header.npy") as header:
        return header.read(1000).decode("latin-1")
    return ""


LEARNED_BOT: Final = OutputKind(
    "a bot that `playbench learn` wrote", r'(?s).*\{"kind": "playbench self-play bot"', _start_of_header
)


def learn(
    game: GameArgument,
    *,
    players: int | None = None,
    minutes: float | None = None,
    games: int | None = None,
    out: PathLike | None = None,
    start: PathLike | None = None,
    seed: int = 1,
    params: Mapping[str, Any] | None = None,
    data: Data = None,
    overwrite: bool = False,
    workers: int | None = None,
    cluster: str | None = None,
    compile: CompileMode = "auto",  # noqa: A002 (as on the command line)
    timeout: float = DEFAULT_TIMEOUT,
    quiet: bool = False,
) -> LearningResult:
    """Have a bot learn a game by self-play, for a minute unless `minutes` or `games` say otherwise.

    The arguments are those of `playbench learn`, with `params` for `--set` and `start` for `--from`. Failed games do
    not raise: they are in the result. Nor does Ctrl-C, once there is a bot to keep: the result is then incomplete.
    """
    began = time.perf_counter()
    job = make_job(game, players=players, bots="random", seed=seed, params=params, data=data)
    settings = _settings(start, minutes, games, seed)
    run_options, reporter = RunOptions(workers, cluster, None, compile, timeout), Reporter(quiet)
    if out is not None:
        require_replaceable(require_file_name(out, "--out"), LEARNED_BOT, overwrite)
    fingerprint, rules = job.fingerprint(), rules_version(job)
    assessment, is_complete = None, False
    try:
        with announcing_compilation(reporter):
            plan = TrainingPlan.of(job, rules, settings, read_for_game(settings, rules) if settings.file else None)
            with plan.runner(run_options, reporter) as runner:
                reporter.info(f"Learning {job.source.name}: {plan.length}. Ctrl-C stops, and keeps the best so far.")
                with progress_bar(reporter) as show:
                    training = plan.train(runner, show)
                    with defer_ctrl_c() as interrupted:
                        bot, file = _save(training, plan, settings, out, overwrite, reporter)
                        assessment = Assessment(job, runner, training, bot)
                if training.progress.share == 1 and not interrupted.is_set():
                    reporter.info("Playing it against the other bots.")
                    assessment.play()
                    assessment.explain()
                    is_complete = True
    except KeyboardInterrupt:
        if assessment is None:
            raise
    assert assessment is not None
    details, game_class = training.bot.details, job.source.game_class
    is_contest = details.survey.is_contest
    by_score = job.factory().plays_for_score or not (is_contest or game_class.is_won is not Game.is_won)
    in_learning = sorted(training.failures.failures.values(), key=lambda failure: failure.index)
    failures = _merge([*assessment.failures, *in_learning])
    return LearningResult(
        game=job.source.name,
        players=job.players,
        seed=seed,
        rules=fingerprint,
        params=to_plain(job.settings),
        games=training.progress.games,
        total_games=details.games,
        compiled=runner.is_compiled,
        elapsed_s=time.perf_counter() - began,
        complete=is_complete,
        bot=bot,
        file=str(file),
        command=_run_command(job, bot),
        has_rivals=is_contest,
        measure="score" if by_score else "win",
        matchups=assessment.matchups,
        improving=is_improving(assessment.matchups, is_contest, by_score, game_class.lowest_wins),
        explanation=assessment.explanation,
        failed=sum(failure.games for failure in failures),
        failures=failures,
        notices=reporter.notices,
    )


def _settings(start: PathLike | None, minutes: float | None, games: int | None, seed: int) -> SelfPlaySettings:
    if minutes is not None and games is not None:
        raise InputError("Say how long to learn with --minutes or with --games, not with both.")
    if games is not None:
        require_whole("games", games, minimum=1)
    if minutes is not None and not (isinstance(minutes, int | float) and minutes > 0):
        raise InputError(f"--minutes must be a number above 0, not {minutes!r}.")
    if start is not None and not os.fspath(start):
        raise InputError("--from is empty. Name a file that `playbench learn` wrote.")
    return SelfPlaySettings(os.fspath(start or ""), float(minutes or 0), games or 0, seed)


def _save(
    training: Training,
    plan: TrainingPlan,
    settings: SelfPlaySettings,
    out: PathLike | None,
    overwrite: bool,
    reporter: Reporter,
) -> tuple[str, Path]:
    """Keep the bot in the cache, and in `out` if that is given. Return its name for `--bots`, and its file."""
    is_finished = training.progress.share == 1
    if is_outdated := plan.is_outdated:
        reporter.warn("The rules were edited meanwhile. The bot will be trained on for them when it first plays.")
    is_as_planned = is_finished and not is_outdated
    cached = plan.path if is_as_planned else cache_path(training.bot.digest)
    is_cached = store(training.bot, cached, reporter)
    if out is not None:
        file = Path(out) if is_finished else name_for_partial(Path(out))
        try:
            require_replaceable(file, LEARNED_BOT, overwrite)
            write_file(file, training.bot.to_bytes())
            return f"{NAME}:{file}", file
        except InputError as error:
            raise InputError(f"{error}{f' The bot is kept in {cached}' * is_cached}") from None
    if not is_cached:
        raise InputError(f"The bot could not be kept, as {cached.parent} cannot be written. Give --out FILE.")
    if settings.file or not is_as_planned:
        return f"{NAME}:{cached}", cached
    is_usual = settings.minutes in (0, requests.DEFAULT_MINUTES)
    words = [] if is_usual else [f"minutes={settings.minutes!r}".removesuffix(".0")]
    words += [f"games={settings.games}"] * bool(settings.games) + [f"seed={settings.seed}"] * (settings.seed != 1)
    return ":".join([NAME, *words]), cached


def _run_command(job: Job, bot: str) -> str:
    words = ["playbench", "run", job.source.argument, "--players", str(job.players), "--bots", bot]
    return command_line(words + job.command_options()) if job.source.argument else ""


def _merge(failures: list[Failure]) -> list[Failure]:
    """Return the failures with those of one cause as one, which is the first that a command can replay."""
    merged: dict[tuple[str, str], Failure] = {}
    for failure in failures:
        known = merged.get(key := (failure.kind, failure.place), replace(failure, games=0))
        first = failure if failure.replay and not known.replay else known
        merged[key] = replace(first, games=known.games + failure.games)
    return list(merged.values())
