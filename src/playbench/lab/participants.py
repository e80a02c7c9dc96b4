"""How far each participant has got."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from playbench.lab.play.records import Completion, Player
from playbench.lab.play.run import Run
from playbench.lab.store.runs import Party


@dataclass(frozen=True)
class Participant:
    """A person's player record with their run, if they have one."""

    player: Player
    run: Run | None

    @property
    def status(self) -> str:
        player = self.player
        if player.completion_mode == Completion.WALKED_AWAY:
            return "timed out"
        if player.completion_mode == Completion.ABANDONED:
            return "left by partner" if self.run else "found no partner"
        if player.completion_code:
            return "on the survey" if player.survey is None else "finished"
        if self.run and self.run.latest:
            return "playing"
        return "waiting for a partner" if player.waiting_since else "not begun"

    @property
    def last_active(self) -> float:
        return self.run.last_active(self.player) if self.run else self.player.active

    @property
    def minutes(self) -> float:
        return (self.last_active - self.player.registered) / 60

    @property
    def points(self) -> int:
        """The points that they were shown, with each series' factor applied."""
        role = self.player.role
        return sum(series.reward(role) * series.factor(role) for series in self.run.series) if self.run else 0

    @property
    def attempts(self) -> int:
        return sum(episode.tallies[self.player.role].attempts for episode in self.run.episodes()) if self.run else 0


def participants(everyone: Iterable[Party]) -> Iterator[Participant]:
    """Yield the people in these parties, without bots and deleted players."""
    for players, run in everyone:
        yield from (Participant(player, run) for player in players if player.is_participant)
