"""Deleting a participant's data, and exporting everyone's under pseudonyms."""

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
from playbench.lab.store.runs import LabStore, LiveRuns, Party, StoredPlayer
from playbench.lab.store.schema import chat, episodes, guesses, players, runs
from playbench.server.errors import ConflictError

_DELETED_TEXT: Final = "[deleted]"
_PROLIFIC: Final = re.compile(r"prolific-(\w+)-(\w+)")
_MIN_REPLACED_ID_LENGTH: Final = 5
"""A shorter id would be taken for every word or number that happens to equal it."""


def platform_id(player: Player) -> str:
    """Return the id that the recruiting platform knows a player by."""
    return found[2] if (found := _PROLIFIC.fullmatch(player.id)) else player.id


def prolific_study(player: Player) -> str | None:
    """Return the id of the Prolific study that they came from, if they did."""
    return found[1] if (found := _PROLIFIC.fullmatch(player.id)) else None


def find_participant(store: LabStore, player_id: str) -> StoredPlayer:
    found = store.find(player_id) if player_id.isprintable() else None
    if found is None or not found.player.is_participant:
        raise InputError(f"There is no participant {player_id[:128]!r} in {store.name}.")
    return found


def find_participant_by_name(store: LabStore, name: str) -> Player:
    """Find a participant by their id, or else by their id on the recruiting platform."""
    name = name.strip()
    alike = [
        player.id for player in store.players() if player.is_participant and name in (player.id, platform_id(player))
    ]
    if len(alike) > 1 and name not in alike:
        raise InputError(f"{name} took part {len(alike)} times in {store.name}. Name each: {', '.join(alike)}.")
    return find_participant(store, alike[0] if len(alike) == 1 else name).player


def forget(store: LabStore, player_id: str, live: LiveRuns | None = None) -> bool:
    """Delete a participant's data, and return whether all of it went.

    A partner's games cannot be read without the moves of both, so those stay, anonymized. A server passes its `live`
    runs, so that a partner who is still playing hears of it at once.
    """
    while True:
        player, version = find_participant(store, player_id)
        if player.run_id is None or version is None:
            if store.database.write(players.delete().where(players.c.id == player_id, players.c.run_id.is_(None))):
                return True
            continue  # they have just been paired
        break

    def leave(run: Run) -> list[Player]:
        partners = [player for player in run.players if player.id != player_id and player.is_participant]
        if partners and not run.is_over:
            run.abandon(player.role, time.time())
        return partners

    partners = (live or LiveRuns(store, lambda run: None)).amend(player.run_id, version, leave)
    with store.database.writing() as connection:
        connection.execute(runs.update().where(runs.c.id == player.run_id).values(version=runs.c.version + 1))
        if partners:
            _anonymize(connection, player)
        else:
            connection.execute(players.delete().where(players.c.run_id == player.run_id))
            connection.execute(runs.delete().where(runs.c.id == player.run_id))
    return not partners


def decline(lab: Lab, caller: Caller) -> None:
    """Delete all data of someone who does not consent. This needs their token, not just their id."""
    player = lab.callers.identify(caller).player
    if player.token is None or player.consented is not None:
        raise ConflictError("Only the researchers can delete your data now")
    forget(lab.store, player.id, lab.runs)
    lab.scrubber.scrub()


def release(store: LabStore, player_id: str) -> None:
    """Let a player go on in any browser, whatever its token. What they are shown stays the same."""
    run_id = find_participant(store, player_id).player.run_id
    with store.database.writing() as connection:
        connection.execute(runs.update().where(runs.c.id == run_id).values(version=runs.c.version + 1))
        is_bound = (players.c.id == player_id) & players.c.token.is_not(None)
        connection.execute(players.update().where(is_bound).values(token=ANY_TOKEN))


def pseudonymize(store: LabStore, everyone: Iterable[Party]) -> Iterator[Party]:
    """Replace ids with pseudonyms, in place. A participant has the same pseudonym in every export of one database."""
    key = store.database.key("lab pseudonyms").encode()
    for party in everyone:
        people, run = party
        names = {player.id: f"p-{hmac.new(key, player.id.encode(), 'sha256').hexdigest()[:12]}" for player in people}
        names |= {player.id: player.id for player in people if player.id.startswith(ERASED)}
        typed = {platform_id(player): names[player.id] for player in people} | names
        for player in people:
            player.id = names[player.id]
            player.completion_code = player.completion_code and "withheld"
            player.survey = player.survey and _replace_ids(player.survey, typed)
        for episode in run.episodes() if run else ():
            for guess in episode.guesses:
                guess.text = _replace_ids(guess.text, typed)
            for line in episode.chat:
                line.text = _replace_ids(line.text, typed)
        yield party


def _replace_ids(text: str, names: dict[str, str]) -> str:
    """Replace ids in a text, since participants paste theirs into surveys."""
    replaced = {name.lower(): other for name, other in names.items() if len(name) >= _MIN_REPLACED_ID_LENGTH}
    pattern = "|".join(map(re.escape, sorted(replaced, key=len, reverse=True)))
    return re.sub(rf"(?ai)\b({pattern})\b", lambda found: replaced[found[0].lower()], text) if replaced else text


def _anonymize(connection: sql.Connection, player: Player) -> None:
    """Blank all that is the player's own, and leave their moves under a new name."""
    name = f"{ERASED}{secrets.token_hex(4)}"
    blanks = dict.fromkeys(("token", "consented", "survey", "completion_code", "assignment"))
    connection.execute(players.update().where(players.c.id == player.id).values(id=name, **blanks))
    theirs = sql.select(episodes.c.id).where(episodes.c.run_id == player.run_id)
    for table, values in ((guesses, {"text": _DELETED_TEXT, "confidence": -1}), (chat, {"text": _DELETED_TEXT})):
        mine = table.c.episode_id.in_(theirs) & (table.c.role == player.role)
        connection.execute(table.update().where(mine).values(values))
