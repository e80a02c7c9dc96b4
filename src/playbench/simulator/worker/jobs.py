"""A playtest or a balance report with the page's settings, and the training of a tree."""

import re
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path
from typing import Any

from playbench.balance import render
from playbench.balance import report as reporting
from playbench.bots.trees import outline
from playbench.learning import trees
from playbench.learning.examples import read_examples
from playbench.loader.job import Job
from playbench.playtest import result as summary
from playbench.playtest.result import sum_up
from playbench.playtest.runner import Means, open_bench
from playbench.playtest.spectator import Level
from playbench.simulator.orders import Order
from playbench.simulator.worker.desk import Desk, Terms
from playbench.workers.progress import Reporter
from playbench.workers.state import Wants
from playbench.workers.tasks import Ledger
from playbench.workers.tasks import Order as Games

_TREES = Path("trees")
_DEPTH = 16
_STEP = re.compile(r"\[(\d+)/(\d+)\] (.*)")


def playtest(desk: Desk, job: Job, order: Order, terms: Terms) -> dict[str, Any]:
    """As `run` plays it, but with the ledger at hand to count the games."""
    ledger, reporter, fingerprint = Ledger(Games.of(job, range(order.games), Wants())), Reporter(), job.fingerprint()

    def progress() -> dict[str, Any]:
        words = f"{ledger.played:,} of {order.games:,} games" if ledger.played else desk.last_printed
        return {"share": ledger.played / order.games or None, "words": words}

    desk.progress = progress
    with open_bench([job], {}, Means(), reporter) as bench:
        bench.prepare(ledger.order, order.games)
        bench.fill([ledger])
    reporter.heed(ledger.doubts)
    result = sum_up(job, ledger.tally, fingerprint)
    result = replace(result, compiled=bench.is_compiled, elapsed_s=bench.seconds, complete=result.games == order.games)
    desk.post(Level.SUCCESS if result.complete and not result.failed else Level.WARN, summary.heading(result))
    return {
        "heading": summary.heading(result),
        "remarks": [*summary.remarks(result), *reporter.notices],
        "failures": [[summary.failure_heading(one), summary.failure_details(one)] for one in result.failures],
        "tables": [asdict(table) for table in summary.tables(result)],
    }


def report(desk: Desk, job: Job, order: Order, terms: Terms) -> dict[str, Any]:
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
        "remarks": [f"{render.particulars(found)}.", *found.notices],
        "findings": [
            {"status": one.status, "question": one.question, "verdict": one.verdict} for one in render.ranked(found)
        ],
    }


def train(desk: Desk, job: Job, order: Order, terms: Terms) -> dict[str, Any]:
    """Fit a tree to the chosen recordings, as `train` does, and save it under a new name in the server's folder."""
    desk.doing("The tree is being trained", terms.limit)
    trees.vocabulary_of(job)
    files = [str(terms.folder / f"{name}.csv") for name in order.recordings]
    examples = read_examples(files, job.rules(), any_action=True)  # each was on offer when it was played
    trained = trees.train(job, examples._replace(unit="game"), _DEPTH)
    names = (_TREES / f"{order.game}-{number}.json" for number in count(1))
    file = next(name for name in names if not name.exists())
    trained.save(str(file), overwrite=False, make_folders=True)
    desk.post(Level.SUCCESS, f"Saved the tree as {file}.")
    return {
        "heading": file.as_posix(),
        "remarks": [*trained.verdict().splitlines(), *examples.notices],
        "tree": {"bot": f"tree:{file.as_posix()}", "outline": outline(trained.root)},
    }
