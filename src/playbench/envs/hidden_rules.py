"""The Game of Hidden Rules for Gymnasium, straight from its engine: one board at a time, or many on the kernel."""

from collections.abc import Mapping
from typing import Any, Final

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from playbench.core.errors import InputError, nearest
from playbench.envs.base import next_seed
from playbench.hidden_rules import Code, load_boards, load_rules
from playbench.hidden_rules.board import BUCKETS, EVERY_BUCKET, SIDE
from playbench.hidden_rules.boards.generators import PlainBoards
from playbench.hidden_rules.boards.images import features_of
from playbench.hidden_rules.episode import format_board
from playbench.hidden_rules.files import PathLike
from playbench.hidden_rules.kernel.batch import EpisodeBatch, InterpretedBatch
from playbench.hidden_rules.kernel.program import Array
from playbench.hidden_rules.simulation import new_batch
from playbench.loader.job import require_whole

_COLUMNS: Final = ("on_board", "may_move", "refused", "turn", "bucket", "x", "y")
_ON_BOARD, _MAY_MOVE, _REFUSED, _TURN, _BUCKET, _X, _Y = range(len(_COLUMNS))

_MAX_ENVS: Final = 100_000

_FEEDBACK: Final = ("fixed", "free")
_DEFAULT_STEPS: Final = 1000


class BoardTable:
    """What a learner observes: a row of whole numbers for each piece that was dealt."""

    def __init__(self, batch: EpisodeBatch) -> None:
        boards = batch.boards
        self._batch = batch
        self.slots = max(1, boards.max_pieces())
        is_plain = isinstance(boards, PlainBoards)
        self.features = dict(
            boards.features() if is_plain else features_of(one.properties for one in boards.typical_looks())
        )
        """The values of each property. A column holds a position among them, from 1, or 0 for any other."""
        self.columns = [*_COLUMNS, *self.features]
        self._numbers = {
            name: {value: at for at, value in enumerate(values, 1)} for name, values in self.features.items()
        }
        self._as_dealt = np.zeros((len(batch.states), self.slots, len(self.columns)), np.int16)
        self._known = np.array([self._property_columns(look.properties) for look in batch.looks], np.int16)

    def space(self) -> spaces.Box:
        highs = [1, 1, EVERY_BUCKET, self.slots, len(BUCKETS), SIDE, SIDE, *map(len, self.features.values())]
        return spaces.Box(0, np.tile(np.array(highs, np.int16), (self.slots, 1)), dtype=np.int16)

    def note_boards(self, which: Array) -> None:
        """Take note of the boards that have just been dealt."""
        states, slots = self._batch.states, self.slots
        is_dealt = np.arange(slots) < states["pieces"][which, None]
        rows = np.zeros((len(which), slots, len(self.columns)), np.int16)
        y, x = np.divmod(states["cell"][which, :slots] - 1, SIDE)
        rows[..., _ON_BOARD], rows[..., _X], rows[..., _Y] = 1, x + 1, y + 1
        if self._batch.looks:
            rows[..., len(_COLUMNS) :] = self._known[states["look"][which, :slots]]
        else:
            for row, number in zip(rows, which.tolist(), strict=True):
                for slot, look in enumerate(self._batch.looks_on(number)):
                    row[slot, len(_COLUMNS) :] = self._property_columns(look.properties)
        self._as_dealt[which] = rows * is_dealt[..., None]

    def observe(self) -> tuple[Array, Array]:
        """Return the tables, and the masks of the actions that are worth a try."""
        states, tables = self._batch.states, self._as_dealt.copy()
        turn, bucket, allowed, refused = (
            states[name][:, : self.slots] * self._as_dealt[..., _ON_BOARD]
            for name in ("turn", "bucket", "allowed", "refused")
        )
        tables[..., _ON_BOARD] &= turn == 0
        tables[..., _MAY_MOVE] = tables[..., _ON_BOARD] if self._batch.is_free else allowed > 0
        tables[..., _REFUSED], tables[..., _TURN], tables[..., _BUCKET] = refused, turn, bucket + (turn > 0)
        return tables, np.repeat(tables[..., _MAY_MOVE].astype(np.int8), len(BUCKETS), axis=1)

    def _property_columns(self, properties: Mapping[str, str]) -> list[int]:
        return [
            numbers.get(properties[name], 0) if name in properties else 0 for name, numbers in self._numbers.items()
        ]


class _Boards:
    """What the two environments share. All of it works on many episodes at once."""

    def __init__(self, batch: EpisodeBatch, max_steps: int) -> None:
        require_whole("max_steps", max_steps, minimum=1)
        self.batch, self.table = batch, BoardTable(batch)
        self.everyone = np.arange(len(batch.states))
        self.actions = spaces.Discrete(4 * self.table.slots)
        self._max_steps = max_steps
        self._steps = np.zeros(len(batch.states), np.int64)

    def deal(self, which: Array) -> None:
        self.batch.deal(which)
        self.table.note_boards(which)
        self._steps[which] = 0

    def move(self, which: Array, actions: Any) -> Array:
        """Move in the episodes `which`, and return a code for each of all the episodes."""
        actions = np.asarray(actions)
        is_sound = actions.shape == self.everyone.shape and actions.dtype.kind in "iu"
        if not is_sound or actions.min() < 0 or actions.max() >= self.actions.n:
            raise InputError(f"An action is a whole number from 0 to {self.actions.n - 1}, one for each environment.")
        codes = np.full(len(actions), Code.NEW_GAME, np.int64)
        codes[which] = self.batch.attempt(which, actions[which] >> 2, actions[which] & 3)
        self._steps[which] += 1
        return codes

    def outcome(self, codes: Array) -> tuple[Array, Array, Array, Array, dict[str, Array]]:
        """Return what `step` returns. A board that was dealt in stalemate takes one step to say so."""
        finish = self.batch.states["finish"].copy()
        is_error = (codes == Code.DENY) | (codes == Code.IMMOVABLE) | (codes == Code.INVALID_OBJECT_ID)
        terminated = (finish != 0) & (self._steps > 0)
        truncated = ~terminated & (self._steps >= self._max_steps)
        observations, masks = self.table.observe()
        info = {"code": codes, "finish": finish, "action_mask": masks}
        return observations, 0.0 - is_error, terminated, truncated, info

    def deal_all(self) -> tuple[Array, dict[str, Array]]:
        self.deal(self.everyone)
        observations, *_, info = self.outcome(np.full(len(self.everyone), Code.NEW_GAME, np.int64))
        return observations, info


class HiddenRulesEnv(gymnasium.Env[Array, Any]):
    """The Game of Hidden Rules with Gymnasium's usual interface, one board at a time. `hidden_rules_env` makes one."""

    metadata = {"render_modes": ["ansi"], "render_fps": 1}

    def __init__(self, batch: InterpretedBatch, max_steps: int, render_mode: str | None) -> None:
        if render_mode not in (None, "ansi"):
            raise InputError(f"render_mode is 'ansi' or None, not {render_mode!r}.")
        self._batch, self._boards = batch, _Boards(batch, max_steps)
        self._has_ended = True
        self._generator: np.random.Generator | None = None
        self.render_mode = render_mode
        self.action_space, self.observation_space = self._boards.actions, self._boards.table.space()
        self.columns: list[str] = self._boards.table.columns
        """The name of each column of an observation."""
        self.features = self._boards.table.features
        """The values of each property of the pieces. Its column holds a position among them, from 1, or else 0."""

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        if (seed := next_seed(self, self._generator)) is not None:
            self._batch.seed([seed])
        self._generator, self._has_ended = self.np_random, False
        observations, info = self._boards.deal_all()
        return observations[0], {key: values[0] for key, values in info.items()}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if self._has_ended:
            raise InputError("No episode is under way. Call reset() to begin one.")
        boards = self._boards
        observations, rewards, terminated, truncated, info = boards.outcome(boards.move(boards.everyone, [action]))
        self._has_ended = bool(terminated[0] or truncated[0])
        info = {key: values[0] for key, values in info.items()}
        return observations[0], float(rewards[0]), bool(terminated[0]), bool(truncated[0]), info

    def action_masks(self) -> Array:
        """Return which actions are worth a try. The maskable learners of sb3-contrib call this."""
        return np.asarray(self._boards.table.observe()[1][0], np.bool_)

    def render(self) -> Any:
        episode = self._batch.episodes[0]
        movable = None if episode.is_free else [allowed > 0 for allowed in episode._allowed]
        return (
            "\n".join(format_board(episode.pieces, movable, lambda piece: str(piece.id))) if self.render_mode else None
        )


class HiddenRulesVectorEnv(VectorEnv[Array, Array, Array]):
    """Many boards in step, with Gymnasium's usual vector interface. `hidden_rules_vector_env` makes one."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, batch: EpisodeBatch, max_steps: int) -> None:
        self._boards = boards = _Boards(batch, max_steps)
        self._has_ended: Array | None = None
        self._generator: np.random.Generator | None = None
        self.num_envs = len(batch.states)
        self.is_tuned: bool = batch.is_tuned
        """Whether the fast kernel plays. If not, the interpreter does, with the same results."""
        self.single_action_space, self.single_observation_space = boards.actions, boards.table.space()
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.columns: list[str] = boards.table.columns
        """The name of each column of an observation."""
        self.features = boards.table.features
        """The values of each property of the pieces. Its column holds a position among them, from 1, or else 0."""

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        """Deal new boards. Environment i plays the boards of `seed + i`."""
        if isinstance(seed, list) or (options or {}).get("reset_mask") is not None:
            raise InputError("All the environments are reset together, from one seed.")
        super().reset(seed=seed)
        if (seed := next_seed(self, self._generator)) is not None:
            self._boards.batch.seed(range(seed, seed + self.num_envs))
        self._generator = self.np_random
        self._has_ended = np.zeros(self.num_envs, np.bool_)
        observations, info = self._boards.deal_all()
        return observations, self._add_masks(info)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, dict[str, Any]]:
        if self._has_ended is None:
            raise InputError("No episode is under way. Call reset() to begin.")
        codes = self._boards.move(np.flatnonzero(~self._has_ended), actions)
        if self._has_ended.any():
            self._boards.deal(np.flatnonzero(self._has_ended))
        observations, rewards, terminated, truncated, info = self._boards.outcome(codes)
        self._has_ended = terminated | truncated
        return observations, rewards, terminated, truncated, self._add_masks(info)

    def _add_masks(self, info: dict[str, Array]) -> dict[str, Array]:
        """Add the mask that Gymnasium expects beside each key, of the environments that have it."""
        return info | {f"_{key}": np.ones(self.num_envs, np.bool_) for key in info}


def hidden_rules_env(
    rule: PathLike,
    *,
    pieces: int = 9,
    boards: PathLike = "",
    feedback: str = "fixed",
    max_steps: int = _DEFAULT_STEPS,
    render_mode: str | None = None,
) -> HiddenRulesEnv:
    """Return a Gymnasium environment whose episode is one board under `rule`, which is a file or a bundled rule.

    `pieces`, `boards` and `feedback` are the parameters of the game `hidden-rules`. An episode is truncated after
    `max_steps` steps. The action `4 * piece + bucket` moves a piece, and each error has a reward of -1.
    """
    batch = InterpretedBatch(load_rules(rule), load_boards(boards, pieces), 1, _is_free(feedback))
    return HiddenRulesEnv(batch, max_steps, render_mode)


def hidden_rules_vector_env(
    rule: PathLike,
    num_envs: int,
    *,
    pieces: int = 9,
    boards: PathLike = "",
    feedback: str = "fixed",
    max_steps: int = _DEFAULT_STEPS,
) -> HiddenRulesVectorEnv:
    """Return a vector environment of `num_envs` boards, each as in `hidden_rules_env`.

    A board is dealt anew on the step after it ends.
    """
    if not isinstance(num_envs, int) or not 1 <= num_envs <= _MAX_ENVS:
        raise InputError(f"num_envs must be a whole number from 1 to {_MAX_ENVS:,}, not {num_envs!r}.")
    batch = new_batch(load_rules(rule), load_boards(boards, pieces), num_envs, _is_free(feedback))
    return HiddenRulesVectorEnv(batch, max_steps)


def _is_free(feedback: str) -> bool:
    if feedback not in _FEEDBACK:
        raise InputError(f"feedback cannot be {feedback!r}. {nearest(str(feedback), _FEEDBACK)}")
    return feedback == "free"
