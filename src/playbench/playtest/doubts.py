"""Signs, in a run's batches, that its games are not what the designer meant."""

from collections.abc import Iterable

from playbench.core.errors import nearest
from playbench.playtest.stage import Batch


class Doubts:
    def __init__(self, batches: Iterable[Batch] = ()) -> None:
        self._idle: dict[tuple[str, str], list[str]] | None = None
        self._games = self._rounds = 0
        for batch in batches:
            self.add(batch)

    def add(self, batch: Batch) -> None:
        if rounds := batch.tally.stats.get(("rounds", None)):
            self._games += rounds.count
            self._rounds += int(rounds.total + batch.tally.stats["decisions", None].total)
        if batch.idle is not None:
            self._idle = {key: met for key, met in batch.idle.items() if self._idle is None or key in self._idle}

    def in_words(self) -> list[str]:
        if self._games and not self._rounds:
            return ["Every game was over before its first round. Look at is_over()."]
        return [
            f"The bot {bot!r} was never asked to choose in a decision called {decision!r}. {nearest(decision, met)}"
            for (bot, decision), met in (self._idle or {}).items()
            if met
        ]
