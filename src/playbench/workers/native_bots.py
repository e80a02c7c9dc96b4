"""Bots at live tables and in the terminal, which think natively once the build is ready and in Python until then."""

import threading
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Final

from playbench.core.chance import Word
from playbench.core.errors import PlaybenchError
from playbench.core.factory import GameFactory
from playbench.core.internals import game_of, referee_of
from playbench.core.player import Player
from playbench.core.referee import Bot, Referee

if TYPE_CHECKING:
    from playbench.compiler.engine import NativeEngine

_SECONDS_BEFORE_COMPILING: Final = 0.25
"""How long a game's bots think in Python, in all, before they are compiled. Quicker ones would gain nothing."""
_MAX_BAILOUTS: Final = 5


class BotCompiler:
    """Compiles one `GameFactory` in the background, for the bots that look ahead."""

    def __init__(self, factory: GameFactory) -> None:
        self.engine: NativeEngine | None = None
        self.native_moves = 0
        self.factory = factory
        self._plain_seconds = 0.0
        self._bailouts = 0
        self._thread: threading.Thread | None = None
        self._bots: dict[str, Bot] = {}
        """Those that the build is for, by label. One that comes later may need more code, such as a network's."""

    def speed_up(self, bot: Bot) -> Bot:
        """Return a bot that gives the same answers as `bot`, sooner if it looks ahead."""
        return _CompiledBot(bot, self) if bot.looks_ahead else bot

    def answer(self, bot: Bot, me: Player, name: str, question: Any, about: object) -> tuple[Any, Bot]:
        """Return the answer to some options or ranges, and the bot that is to take the place of `bot`."""
        is_forced = isinstance(question, list) and len(question) == 1
        if (
            self.engine
            and not is_forced
            and (answered := self._answer_natively(self.engine, bot, me, name, question, about))
        ):
            return answered
        began = time.process_time()
        answer = (bot.choose if isinstance(question, list) else bot.choose_within)(me, name, question, about)
        self._plain_seconds += time.process_time() - began
        is_building = self._thread is not None and self._thread.is_alive()
        if self._plain_seconds > _SECONDS_BEFORE_COMPILING and bot.label not in self._bots and not is_building:
            self._bots[bot.label] = bot
            self._thread = threading.Thread(target=self._compile, args=list(self._bots.values()), daemon=True)
            self._thread.start()
        return answer, bot

    def _answer_natively(
        self, engine: "NativeEngine", bot: Bot, me: Player, name: str, question: Any, about: object
    ) -> tuple[Any, Bot] | None:
        from playbench.compiler.fallbacks import Bailout
        from playbench.workers.native import consult

        real = referee_of(game_of(me))
        referee = Referee(type(game_of(me)), [])  # the real one keeps the history, and may talk to a person
        referee.round_log, referee.open_moves = real.round_log, real.open_moves
        try:
            answered: tuple[Any, Bot] = engine.call(consult, bot, me, name, question, about, instead=[(real, referee)])
            if engine.find_change():
                self.engine = None
                return None
        except Bailout:
            self._bailouts += 1
            if self._bailouts > _MAX_BAILOUTS + self.native_moves:
                self.engine = None
            return None
        finally:
            engine.tidy()
        self.native_moves += 1
        return answered

    def _compile(self, *bots: Bot) -> None:
        from playbench.compiler.toolchain import find_compiler
        from playbench.workers.native import program_for

        # A RuntimeError comes if a cache that is being read changes, as the game goes on meanwhile.
        with suppress(PlaybenchError, RuntimeError):
            find_compiler()  # without one, translating would only slow the bots down
            self.engine = program_for(self.factory, bots).engine(self.factory)
            self._bailouts = 0


class _CompiledBot(Bot):
    def __init__(self, inner: Bot, compiler: BotCompiler) -> None:
        super().__init__()
        self.label, self.looks_at_game, self.looks_ahead = inner.label, inner.looks_at_game, inner.looks_ahead
        self.recalls_moves = inner.recalls_moves
        self._compiler = compiler
        self._adopt(inner)

    def begin(self, key: Word) -> None:
        self._inner.begin(key)

    def choose(self, me: Player, name: str, options: list[Any], about: object) -> int:
        pick: int = self._answer(me, name, options, about)
        return pick

    def choose_within(self, me: Player, name: str, ranges: dict[str, tuple[float, float]], about: object) -> Any:
        return self._answer(me, name, ranges, about)

    def explain(self) -> tuple[float | None, str]:
        return self._inner.explain()

    def _answer(self, me: Player, name: str, question: Any, about: object) -> Any:
        answer, inner = self._compiler.answer(self._inner, me, name, question, about)
        self._adopt(inner)
        return answer

    def _adopt(self, inner: Bot) -> None:
        self._inner, self.chance = inner, inner.chance
