"""The program of a simulator's child process: watching a game, a playtest, a report or a training."""

import io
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

from playbench.balance import render
from playbench.balance import report as reporting
from playbench.bots.trees import format_tree
from playbench.core.errors import InputError, PlaybenchError
from playbench.learning import trees
from playbench.learning.examples import read_examples
from playbench.loader.failures import designers_frames, failure_details, failure_heading, failure_of, format_place
from playbench.loader.job import Job
from playbench.playtest import result as summary
from playbench.playtest.result import summarize
from playbench.playtest.runner import RunOptions, open_runner
from playbench.playtest.spectator import Level
from playbench.process.child import Payload, json_codec, serve
from playbench.simulator.requests import Play, SimulatorRequest
from playbench.simulator.worker.frames import PageSpectator, as_json
from playbench.simulator.worker.loading import Loader, Readings
from playbench.simulator.worker.mailbox import Mailbox, Replaced, Terms
from playbench.workers.batch import BatchOptions
from playbench.workers.progress import Reporter
from playbench.workers.tasks import Task, TaskResults

# A playtest or a balance report with the page's settings, and the training of a tree.


_TREES = Path("trees")
_DEPTH = 16
_STEP = re.compile(r"\[(\d+)/(\d+)\] (.*)")


def playtest(desk: Mailbox, job: Job, order: SimulatorRequest, terms: Terms) -> dict[str, Any]:
    """As `run` plays it, but with the ledger at hand to count the games."""
    results, reporter, fingerprint = (
        TaskResults(Task.of(job, range(order.games), BatchOptions())),
        Reporter(),
        job.fingerprint(),
    )

    def progress() -> dict[str, Any]:
        words = f"{results.played:,} of {order.games:,} games" if results.played else desk.last_printed
        return {"share": results.played / order.games or None, "words": words}

    desk.progress = progress
    with open_runner([job], {}, RunOptions(), reporter) as runner:
        runner.prepare(results.task, order.games)
        runner.fill([results])
    reporter.warn_about(results.warnings)
    result = summarize(job, results.tally, fingerprint)
    result = replace(
        result, compiled=runner.is_compiled, elapsed_s=runner.seconds, complete=result.games == order.games
    )
    desk.post(Level.SUCCESS if result.complete and not result.failed else Level.WARN, summary.summary_heading(result))
    return {
        "heading": summary.summary_heading(result),
        "remarks": [*summary.summary_remarks(result), *reporter.notices],
        "failures": [[failure_heading(one), failure_details(one)] for one in result.failures],
        "tables": [asdict(table) for table in summary.summary_tables(result)],
    }


def report(desk: Mailbox, job: Job, order: SimulatorRequest, terms: Terms) -> dict[str, Any]:
    """Its progress is the question that it last said it was asking."""
    reached: dict[str, Any] = {"share": None, "words": ""}

    def progress() -> dict[str, Any]:
        if step := _STEP.fullmatch(desk.last_printed):
            reached.update(share=(int(step[1]) - 0.5) / int(step[2]), words=step[3])
        return reached if reached["share"] else reached | {"words": desk.last_printed}

    desk.progress = progress
    bots = [plan.label for plan in job.bots] if order.bots else None
    found = reporting.report(
        terms.argument, players=job.players, bots=bots, seed=job.seed, params=job.changes, minutes=order.minutes
    )
    found.save(terms.folder / "report.html")
    desk.post(Level.SUCCESS if found.complete else Level.WARN, render.headline(found))
    return {
        "heading": render.headline(found),
        "remarks": [f"{render.subtitle(found)}.", *found.notices],
        "findings": [
            {"status": one.status, "question": one.question, "verdict": one.verdict}
            for one in render.ranked_findings(found)
        ],
    }


def train(desk: Mailbox, job: Job, order: SimulatorRequest, terms: Terms) -> dict[str, Any]:
    """Fit a tree to the chosen recordings, as `train` does, and save it under a new name in the server's folder."""
    desk.doing("The tree is being trained", terms.limit)
    trees.vocabulary_of(job)
    files = [str(terms.folder / f"{name}.csv") for name in order.recordings]
    examples = read_examples(files, job.factory(), any_action=True)  # each was on offer when it was played
    trained = trees.train(job, examples._replace(unit="game"), _DEPTH)
    names = (_TREES / f"{order.game}-{number}.json" for number in count(1))
    file = next(name for name in names if not name.exists())
    trained.save(str(file), overwrite=False, make_folders=True)
    desk.post(Level.SUCCESS, f"Saved the tree as {file}.")
    return {
        "heading": file.as_posix(),
        "remarks": [*trained.verdict().splitlines(), *examples.notices],
        "tree": {"bot": f"tree:{file.as_posix()}", "outline": format_tree(trained.root)},
    }


# The program of a child process. Its main thread runs the designer's code, and another answers the server.
#
# So it can still say where the rules are when they loop, and it notices when the server has gone. The messages are
# framed as `process/child.py` describes.


_LONG_SECONDS = 3
_LONGEST_LINE = 10_000
_LOADING_ALLOWANCE = 3
"""Loading may take this many times as long as a move, since kernels compile then."""


def main() -> None:
    if sys.platform != "win32":
        os.setsid()  # so that it can be ended together with its workers
    desk, readings = Mailbox(), Readings()
    attendant = _Attendant(desk, readings)
    serve(json_codec(as_json), attendant.answer, clean_up=attendant.clean_up, in_background=True)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # which is how a job is cancelled
    sys.stdout = sys.stderr = io.TextIOWrapper(_Printed(desk), "utf-8", "replace", write_through=True)
    loader = Loader(desk, readings)
    while True:
        order, terms = desk.next_order()
        try:
            _carry_out(order, terms, desk, loader)
        except Replaced:
            continue
        except KeyboardInterrupt:
            desk.post(Level.WARN, "It was stopped.")
        except BaseException as error:
            desk.tell(failure=_posted(desk, _explained(error)), awaited=readings.note_failure(error))
        desk.progress = None  # there is nothing left to stop
        desk.tell(is_over=True, has_ended=order.task != "watch")


def _carry_out(order: SimulatorRequest, terms: Terms, desk: Mailbox, loader: Loader) -> None:
    tempfile.tempdir = os.environ["TMPDIR"] = str(terms.folder)  # which goes, however this process ends
    desk.doing("The rules are loading", _LOADING_ALLOWANCE * terms.limit)
    job, people = loader.load(order, terms.argument)
    if order.task == "watch":
        PageSpectator(desk, job, order.rate, people, terms).watch()
    else:
        desk.activity = None
        work = {"playtest": playtest, "report": report, "train": train}[order.task]
        desk.tell(result=work(desk, job, order, terms))


def _explained(error: BaseException) -> dict[str, str]:
    failure = failure_of(error)
    message = failure.message.replace("--set ", "The parameter ")
    is_in_the_code = not isinstance(error, InputError)  # a level's fault is not in the code that read it
    traceback = "" if isinstance(error, PlaybenchError) else failure.traceback
    return {"message": message, "place": failure.place * is_in_the_code, "traceback": traceback}


def _posted(desk: Mailbox, failure: dict[str, str]) -> dict[str, str]:
    desk.post(Level.ERR, ": ".join(filter(None, [failure.get("place"), failure["message"]])))
    return failure


class _Attendant:
    def __init__(self, desk: Mailbox, readings: Readings) -> None:
        self._desk, self._readings = desk, readings
        self._folder: Path | None = None
        """Known from the first order on."""

    def answer(self, request: dict[str, Any]) -> Payload:
        return self._answer(**request)

    def clean_up(self) -> None:
        """Delete the folder and kill the workers, since the server has gone and cannot."""
        if self._folder:
            shutil.rmtree(self._folder, ignore_errors=True)
        if sys.platform != "win32":
            os.killpg(os.getpid(), signal.SIGKILL)

    def _answer(
        self, order: Any = None, terms: Any = None, want: int = 0, plays: Any = (), stop: bool = False
    ) -> tuple[dict[str, Any], bytes]:
        desk = self._desk
        if order:
            self._folder = Path(terms["folder"])
            plays = [Play(**play) for play in order["plays"]]
            desk.take_order(SimulatorRequest(**order | {"plays": plays}), Terms(**terms | {"folder": self._folder}))
        elif self._folder:
            desk.take_wishes(want, [Play(**play) for play in plays])
        else:  # this process has taken the place of one that died
            self._give_up({"message": "The game's process ended abruptly."})
        if stop and desk.progress:
            signal.raise_signal(signal.SIGINT)
        self._mind_the_time()
        news, frames = desk.collect()
        activity, progress = desk.activity, desk.progress
        status = {"activity": activity and activity.what, "progress": progress and progress()}
        return {"has_ended": False, "group": os.getpid()} | self._readings.untold() | status | news, frames

    def _mind_the_time(self) -> None:
        activity = self._desk.activity
        if activity is None or (seconds := time.monotonic() - activity.began) < min(_LONG_SECONDS, activity.limit):
            return
        calls = designers_frames(sys._current_frames().get(threading.main_thread().ident or 0))
        place = format_place(calls[0].f_code.co_filename, calls[0].f_lineno) if calls else ""
        if seconds > activity.limit:
            message = f"{activity.what}, and the limit of {activity.limit:g} s is up. The game was stopped."
            self._give_up({"message": message, "place": place})
        elif not activity.was_remarked:
            activity.was_remarked = True
            self._desk.post(
                Level.INFO, f"{activity.what}: {seconds:.0f} s so far{place and ', at '}{Path(place).name}."
            )

    def _give_up(self, failure: dict[str, str]) -> None:
        self._desk.activity = None
        self._desk.tell(failure=_posted(self._desk, failure), is_over=True, has_ended=True, is_resting=True)


class _Printed(io.BytesIO):
    """What the designer's code prints becomes messages."""

    name = "<console>"

    def __init__(self, desk: Mailbox) -> None:
        self._desk, self._unended = desk, b""

    def write(self, data: Any) -> int:
        *lines, self._unended = (self._unended[:_LONGEST_LINE] + data).split(b"\n")
        for line in filter(bytes.strip, lines):
            self._desk.last_printed = line.decode(errors="replace").rstrip()
            self._desk.post(Level.INFO if self._desk.progress else Level.LOG, self._desk.last_printed)
        return len(data)
