"""What rules lose by having no annotations: `python benchmarks/unannotated.py [GAME...]`.

Each game is played plain; compiled without its annotations, first as it is and then specialised by what a few games
showed; and compiled with them. The figures are games a CPU second in one worker, tallying included.
"""

import ast
import re
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from timing import medians, print_heading

import playbench
from playbench.cli.scaffold import write_game
from playbench.playtest.compiler.bundle import Bundle
from playbench.playtest.compiler.guessing.bundle import GuessingBundle
from playbench.playtest.compiler.sources import source_tree
from playbench.playtest.job import make_job
from playbench.playtest.stage import Wants, play_batch
from playbench.playtest.worker import Worker

GAMES = {"pig": 4000, "starter": 1500, "tic_tac_toe": 10_000, "connect_four": 5000, "no_thanks": 1500, "harbour": 300}
TIMEOUT = 60


class Stripper(ast.NodeTransformer):
    """Removes every annotation but those of record classes, which are made of them."""

    def visit_ClassDef(self, node):
        is_record = node.decorator_list or "NamedTuple" in map(ast.unparse, node.bases)
        return node if is_record else self.generic_visit(node)

    def visit_FunctionDef(self, node):
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node):
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node):
        return node.value and ast.Assign([node.target], node.value, lineno=node.lineno)


def write_both(name: str, folder: Path) -> tuple[Path, Path]:
    """The game's file with its annotations, and without."""
    annotated, bare = folder / f"{name}_annotated.py", folder / f"{name}_bare.py"
    if name == "starter":
        write_game(str(annotated), None)
    elif name == "pig":
        readme = (Path(__file__).parent.parent / "README.md").read_text(encoding="utf-8")
        text = re.search(r'title="pig.py"\n(.*?)```', readme, re.DOTALL)[1].replace(
            "Game, param", "Game, Player, param"
        )
        annotated.write_text(re.sub(r"def hold\(.*", "def hold(game: Pig, me: Player, at: int = 20) -> str:", text))
    else:
        original = Path(playbench.__file__).parent / "games" / f"{name}.py"
        # The drawings are never called here, and would bring in the original's classes.
        text = re.sub(r"from playbench.games._\w+ import .*", "", original.read_text(encoding="utf-8"))
        annotated.write_text(re.sub(r"return (draw_|write_)\w+\(.*", "raise NotImplementedError", text))
        for workbook in original.parent.glob(f"{name}.xlsx"):
            shutil.copy(workbook, folder)
    bare.write_text(ast.unparse(Stripper().visit(ast.parse(annotated.read_text()))))
    return annotated, bare


def rate(worker: Worker, games: int) -> float:
    began = worker.call(cpu_seconds)
    assert not worker.call(play_batch, range(games), Wants()).failures
    return games / (worker.call(cpu_seconds) - began)


def cpu_seconds(stage) -> float:
    return time.process_time()


def measure(name: str, folder: Path) -> dict[str, float]:
    annotated, bare = write_both(name, folder)
    makers = {
        "plain": (bare, None),
        "bare": (bare, lambda job: Bundle(source_tree(job))),
        "watched": (bare, lambda job: GuessingBundle(source_tree(job), [job], TIMEOUT)),
        "annotated": (annotated, lambda job: Bundle(source_tree(job))),
    }
    with ExitStack() as stack:
        workers = {}
        for way, (file, make) in makers.items():
            job = make_job(file, bots="hold" if name == "pig" else None)
            if bundle := make and make(job):
                bundle.build()
            workers[way] = stack.enter_context(Worker(job, TIMEOUT, bundle and bundle.folder))
        rows = [worker.call(play_batch, range(200), Wants(rows=True)).rows for worker in workers.values()]
        assert all(one == rows[0] for one in rows)
        return medians({way: partial(rate, worker, GAMES[name]) for way, worker in workers.items()})


if __name__ == "__main__":
    from unannotated import measure  # so that the workers can find `cpu_seconds`

    print_heading("Game", "Plain", "Compiled bare", "Bare and watched", "Annotated", "Gain by watching", "Of annotated")
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or GAMES:
            rates = measure(name, Path(scratch))
            figures = " | ".join(f"{figure:,.0f}" for figure in rates.values())
            gain, share = rates["watched"] / rates["bare"], rates["watched"] / rates["annotated"]
            print(f"| {name} | {figures} | {gain:.2f}x | {share:.0%} |", flush=True)
