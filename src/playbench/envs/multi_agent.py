"""Making the PettingZoo environment. PettingZoo lags behind new Pythons, so nothing else may depend on it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from playbench.envs.base import EnvSettings
from playbench.envs.spaces import DEFAULT_DECISIONS, DEFAULT_HISTORY
from playbench.loader.find_game import GameArgument
from playbench.loader.job import Data, make_job

if TYPE_CHECKING:
    from playbench.envs.aec import AecEnv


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

    Its actions and features are those of `gymnasium_env`. The manual's page on training has the rest.
    """
    try:
        from playbench.envs.aec import AecEnv
    except ModuleNotFoundError as error:
        advice = "Run `pip install pettingzoo`; if it refuses this Python, use an earlier one."
        raise ModuleNotFoundError(f"pettingzoo_env needs {error.name}. {advice}", name=error.name) from None
    settings = EnvSettings(reward, illegal_reward, history, max_options, probe, render_mode)
    return AecEnv(make_job(game, players=players, bots="random", params=params, data=data), settings)
