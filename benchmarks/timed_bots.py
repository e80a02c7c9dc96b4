"""A bot that thinks natively in a game that is played in Python, and whose moves are timed."""

import time

from playbench.core.referee import Bot
from playbench.loader.job import Job
from playbench.workers.native import program_for
from playbench.workers.native_bots import BotCompiler


class TimedBot(Bot):
    """Keeps the CPU seconds of each move that has a choice in it. They include copying the position in and out."""

    def __init__(self, job: Job, name: str) -> None:
        super().__init__()
        self.inner = job.bot_spec(name).make()
        self.looks_ahead, self.recalls_moves = self.inner.looks_ahead, self.inner.recalls_moves
        self.compiler: BotCompiler | None = None
        self.seconds: list[float] = []

    def begin(self, key) -> None:
        self.inner.begin(key)

    def choose(self, me, name, options, about) -> int:
        if len(options) == 1:
            return 0
        if self.compiler is None:
            self.compiler = BotCompiler(factory := me._game._factory)
            self.compiler.engine = program_for(factory, [self.inner]).engine(factory)
        began = time.process_time()
        pick, self.inner = self.compiler.answer(self.inner, me, name, options, about)
        self.seconds.append(time.process_time() - began)
        return pick
