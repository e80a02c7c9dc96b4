"""`start`: a game whose decisions the caller answers."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from playbench.core.errors import IllegalChoiceError, InputError
from playbench.core.match import Match, MatchState
from playbench.core.referee import Bot
from playbench.loader.find_game import GameArgument
from playbench.loader.job import Data, make_job, require_whole


def start(
    game: GameArgument,
    *,
    players: int | None = None,
    seed: int = 1,
    index: int = 0,
    params: Mapping[str, Any] | None = None,
    data: Data = None,
    answers: Iterable[Sequence[Any]] = (),
) -> Match:
    """Begin a game whose decisions you answer yourself. It has the luck of game `index` of a run.

    With the `answers` of a match that was begun in the same way, it goes on from there.
    """
    require_whole("index", index)
    job = make_job(game, players=players, bots="random", seed=seed, params=params, data=data)
    factory = job.factory()

    def make_adviser(bot: Any) -> Bot:
        from playbench.checks.automatic import require_fair_advice

        spec = job.bot_spec(bot)
        require_fair_advice(job, factory, [spec])
        return spec.make()

    match = Match(MatchState(factory, seed, index, make_adviser))
    for number, answer in enumerate(answers):
        if not isinstance(answer, list | tuple) or len(answer) != 2:
            raise InputError(f"answers[{number}] must be a seat and a choice, as in match.answers, not {answer!r}.")
        try:
            match.answer(*answer)
        except IllegalChoiceError as error:
            raise InputError(
                f"answers[{number}] does not fit. {error} Are the rules, seed, players and params as they were?"
            ) from None
    return match
