"""Recording a worker's games for the trainer: each decision's features, and how the game ended for the seat."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from numpy.typing import NDArray

from playbench.bots.selfplay import kernel
from playbench.bots.selfplay.bot import ANY_OPTION, BEST_ONLY
from playbench.bots.selfplay.facts import ONE
from playbench.bots.selfplay.learned import Survey
from playbench.bots.selfplay.network import Network, NetworkMemory, Workspace
from playbench.core.chance import game_key

EPISODE: Final = np.dtype(
    [
        ("game", "i8"),
        ("seat", "i8"),
        ("share", "f8"),
        ("lead", "f8"),
        ("margin", "f8"),
        ("score", "f8"),
        ("decisions", "i8"),
    ]
)
"""One seat's part in one game: its share of the win, `evaluate`, margin in score and score, and the game's length."""
Outcome = tuple[float, float, float, float, int]
"""The fields of an `EPISODE` from the share on."""

_MAX_SPREAD: Final = 6.0
"""The most by which a rival's style shifts the logit of an option."""

_BUFFERS: Final = {
    "step_buffer": (kernel.STEP, 1 << 17),
    "feature_buffer": (np.dtype(np.uint32), 1 << 24),
    "unknown_buffer": (np.dtype(np.int64), 1 << 20),
}
"""The type of each buffer, and the most that one game may add to it."""


@dataclass(frozen=True, eq=False)
class Lesson:
    """Who plays in some games, and whether their steps are recorded."""

    learner: Network
    rival: Network
    rival_share: float = 0.0
    """The share of the games in which one side is the learner, and the rest the rival. In the others, all learn."""
    is_exam: bool = False
    """Whether only the outcomes are recorded."""
    learner_floor: int = ANY_OPTION
    rival_floor: int | None = None
    """By default the rivals have a random style in each game, and in half of the games take only their best option."""


@dataclass(frozen=True)
class Experience:
    """What some games have to teach. Episodes are in order of game and seat, and steps in order of episode."""

    episodes: NDArray[Any]
    steps: NDArray[Any]
    features: NDArray[np.uint32]
    unknown: NDArray[np.uint32]
    """The key of each feature that has no row yet, as often as it was met."""

    @classmethod
    def join(cls, parts: Sequence["Experience"]) -> "Experience":
        """Return the experience of consecutive batches as one."""
        parts = parts or [cls(*(np.empty(0, kind) for kind in (EPISODE, kernel.STEP, "u4", "u4")))]
        steps = np.concatenate([part.steps for part in parts])
        lengths = [len(part.steps) for part in parts]
        for name, sizes in (("episode", [len(p.episodes) for p in parts]), ("start", [len(p.features) for p in parts])):
            steps[name] += np.repeat(np.cumsum([0, *sizes[:-1]]), lengths)
        episodes, features, unknown = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("episodes", "features", "unknown")
        )
        return cls(episodes, steps, features, unknown)


class ExperienceRecorder:
    """The memory that all the `TrainingBot`s of one process share. A copy that is sent to another starts empty."""

    def __init__(self, survey: Survey) -> None:
        self.survey = survey
        self.workspace, self._learner, self._rival = Workspace(), NetworkMemory(), NetworkMemory()
        self._buffers = {name: np.empty(0, kind) for name, (kind, _) in _BUFFERS.items()}
        self._states = {name: memoryview(self.workspace.record[name]) for name in _BUFFERS}
        self._lesson: Lesson
        self._begun = 0
        self._ended: dict[tuple[int, int], tuple[int, Outcome]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return ExperienceRecorder, (self.survey,)

    def start(self, lesson: Lesson) -> None:
        """Forget what was recorded, and have the bots play another lesson."""
        self._lesson, self._begun, self._ended = lesson, 0, {}
        self._learner.load(lesson.learner)
        self._rival.load(lesson.rival)
        for state in self._states.values():
            state[kernel.USED] = 0

    def take_role(self, is_with_learner: bool, luck: float, more_luck: float) -> tuple[int, int, int, int, int]:
        """Return a seat's network, floor and spread, and the numbers for its steps and its outcome, or -1 for none."""
        lesson = self._lesson
        if luck < lesson.rival_share and not is_with_learner:
            if lesson.rival_floor is not None:
                return self._rival.address, lesson.rival_floor, 0, -1, -1
            floor = BEST_ONLY if more_luck < 0.5 else ANY_OPTION
            return self._rival.address, floor, int(ONE * _MAX_SPREAD * (2 * more_luck % 1)), -1, -1
        number, self._begun = self._begun, self._begun + 1
        if lesson.is_exam:
            return self._learner.address, lesson.learner_floor, 0, -1, number
        self._make_room()
        return self._learner.address, lesson.learner_floor, 0, number, number

    def end_episode(self, number: int, key: int, seat: int, outcome: Outcome) -> None:
        """Note how a game ended for a seat. A game that is played twice, natively and in Python, counts once."""
        self._ended[key, seat] = number, outcome

    def _make_room(self) -> None:
        """Give the next game the same room whatever came before it, so that all workers record it alike."""
        for name, state in self._states.items():
            used, buffer = state[kernel.USED], self._buffers[name]
            state[kernel.LIMIT] = limit = used + _BUFFERS[name][1]
            if limit > len(buffer):
                self._buffers[name] = np.empty(2 * limit, buffer.dtype)
                self._buffers[name][:used] = buffer[:used]
                state[kernel.ADDRESS] = self._buffers[name].ctypes.data

    def collect(self, seed: int, games: Sequence[int]) -> Experience:
        """Return the experience of those of these games that were finished."""
        index_of = {game_key(seed, index) >> 2: index for index in games}
        ended = sorted((index_of[key], seat, rest) for (key, seat), rest in self._ended.items() if key in index_of)
        episodes = np.array([(game, seat, *outcome) for game, seat, (_, outcome) in ended], EPISODE)
        position = np.full(self._begun, -1)
        position[[number for _, _, (number, _) in ended]] = range(len(ended))
        steps, features, unknown = (self._buffers[name][: at[kernel.USED]] for name, at in self._states.items())
        steps = steps[position[steps["episode"]] >= 0]
        steps["episode"] = position[steps["episode"]]
        steps = steps[np.argsort(steps["episode"], kind="stable")]
        return Experience(episodes, steps, features.copy(), unknown[position[unknown >> 32] >= 0].astype(np.uint32))
