"""The Gymnasium environment: a learner holds one seat, and bots the others."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from playbench.bots.registry import default_bot
from playbench.checks.automatic import require_fair_advice
from playbench.core.errors import InputError
from playbench.envs.base import RENDER_MODES, EnvCore, EnvSettings, next_seed
from playbench.envs.spaces import DEFAULT_DECISIONS, DEFAULT_HISTORY
from playbench.loader.find_game import GameArgument
from playbench.loader.job import Bots, Data, Job, make_job, parse_bots

Observation = NDArray[np.float32]


class OneSeatEnv(gymnasium.Env[Observation, Any]):
    """A game with Gymnasium's usual interface. `gymnasium_env` makes one."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}

    def __init__(self, job: Job, settings: EnvSettings, seat: int | None, bots: list[Any]) -> None:
        self._core = EnvCore(job, settings)
        self._seats = range(job.players) if seat is None else range(seat, seat + 1)
        self._bots = bots
        self._has_ended = False
        self._generator: np.random.Generator | None = None
        self._games = 0
        """How many were begun before this one, since `np_random` was last replaced."""
        self.render_mode = settings.render_mode
        self.action_space = self._core.actions.space()
        self.observation_space = self._core.observations.space()
        self.action_names: list[str] = self._core.actions.names
        """What each action means, such as `square: b2`."""
        self.feature_names: list[str] = self._core.observations.names
        """What each entry of an observation holds, such as `table.at_stake`."""

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._games = self._games + 1 if self.np_random is self._generator else 0
        self._core.reset(next_seed(self, self._generator))
        self._generator = self.np_random
        self._has_ended = False
        self._let_bots_play()
        return self._core.observe(self._seat), self._core.info(self._seat)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Act, and let the bots play on. If the game ended before the learner's first decision, any action says so."""
        core, seat = self._core, self._seat
        if self._has_ended:
            raise InputError("The game is over. Call reset() to begin the next.")
        core.act(seat, action)
        self._let_bots_play()
        self._has_ended = core.is_done
        return core.observe(seat), core.collect(seat), core.terminated, core.truncated, core.info(seat)

    def action_masks(self) -> NDArray[np.bool_]:
        """Return which actions are legal. The maskable learners of sb3-contrib call this."""
        return self._core.mask(self._seat).astype(np.bool_)

    def render(self) -> Any:
        return self._core.render(self._seat)

    @property
    def _seat(self) -> int:
        return self._seats[self._games % len(self._seats)]

    def _let_bots_play(self) -> None:
        core, learner = self._core, self._seat
        while (seats := core.deciding()) and learner not in seats:
            seat = seats[0]
            core.answer(seat, core.match.suggest(seat, self._bots[seat - (seat > learner)]).choice)


def gymnasium_env(
    game: GameArgument,
    *,
    seat: int | None = 0,
    bots: Bots = None,
    players: int | None = None,
    params: Mapping[str, Any] | None = None,
    data: Data = None,
    reward: str = "win",
    illegal_reward: float | None = None,
    history: int = DEFAULT_HISTORY,
    max_options: int | None = None,
    probe: int = DEFAULT_DECISIONS,
    render_mode: str | None = None,
) -> OneSeatEnv:
    """Return `game` as a Gymnasium environment, in which a learner holds one seat and bots hold the others.

    - `game`, `players`, `params` and `data` are as for `playbench.start`.
    - `seat` is the learner's seat. With None, the learner moves one seat on with each game.
    - `bots` names one bot for all the other seats, or one for each, as `--bots` does. By default the game's usual bot
      plays. The bots see only what their seats see.
    - `reward` is "win" for the seat's share of the win, at the end. It is "score" for each change of the seat's own
      score, negated if the lowest score wins.
    - `illegal_reward` is the reward for a masked-out action, which ends the game. By default it is -1, and with
      `reward="score"` it is lower by twice the most that a seat lost in a probed game.
    - `history` is how many of the last moves and announcements are observed.
    - `probe` is how many decisions of random play are looked at to find the spaces.
    - `max_options` is the number of actions that are kept for options without an action of their own. By default,
      probing decides.
    - `render_mode` may be "ansi". Then `render()` returns the table as text, as the acting seat sees it.
    """
    settings = EnvSettings(reward, illegal_reward, history, max_options, probe, render_mode)
    wanted = parse_bots(bots)
    if players is None and len(wanted) > 1:
        players = len(wanted) + 1
    job = make_job(game, players=players, bots="random", params=params, data=data)
    if seat is not None and seat not in range(job.players):
        raise InputError(f"There is no seat {seat!r}: they count from 0 to {job.players - 1}.")
    return OneSeatEnv(job, settings, seat, _other_seats(job, wanted or [default_bot(job.source.game_class)]))


def _other_seats(job: Job, wanted: list[Any]) -> list[Any]:
    """Return the bot at each seat but the learner's."""
    others = job.players - 1
    if len(wanted) not in (1, others):
        raise InputError(
            f"{len(wanted)} bots cannot fill the {others} seats beside the learner's. Name one for all of them, or "
            "one for each."
        )
    specs = [job.bot_spec(bot) for bot in wanted]  # to refuse a misspelt name now, and not in the first game
    if any(spec.make().looks_ahead for spec in specs):
        require_fair_advice(job, job.factory(), specs)
    return wanted * (others // len(wanted))
