"""The program of a simulator's child process: watching a game, a playtest, a report or a training.

Its main thread runs the designer's code, and another answers the server. So it can still say where the rules are when
they loop, and it notices when the server has gone. `process/child.py` describes the messages.
"""

import io
import math
import os
import re
import shutil
import signal
import sys
import tempfile
import threading
import time
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from typing import Any

from playbench.bots.trees import format_tree
from playbench.core.errors import InputError, PlaybenchError
from playbench.learning import trees
from playbench.learning.examples import read_examples
from playbench.loader.failures import designers_frames, failure_details, failure_heading, failure_of, format_place
from playbench.loader.job import Job
from playbench.playtest.result import summarize, summary_heading, summary_remarks, summary_tables
from playbench.playtest.runner import RunOptions, learn_bots, open_runner
from playbench.playtest.spectator import Level
from playbench.process.child import Payload, json_codec, serve
from playbench.simulator.requests import Play, SimulatorRequest
from playbench.simulator.worker.frames import PageSpectator, as_json
from playbench.simulator.worker.loading import FileTracker, Loader
from playbench.simulator.worker.mailbox import Mailbox, Replaced, RequestConfig
from playbench.workers.batch import BatchOptions
from playbench.workers.progress import Reporter
from playbench.workers.tasks import Task, TaskResults

_TREES = Path("trees")
_MAX_DEPTH = 16
_STEP = re.compile(r"\[(\d+)/(\d+)\] (.*)")

_SLOW_SECONDS = 3
_MAX_LINE_BYTES = 10_000
_LOADING_ALLOWANCE = 3
"""Loading may take this many times as long as a move, since kernels compile then."""


def main() -> None:
    if sys.platform != "win32":
        os.setsid()  # so that it can be ended together with its workers
    mailbox, tracker = Mailbox(), FileTracker()
    handler = _ServerHandler(mailbox, tracker)
    serve(json_codec(as_json), handler.answer, clean_up=handler.clean_up, in_background=True)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # which is how a job is cancelled
    sys.stdout = sys.stderr = io.TextIOWrapper(_PrintCapture(mailbox), "utf-8", "replace", write_through=True)
    loader = Loader(mailbox, tracker)
    while True:
        request, config = mailbox.next_request()
        try:
            _run_request(request, config, mailbox, loader)
        except Replaced:
            continue
        except KeyboardInterrupt:
            mailbox.post(Level.WARN, "It was stopped.")
        except BaseException as error:
            mailbox.publish(failure=_post_failure(mailbox, _describe_error(error)), awaited=tracker.note_failure(error))
        mailbox.progress = None  # there is nothing left to stop
        mailbox.publish(is_over=True, has_ended=request.task != "watch")


def _run_request(request: SimulatorRequest, config: RequestConfig, mailbox: Mailbox, loader: Loader) -> None:
    tempfile.tempdir = os.environ["TMPDIR"] = str(config.folder)  # which goes, however this process ends
    mailbox.set_activity("The rules are loading", _LOADING_ALLOWANCE * config.limit)
    job, people = loader.load(request, config.argument)
    if request.task == "watch":
        if job.requests:  # its games have their own time limit
            mailbox.set_activity("Self-play is learning or loading", math.inf)
            learn_bots([job], RunOptions(), Reporter())
            mailbox.set_activity("The rules are loading", _LOADING_ALLOWANCE * config.limit)
        PageSpectator(mailbox, job, request.rate, people, config).watch()
    else:
        mailbox.activity = None
        work = {"playtest": _playtest, "report": _report, "train": _train}[request.task]
        mailbox.publish(result=work(mailbox, job, request, config))


def _describe_error(error: BaseException) -> dict[str, str]:
    failure = failure_of(error)
    message = failure.message.replace("--set ", "The parameter ")
    is_in_the_code = not isinstance(error, InputError)  # a level's fault is not in the code that read it
    traceback = "" if isinstance(error, PlaybenchError) else failure.traceback
    return {"message": message, "place": failure.place * is_in_the_code, "traceback": traceback}


def _post_failure(mailbox: Mailbox, failure: dict[str, str]) -> dict[str, str]:
    mailbox.post(Level.ERR, ": ".join(filter(None, [failure.get("place"), failure["message"]])))
    return failure


class _ServerHandler:
    """Answers the server, in a background thread."""

    def __init__(self, mailbox: Mailbox, tracker: FileTracker) -> None:
        self._mailbox, self._tracker = mailbox, tracker
        self._folder: Path | None = None
        """The folder of the current request, once there is one."""

    def answer(self, message: dict[str, Any]) -> Payload:
        return self._answer(**message)

    def clean_up(self) -> None:
        """Delete the folder and kill the workers, since the server has gone and cannot."""
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
        if sys.platform != "win32":
            os.killpg(os.getpid(), signal.SIGKILL)

    def _answer(
        self, request: Any = None, config: Any = None, want: int = 0, plays: Any = (), stop: bool = False
    ) -> tuple[dict[str, Any], bytes]:
        mailbox = self._mailbox
        if request:
            self._folder = Path(config["folder"])
            plays = [Play(**play) for play in request["plays"]]
            mailbox.set_request(
                SimulatorRequest(**request | {"plays": plays}), RequestConfig(**config | {"folder": self._folder})
            )
        elif self._folder:
            mailbox.set_target(want, [Play(**play) for play in plays])
        else:  # this process has taken the place of one that died
            self._give_up({"message": "The game's process ended abruptly."})
        if stop and mailbox.progress:
            signal.raise_signal(signal.SIGINT)
        self._check_time_limit()
        news, frames = mailbox.collect()
        activity, progress = mailbox.activity, mailbox.progress
        status = {"activity": activity and activity.what, "progress": progress and progress()}
        return {"has_ended": False, "group": os.getpid()} | self._tracker.take_changes() | status | news, frames

    def _check_time_limit(self) -> None:
        activity = self._mailbox.activity
        if activity is None or (seconds := time.monotonic() - activity.began) < min(_SLOW_SECONDS, activity.limit):
            return
        calls = designers_frames(sys._current_frames().get(threading.main_thread().ident or 0))
        place = format_place(calls[0].f_code.co_filename, calls[0].f_lineno) if calls else ""
        if seconds > activity.limit:
            message = f"{activity.what}, and the limit of {activity.limit:g} s is up. The game was stopped."
            self._give_up({"message": message, "place": place})
        elif not activity.was_reported:
            activity.was_reported = True
            self._mailbox.post(
                Level.INFO, f"{activity.what}: {seconds:.0f} s so far{place and ', at '}{Path(place).name}."
            )

    def _give_up(self, failure: dict[str, str]) -> None:
        self._mailbox.activity = None
        self._mailbox.publish(failure=_post_failure(self._mailbox, failure), is_over=True, has_ended=True, is_idle=True)


class _PrintCapture(io.BytesIO):
    """A stream that turns what the designer's code prints into messages."""

    name = "<console>"

    def __init__(self, mailbox: Mailbox) -> None:
        self._mailbox, self._unended = mailbox, b""

    def write(self, data: Any) -> int:
        *lines, self._unended = (self._unended[:_MAX_LINE_BYTES] + data).split(b"\n")
        for line in filter(bytes.strip, lines):
            self._mailbox.last_printed = line.decode(errors="replace").rstrip()
            self._mailbox.post(Level.INFO if self._mailbox.progress else Level.LOG, self._mailbox.last_printed)
        return len(data)


# Jobs


def _playtest(mailbox: Mailbox, job: Job, request: SimulatorRequest, config: RequestConfig) -> dict[str, Any]:
    """Run a playtest as `run` does, with the results at hand to count the games."""
    results, reporter, fingerprint = (
        TaskResults(Task.of(job, range(request.games), BatchOptions())),
        Reporter(),
        job.fingerprint(),
    )

    def progress() -> dict[str, Any]:
        words = f"{results.played:,} of {request.games:,} games" if results.played else mailbox.last_printed
        return {"share": results.played / request.games or None, "words": words}

    mailbox.progress = progress
    with open_runner([job], {}, RunOptions(), reporter) as runner:
        runner.prepare(results.task, request.games)
        runner.play_tasks([results])
    reporter.warn_about(results.warnings)
    result = summarize(job, results.tally, fingerprint)
    result = replace(
        result, compiled=runner.is_compiled, elapsed_s=runner.seconds, complete=result.games == request.games
    )
    mailbox.post(Level.SUCCESS if result.complete and not result.failed else Level.WARN, summary_heading(result))
    return {
        "heading": summary_heading(result),
        "remarks": [*summary_remarks(result), *reporter.notices],
        "failures": [[failure_heading(failure), failure_details(failure)] for failure in result.failures],
        "tables": [asdict(table) for table in summary_tables(result)],
    }


def _report(mailbox: Mailbox, job: Job, request: SimulatorRequest, config: RequestConfig) -> dict[str, Any]:
    """Make a balance report. Its progress is the question that it last said it was asking."""
    from playbench.balance import render  # NumPy and SciPy are slow to import
    from playbench.balance.report import report

    reached: dict[str, Any] = {"share": None, "words": ""}

    def progress() -> dict[str, Any]:
        if step := _STEP.fullmatch(mailbox.last_printed):
            reached.update(share=(int(step[1]) - 0.5) / int(step[2]), words=step[3])
        return reached if reached["share"] else reached | {"words": mailbox.last_printed}

    mailbox.progress = progress
    bots = [spec.label for spec in job.bots] if request.bots else None
    found = report(
        config.argument, players=job.players, bots=bots, seed=job.seed, params=job.changes, minutes=request.minutes
    )
    found.save(config.folder / "report.html")
    mailbox.post(Level.SUCCESS if found.complete else Level.WARN, render.headline(found))
    return {
        "heading": render.headline(found),
        "remarks": [f"{render.subtitle(found)}.", *found.notices],
        "findings": [
            {"status": finding.status, "question": finding.question, "verdict": finding.verdict}
            for finding in render.ranked_findings(found)
        ],
    }


def _train(mailbox: Mailbox, job: Job, request: SimulatorRequest, config: RequestConfig) -> dict[str, Any]:
    """Fit a tree to the chosen recordings, as `train` does, and save it under a new name in the server's folder."""
    mailbox.set_activity("The tree is being trained", config.limit)
    trees.vocabulary_of(job)
    files = [str(config.folder / f"{name}.csv") for name in request.recordings]
    examples = read_examples(files, job.factory(), any_action=True)  # each was on offer when it was played
    trained = trees.train(job, examples._replace(unit="game"), _MAX_DEPTH)
    names = (_TREES / f"{request.game}-{number}.json" for number in count(1))
    file = next(name for name in names if not name.exists())
    trained.save(str(file), overwrite=False, make_folders=True)
    mailbox.post(Level.SUCCESS, f"Saved the tree as {file}.")
    return {
        "heading": file.as_posix(),
        "remarks": [*trained.verdict().splitlines(), *examples.notices],
        "tree": {"bot": f"tree:{file.as_posix()}", "outline": format_tree(trained.root)},
    }
