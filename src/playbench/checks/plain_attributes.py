"""The plain attributes, which every seat sees, and the check for those that sound like secrets."""

import math
import re
from typing import Any

from playbench.checks.common import play_sample
from playbench.checks.findings import SECRETS, Finding
from playbench.core.game import Game
from playbench.core.internals import decisions_asked, factory_of
from playbench.core.referee import Listener, Question
from playbench.core.serialize import SPECTATOR
from playbench.core.text import player_values
from playbench.core.view import position
from playbench.workers.batch import LoadedJob

_GAMES, _SAMPLES_A_GAME = 5, 40
_PLAYERS = "player."

_SECRET = re.compile(r"(^|_)(secrets?|hidden|private|concealed|face_?down|sealed|solution|traitor|password)($|_)")
_HELD = re.compile(r"(^|_)(hands?|decks?|hole_cards?|draw_pile|roles?|identity|rack)($|_)")
"""Such a name is about something secret, unless it holds a number: then it counts."""
_COUNT = re.compile(r"(^|_)(n|num|count|counts|size|sizes|limit|left|found|total)($|_)")


class _AttributeCollector(Listener):
    """Collects a value of each attribute: at a game's first decisions, and then at ever fewer."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}

    def on_questions(self, game: Game[Any], questions: list[Question]) -> None:
        if decisions_asked(game) <= _SAMPLES_A_GAME or decisions_asked(game) % _SAMPLES_A_GAME == 0:
            for name, value in _by_name(position(factory_of(game), game, SPECTATOR)):
                if not _holds_only_parts(value):
                    self.values[name] = self.values.get(name) or value


def check_names(loaded: LoadedJob, seconds: float = math.inf) -> tuple[list[Finding], list[str]]:
    """Return a warning for each plain attribute whose name hints at a secret, and the names of all plain attributes."""
    play_sample(loaded, _GAMES, collector := _AttributeCollector(), seconds)
    factory = loaded.factory
    declared = _public_names(factory.game_class)
    findings = [
        _plain_finding(name, "make it a Deck, Hand or Secret")
        for name, value in collector.values.items()
        if _bare(name) not in declared and _sounds_secret(_bare(name), value)
    ]
    findings += [
        _plain_finding(name, "declare it with param(..., secret=True)")
        for name, value in factory.parameters.items()
        if name not in {*declared, *factory.secret_parameters} and _SECRET.search(name) and isinstance(value, str)
    ]
    return findings, list(collector.values)


def declared_values(game_class: type[Game[Any]], shown: dict[str, Any]) -> list[Any]:
    """Return the values, in a position, of the game's `public_attributes`."""
    declared = _public_names(game_class)
    return [value for name, value in _by_name(shown) if _bare(name) in declared] if declared else []


def _plain_finding(name: str, repair: str) -> Finding:
    return Finding(
        SECRETS,
        f"`{name}` is a plain attribute, so every seat and spectator sees it.",
        f"If it is secret, {repair}. If all may see it, say so in the game's class: "
        f'public_attributes = ["{_bare(name)}"]. Until then, `serve` refuses the game.',
        is_warning=True,
    )


def _public_names(game_class: type[Game[Any]]) -> set[str]:
    names = game_class.public_attributes
    return set(map(_bare, [names] if isinstance(names, str) else names))


def _bare(name: str) -> str:
    return name.removeprefix(_PLAYERS)


def _by_name(shown: dict[str, Any]) -> list[tuple[str, Any]]:
    players = [(_PLAYERS + name, value) for player in shown["players"] for name, value in player_values(player).items()]
    return [*shown["table"].items(), *players]


def _sounds_secret(name: str, value: Any) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).casefold()
    if _COUNT.search(words):
        return False
    return bool(_SECRET.search(words) or (_HELD.search(words) and not isinstance(value, int | float)))


def _holds_only_parts(value: Any) -> bool:
    if isinstance(value, dict):
        if "part" in value:
            return value["part"] not in ("track", "market", "supply", "board")  # these hide nothing
        return all(map(_holds_only_parts, value.values()))
    return value is None or (isinstance(value, list) and all(map(_holds_only_parts, value)))
