"""A spell of play under inspection."""

import time
from types import CodeType, FrameType

from playbench.core.referee import Referee
from playbench.loader.failures import Hung, designers_frames
from playbench.playtest.checks.probing import heartbeat
from playbench.workers.loop import play_games
from playbench.workers.state import Stage

_FEWEST_GAMES = 2
_MOST_SECONDS = 3.0


class Stint:
    def __init__(self, stage: Stage) -> None:
        self.games = 0
        self._stage = stage
        self._deadline = time.process_time() + _MOST_SECONDS
        self._is_own: dict[CodeType, bool] = {}

    def play(self, seconds: float) -> None:
        stage, enough = self._stage, time.process_time() + seconds
        referee = Referee(stage.rules.game_class, [])
        while time.process_time() < (enough if self.games >= _FEWEST_GAMES else self._deadline):
            play_games(stage.rules, referee, stage.lineups, stage.job.seed, [self.games], stage.beacon)
            self.games += 1

    def keep_time(self) -> None:
        """Called now and then from within the designer's code, to break off a game that is very long."""
        heartbeat(self._stage)
        if time.process_time() > self._deadline:
            raise Hung

    def is_designers(self, frame: FrameType) -> bool:
        if frame.f_code not in self._is_own:
            self._is_own[frame.f_code] = frame in designers_frames(frame)
        return self._is_own[frame.f_code]
