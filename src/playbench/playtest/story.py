"""One game of a run, told in full."""

from dataclasses import asdict, dataclass
from typing import Any

from playbench.playtest.crew import Crew
from playbench.playtest.failures import Failure
from playbench.playtest.job import Job, require_timeout, require_whole
from playbench.playtest.narrator import ALL, Line
from playbench.playtest.stage import Wants


@dataclass(frozen=True)
class Story:
    game: str
    seed: int
    index: int
    bots: list[str]
    """By seat."""
    lines: list[Line]
    failure: Failure | None

    def to_json(self) -> dict[str, Any]:
        lines = [{"category": line.category, "text": line.text} for line in self.lines]
        return {"format": 1, **asdict(self), "lines": lines}


def tell(job: Job, index: int, timeout: float) -> Story:
    """It is played in a worker, just as the run played it, so a game that hangs can be told too."""
    require_whole("index", index)
    require_timeout(timeout)
    job.rules()
    with Crew(job, 1, timeout, notify=print) as crew:
        [batch] = filter(None, crew.play(range(index, index + 1), Wants(log=frozenset([ALL]))))
    bots = [bot.label for bot in job.seated(index)]
    return Story(job.source.name, job.seed, index, bots, batch.lines, next(iter(batch.failures), None))
