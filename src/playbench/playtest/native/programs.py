"""What is translated for a game, and the engine that runs it."""

from collections.abc import Iterable, Sequence
from typing import Any, Final, NamedTuple

from playbench.bots.basic import FallibleBot, SteeredBot, steer_deal
from playbench.bots.registry import plan_bot
from playbench.bots.trees import Vocabulary
from playbench.compiler.engine import Engine
from playbench.compiler.program import Program
from playbench.compiler.toolchain import Build, CannotCompileError
from playbench.compiler.translate import emit, translate
from playbench.core.declarations import strategies
from playbench.core.factory import Rules
from playbench.core.game import Game
from playbench.core.player import Player
from playbench.core.referee import Bot, Referee
from playbench.loader.job import ready_strategies
from playbench.playtest.loop import Outcomes, play_game
from playbench.playtest.rows import Rows, tabulate
from playbench.playtest.tally import Counts, count_rows

_MOST_PROGRAMS_KEPT: Final = 8


class Session:
    """The state of a batch in native code. It outlasts a game that bails out, so the batch can go on."""

    def __init__(self, rules: Rules, referee: Referee, lineups: list[list[Bot]], seed: int) -> None:
        self.rules = rules
        self.referee = referee
        self.lineups = lineups
        self.seed = seed
        self.outcomes = Outcomes()
        self.started = 0
        """How many games the last call of `play` has begun."""


def begin(session: Session, max_decisions: int) -> None:
    session.outcomes = Outcomes()
    session.referee.max_decisions = max_decisions


def play(session: Session, indexes: Sequence[int]) -> None:
    session.started = 0
    for index in indexes:
        session.started += 1
        play_game(session.rules, session.referee, session.lineups, session.seed, index, session.outcomes)


def progress(session: Session) -> tuple[int, int]:
    return session.started, session.referee.pulse[0]


def add(session: Session, outcomes: Outcomes) -> None:
    session.outcomes.extend(outcomes)


def finish(session: Session, wants_rows: bool, wants_tally: bool) -> tuple[Rows | None, Counts | None]:
    rows = tabulate(session.outcomes, session.rules, not wants_tally)
    session.outcomes = Outcomes()
    return rows if wants_rows else None, count_rows(rows, len(session.lineups)) if wants_tally else None


def idle_answers(session: Session) -> list[dict[str, list[str]]]:
    return [bot.idle_answers() for lineup in session.lineups for bot in lineup]


def consult(bot: Bot, me: Player, name: str, question: Any, about: object) -> tuple[Any, Bot]:
    """Return a bot's answer to some options or ranges, and the bot as it then is."""
    if isinstance(question, list):
        return bot.choose(me, name, question, about), bot
    return bot.choose_within(me, name, question, about), bot


class Compiled(NamedTuple):
    program: Program
    build: Build
    packages: set[str]
    """Those that were translated wherever they are installed: the game's and the bots'."""

    def engine(self, rules: Rules) -> Engine:
        """Return an engine for the rules, once the build is done. It may raise `CannotCompileError`."""
        shared: dict[str, object] = {
            f"self.{name}": value for name, value in (rules.parameters | rules.prepared).items()
        }
        shared |= {
            f"a value of the strategy {name}": list(one.answers.values())
            for name, one in strategies(rules.game_class).items()
        }
        shared["a value of the game's class"] = rules
        return Engine(self.program, self.build.wait(), shared, rules.snapshots.shared)


_programs: list[Compiled] = []


def compiled_for(rules: Rules, bots: Sequence[Bot], bots_modules: Iterable[str] = ()) -> Compiled:
    """Return a program that can play some rules with some bots. It may raise `CannotCompileError`.

    So that two builds serve all line-ups, it has the game's other strategies too. And unless these bots only follow
    strategies or play at random, it has all the general bots, which take longer to build.
    """
    needed, is_light = [rules, *bots], all(map(_is_light, bots))
    modules = [*(base.__module__ for base in rules.game_class.__mro__), *bots_modules]
    packages = {name.partition(".")[0] for name in modules}
    for compiled in reversed(_programs):
        is_fit = (is_light or "past" not in compiled.program.fixed) and packages <= compiled.packages
        if is_fit and compiled.program.covers(needed):
            return compiled
    fixed: dict[str, object] = {"hides_from_bots": rules.game_class.hides_from_bots}
    fixed["game_vocabulary"] = Vocabulary(rules.game_class)
    if is_light:
        fixed |= {"listening": False, "keeps_past": False, "past": None, "dealer": None}
    code = [begin, play, progress, add, finish, idle_answers, *[steer_deal, consult] * (not is_light)]
    session = Session(rules, Referee(rules.game_class, []), [_usual_bots(rules.game_class, is_light)], 0)
    try:
        program = translate([*code, session, *needed], packages, fixed)
        source = emit(program)
    except Exception as error:  # the games can be played all the same
        raise CannotCompileError(f"the translator failed ({error!r}). Pass --compile never to skip it.") from error
    if not program.translation(rules.game_class.play_round):
        raise CannotCompileError("the source of the rules is missing, or has changed. Keep the game in a .py file.")
    _programs[:] = [*_programs[1 - _MOST_PROGRAMS_KEPT :], Compiled(program, Build(source), packages)]
    return _programs[-1]


def _is_light(bot: Bot) -> bool:
    return not bot.looks_ahead and not isinstance(bot, FallibleBot | SteeredBot)


def _usual_bots(game_class: type[Game[Any]], is_light: bool) -> list[Bot]:
    general = ["random"] if is_light else ["random", "greedy", "mcts:error=0.1"]
    bots = [plan.make() for plan in [*ready_strategies(game_class), *(plan_bot(game_class, name) for name in general)]]
    return list(filter(_is_light, bots)) if is_light else [*bots, SteeredBot(bots[0], {}, {})]
