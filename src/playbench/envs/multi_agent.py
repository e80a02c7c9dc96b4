"""Making the PettingZoo environments. PettingZoo lags behind new Pythons, so nothing else may depend on it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from playbench.envs.base import EnvSettings
from playbench.envs.spaces import DEFAULT_DECISIONS, DEFAULT_HISTORY
from playbench.loader.find_game import GameArgument
from playbench.loader.job import Data, make_job

if TYPE_CHECKING:
    from playbench.envs.aec import AecEnv
    from playbench.envs.parallel import SimultaneousEnv


def pettingzoo_env(
    game: GameArgument,
    *,
    players: int | None = None,
    params: Mapping[str, Any] | None = None,
    data: Data = None,
    reward: str = "win",
    illegal_reward: float | None = None,
    history: int = DEFAULT_HISTORY,
    max_options: int | None = None,
    probe: int = DEFAULT_DECISIONS,
    render_mode: str | None = None,
) -> "AecEnv":
    """Return `game` as a PettingZoo AEC environment, with the agents `player_0`, `player_1` and so on.

    The arguments, actions and observations are those of `gymnasium_env`.
    """
    with _needing_pettingzoo("pettingzoo_env"):
        from playbench.envs.aec import AecEnv
    settings = EnvSettings(reward, illegal_reward, history, max_options, probe, render_mode)
    return AecEnv(make_job(game, players=players, bots="random", params=params, data=data), settings)


def pettingzoo_parallel_env(
    game: GameArgument,
    *,
    players: int | None = None,
    params: Mapping[str, Any] | None = None,
    data: Data = None,
    reward: str = "win",
    illegal_reward: float | None = None,
    history: int = DEFAULT_HISTORY,
    max_options: int | None = None,
    probe: int = DEFAULT_DECISIONS,
    render_mode: str | None = None,
) -> "SimultaneousEnv":
    """Return a game whose players all move together as a PettingZoo parallel environment. Any other is refused.

    The arguments, agents, actions and observations are those of `pettingzoo_env`.
    """
    with _needing_pettingzoo("pettingzoo_parallel_env"):
        from playbench.envs.parallel import SimultaneousEnv
    settings = EnvSettings(reward, illegal_reward, history, max_options, probe, render_mode)
    return SimultaneousEnv(make_job(game, players=players, bots="random", params=params, data=data), settings)


@contextmanager
def _needing_pettingzoo(function: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        advice = "Run `pip install pettingzoo`; if it refuses this Python, use an earlier one."
        raise ModuleNotFoundError(f"{function} needs {error.name}. {advice}", name=error.name) from None
