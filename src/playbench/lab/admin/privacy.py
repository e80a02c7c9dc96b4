"""Deleting a participant's data, and exporting everyone's under other names."""

import hmac
import re
import secrets
import time
from collections.abc import Iterable, Iterator
from typing import Final

import sqlalchemy as sql

from playbench.core.errors import InputError
from playbench.lab.callers import Caller
from playbench.lab.play.records import ANY_TOKEN, ERASED, Player
from playbench.lab.play.run import Run
from playbench.lab.service import Lab
from playbench.lab.store.runs import Archive, Found, LiveRuns, Party
from playbench.lab.store.schema import chat, episodes, guesses, players, runs
from playbench.server.errors import ConflictError

_GONE: Final = "[deleted]"
_PROLIFIC: Final = re.compile(r"prolific-(\w+)-(\w+)")
_SHORTEST_TELLING: Final = 5
"""A shorter id would be taken for every word or number that happens to equal it."""


def platform_id(player: Player) -> str:
    """What the recruiting platform knows them by."""
    return found[2] if (found := _PROLIFIC.fullmatch(player.id)) else player.id


def prolific_study(player: Player) -> str | None:
    """Return the id of the Prolific study that they came from, if they did."""
    return found[1] if (found := _PROLIFIC.fullmatch(player.id)) else None


def participant(archive: Archive, player_id: str) -> Found:
    found = archive.find(player_id) if player_id.isprintable() else None
    if found is None or not found.player.is_participant:
        raise InputError(f"There is no participant {player_id[:128]!r} in {archive.name}.")
    return found


def participant_called(archive: Archive, name: str) -> Player:
    """By their id, or else by the one that they have on the recruiting platform."""
    name = name.strip()
    alike = [one.id for one in archive.players() if one.is_participant and name in (one.id, platform_id(one))]
    if len(alike) > 1 and name not in alike:
        raise InputError(f"{name} took part {len(alike)} times in {archive.name}. Name each: {', '.join(alike)}.")
    return participant(archive, alike[0] if len(alike) == 1 else name).player


def forget(archive: Archive, player_id: str, live: LiveRuns | None = None) -> bool:
    """Whether all of it went. A partner's games cannot be read without the moves of both, so those stay, unnamed.

    A server gives its `live` runs, so that a partner who is still playing hears of it at once.
    """
    while True:
        player, version = participant(archive, player_id)
        if player.run_id is None or version is None:
            if archive.database.write(players.delete().where(players.c.id == player_id, players.c.run_id.is_(None))):
                return True
            continue  # they have just been paired
        break

    def leave(run: Run) -> list[Player]:
        partners = [one for one in run.players if one.id != player_id and one.is_participant]
        if partners and not run.is_over:
            run.abandon(player.role, time.time())
        return partners

    partners = (live or LiveRuns(archive, lambda run: None)).amend(player.run_id, version, leave)
    with archive.database.writing() as connection:
        connection.execute(runs.update().where(runs.c.id == player.run_id).values(version=runs.c.version + 1))
        if partners:
            _unname(connection, player)
        else:
            connection.execute(players.delete().where(players.c.run_id == player.run_id))
            connection.execute(runs.delete().where(runs.c.id == player.run_id))
    return not partners


def decline(lab: Lab, caller: Caller) -> None:
    """Nothing is kept of someone who does not consent. A bare id is not enough to ask it."""
    player = lab.callers.identify(caller).player
    if player.token is None or player.consented is not None:
        raise ConflictError("Only the researchers can delete your data now")
    forget(lab.archive, player.id, lab.runs)
    lab.scrubber.scrub()


def release(archive: Archive, player_id: str) -> None:
    """Let their id be enough, whatever token comes with it. What they are shown stays the same."""
    run_id = participant(archive, player_id).player.run_id
    with archive.database.writing() as connection:
        connection.execute(runs.update().where(runs.c.id == run_id).values(version=runs.c.version + 1))
        is_bound = (players.c.id == player_id) & players.c.token.is_not(None)
        connection.execute(players.update().where(is_bound).values(token=ANY_TOKEN))


def pseudonymised(archive: Archive, everyone: Iterable[Party]) -> Iterator[Party]:
    """It alters the copies that it is given. A participant has the same pseudonym in every export of one database."""
    key = archive.database.key("lab pseudonyms").encode()
    for party in everyone:
        people, run = party
        names = {one.id: f"p-{hmac.new(key, one.id.encode(), 'sha256').hexdigest()[:12]}" for one in people}
        names |= {one.id: one.id for one in people if one.id.startswith(ERASED)}
        typed = {platform_id(one): names[one.id] for one in people} | names
        for player in people:
            player.id = names[player.id]
            player.completion_code = player.completion_code and "withheld"
            player.survey = player.survey and _renamed(player.survey, typed)
        for episode in run.episodes() if run else ():
            for guess in episode.guesses:
                guess.text = _renamed(guess.text, typed)
            for line in episode.chat:
                line.text = _renamed(line.text, typed)
        yield party


def _renamed(text: str, names: dict[str, str]) -> str:
    """Participants paste their ids into surveys."""
    telling = {name.lower(): other for name, other in names.items() if len(name) >= _SHORTEST_TELLING}
    pattern = "|".join(map(re.escape, sorted(telling, key=len, reverse=True)))
    return re.sub(rf"(?ai)\b({pattern})\b", lambda found: telling[found[0].lower()], text) if telling else text


def _unname(connection: sql.Connection, player: Player) -> None:
    """Blank all that is the player's own, and leave their moves under a new name."""
    name = f"{ERASED}{secrets.token_hex(4)}"
    blanks = dict.fromkeys(("token", "consented", "survey", "completion_code", "assignment"))
    connection.execute(players.update().where(players.c.id == player.id).values(id=name, **blanks))
    theirs = sql.select(episodes.c.id).where(episodes.c.run_id == player.run_id)
    for table, values in ((guesses, {"text": _GONE, "confidence": -1}), (chat, {"text": _GONE})):
        mine = table.c.episode_id.in_(theirs) & (table.c.role == player.role)
        connection.execute(table.update().where(mine).values(values))
