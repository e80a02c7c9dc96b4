"""Identifying a caller, and finding their player, run and episode."""

import re
import secrets
from collections.abc import Callable
from typing import Final, NamedTuple, TypeVar

from playbench.lab.play.episode import Episode
from playbench.lab.play.records import ANY_TOKEN
from playbench.lab.play.run import Run
from playbench.lab.store.runs import LabStore, LiveRuns, StoredPlayer
from playbench.server.errors import ConflictError, ForbiddenError, NotFoundError
from playbench.server.text import digest

T = TypeVar("T")

PLAYER_ID: Final = re.compile(r"[A-Za-z0-9_-]{1,128}")


class NoEpisodeError(NotFoundError):
    """No player has an episode with that id."""


class UnknownPlayerError(NotFoundError):
    """No player has that id: they never registered, or have been deleted."""


class Caller(NamedTuple):
    """A request's player id and token. A player who registers with a token is bound to it; others need only the id."""

    id: str
    token: str = ""


class Callers:
    """Authorizes callers, and calls `work` with their run and role inside `LiveRuns.amend`."""

    def __init__(self, store: LabStore, runs: LiveRuns) -> None:
        self._store, self._runs = store, runs

    def identify(self, caller: Caller) -> StoredPlayer:
        found = self._store.find(caller.id) if PLAYER_ID.fullmatch(caller.id) else None
        if found is None or found.player.is_bot:
            raise UnknownPlayerError(f"Player not found: {caller.id[:128]}. They never began, or have been deleted")
        bound = found.player.token
        if bound and bound != ANY_TOKEN and not secrets.compare_digest(bound, digest(caller.token)):
            raise ForbiddenError(f"Player {caller.id} began in another browser, and can go on only there")
        return found

    def in_run(self, found: StoredPlayer, work: Callable[[Run, int], T]) -> T:
        player, version = found
        if player.run_id is None or version is None:
            raise ConflictError(f"Player {player.id} has no partner yet")
        return self._runs.amend(player.run_id, version, lambda run: work(run, player.role))

    def in_episode(self, caller: Caller, episode_id: str, work: Callable[[Run, Episode, int], T]) -> T:
        """Call `work` on one of the caller's episodes. A solo player may omit their id."""

        def if_theirs(run: Run, role: int) -> tuple[T] | None:
            return (work(run, episode, role),) if (episode := run.find(episode_id)) else None

        if not caller.id and len(theirs := self._store.players_of(episode_id)) == 1:
            caller = caller._replace(id=theirs[0])
        try:
            found = self.identify(caller)
        except UnknownPlayerError:
            if caller.token:  # the Rule Game client has none, and expects one of the codes below
                raise
            found = None
        if found and found.player.run_id and (done := self.in_run(found, if_theirs)):
            return done[0]
        if not self._store.players_of(episode_id):
            raise NoEpisodeError(f"No such episode: {episode_id[:50]}")
        raise ForbiddenError("That player is not a party to this episode")
