"""Finding a bot by its name, such as `hold:20` or `mcts:200:error=0.1`, and listing the bots of a game."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from typing import Any

from playbench.bots.factory import (
    SKILL_KEYS,
    BotParameters,
    BotSpec,
    bind,
    info_of,
    merge_preset,
    parameters_of,
    read_arguments,
)
from playbench.bots.phase_space import bot as phase_space
from playbench.bots.selfplay.request import SUFFIX, BotRequest, SelfPlaySettings
from playbench.core.declarations import EVERY_DECISION, Strategy, is_oracle, strategies
from playbench.core.errors import InputError, nearest
from playbench.core.referee import Bot
from playbench.sheets.values import coerce_value

Code = Strategy | Callable[..., Any]

_ENTRY_POINTS = "playbench.bots"
_COLON = re.compile(r"(?<![:=][A-Za-z]):|:(?![\\/])")
"""Any colon but that of a drive in a Windows path."""

# These are imported only when named, so that a command starts sooner.
GENERAL_BOTS = {
    "random": "playbench.bots.basic:UniformBot",
    "random-weighted": "playbench.bots.basic:WeightedBot",
    "greedy": "playbench.bots.search.greedy:GreedyBot",
    "mcts": "playbench.bots.search.mcts:MctsBot",
    "selfplay": "playbench.bots.selfplay.request:SelfPlaySettings",
    "solver": "playbench.bots.search.solver:SolverBot",
    "tree": "playbench.bots.trees:TreeBot",
}
_ERROR_RATES = {"easy": 0.3, "medium": 0.1, "hard": 0.0}
PRESETS = {
    "easy": "mcts:25:playout=best:mistakes=0.4",
    "medium": "mcts:150:playout=best:mistakes=0.12",
    "hard": "mcts:1000:playout=best:work=250000",
}
_LEARNED_PLAYOUTS = ("best", "selfplay")

_TITLES = {
    "random": "Random",
    "random-weighted": "Weighted random",
    "greedy": "Greedy",
    "mcts": "Tree search",
    "selfplay": "Self-play",
    "solver": "Solver",
    "phase-space": "Phase space",
}
_PRESET_DESCRIPTIONS = {
    "easy": "Thinks a little, and often slips.",
    "medium": "Thinks, and slips now and then.",
    "hard": "Thinks hard about each move.",
}
_AIMING_PRESET_DESCRIPTIONS = {
    "easy": "Overlooks the best shots, and its hand shakes.",
    "medium": "Finds good shots, with a fairly steady hand.",
    "hard": "Finds the best shot, and seldom misses it.",
}


def bot_names(game_class: type) -> list[str]:
    """Return the game's own strategies, which come before any other bot of the same name, and then the rest."""
    offered = [phase_space.NAME] if phase_space.phase_spaces_of(game_class) else []
    return list(dict.fromkeys([*strategies(game_class), *offered, *GENERAL_BOTS, *PRESETS, *_plugin_bots()]))


def default_bot(game_class: type) -> str:
    return "default" if "default" in strategies(game_class) else "random"


def find_bot(game_class: type, wanted: str) -> tuple[str, Code | str]:
    """Return the proper name and the code of a bot; or for a preset, the bot and arguments that it stands for."""
    name = _normalize_name(wanted)
    for own, strategy in strategies(game_class).items():
        if _normalize_name(own) == name:
            return own, strategy
    if name in PRESETS:
        return name, (phase_space.PRESETS if phase_space.phase_spaces_of(game_class) else PRESETS)[name]
    if name == phase_space.NAME:
        return name, phase_space.strategy_for(game_class, default_bot(game_class))
    target = GENERAL_BOTS.get(name) or _plugin_bots().get(name)
    if target is None:
        raise InputError(f"There is no bot {wanted!r} for this game. {nearest(wanted, bot_names(game_class))}")
    return name, _import_bot(target)


def spec_for_bot(game_class: type, wanted: str | Callable[..., Any], _asked_by: tuple[str, ...] = ()) -> BotSpec:
    """Return the spec of a bot: `name`, `name:value`, `name:key=value:key=value`, or a function or class itself."""
    if callable(wanted):
        return spec_for_code(game_class, getattr(wanted, "__name__", "bot"), wanted, [])
    name, *words = (word.strip() for word in _COLON.split(wanted))
    name, code = find_bot(game_class, name)
    if isinstance(code, Strategy) and name in GENERAL_BOTS and not parameters_of(code) and _without_skill(words, {}):
        code = _import_bot(GENERAL_BOTS[name])  # a game's own `tree` does not stand in the way of `tree:FILE`
    if name in _asked_by:
        raise InputError(f"The strategy {name!r} leaves decisions to itself, through otherwise=.")
    if isinstance(code, str):
        base, *preset = code.split(":")
        if base == phase_space.NAME:  # the general preset takes the game's other decisions
            code = phase_space.strategy_for(game_class, PRESETS[name])
        else:
            code = _import_bot(GENERAL_BOTS[base])
        spec = spec_for_code(game_class, name, code, merge_preset(parameters_of(code), words, preset), _asked_by)
        return replace(spec, label=":".join([name, *words]))
    return spec_for_code(game_class, name, code, words, _asked_by)


def spec_for_code(
    game_class: type, name: str, code: Code, words: list[str], _asked_by: tuple[str, ...] = ()
) -> BotSpec:
    """Return the spec of a strategy, a function or a class, with the arguments that `words` give it."""
    parameters = parameters_of(code)
    own = _without_skill(words, parameters)
    arguments = read_arguments(name, parameters, own)
    skill = dict(word.split("=", 1) for word in words if word not in own)
    spec = _with_skill(BotSpec(":".join([name, *words])), skill)
    if isinstance(code, Strategy):
        otherwise = spec_for_bot(game_class, code.otherwise, (*_asked_by, name)) if code.otherwise else None
        bindings = {decision: bind(function, arguments) for decision, function in code.answers.items()}
        return phase_space.spec_for(code, replace(spec, bindings=bindings, otherwise=otherwise), arguments)
    if not isinstance(code, type):
        return replace(spec, bindings={EVERY_DECISION: bind(code, arguments)})
    if code is SelfPlaySettings:
        return selfplay_spec(game_class, spec, BotRequest(SelfPlaySettings(**arguments)))
    if hasattr(code, "verify"):
        code.verify(game_class, **arguments)
    if issubclass(code, Bot):
        return replace(spec, built_in=code, arguments=arguments | _playout_policy(game_class, code, arguments))
    if (choose := getattr(code, "choose", None)) is None:
        raise InputError(f"The bot {name!r} needs a method choose(self, game, me, options).")
    bindings = {EVERY_DECISION: bind(choose, {}, is_method=True)}
    return replace(spec, bindings=bindings, make_instance=partial(code, **arguments))


def selfplay_spec(game_class: type, spec: BotSpec, learned: object) -> BotSpec:
    """Return the spec of a `LearnedBot` or of a request for one, with the label and the skill of `spec`.

    Where the game offers a phase space, that bot makes the continuous decisions.
    """
    from playbench.bots.selfplay.bot import SelfPlayBot

    if not phase_space.phase_spaces_of(game_class):
        return replace(spec, built_in=SelfPlayBot, arguments={"learned": learned})
    aiming = spec_for_code(game_class, spec.label, phase_space.strategy_for(game_class, otherwise=""), [])
    choosing = BotSpec(spec.label, SelfPlayBot, {"learned": learned})
    return replace(aiming, otherwise=choosing, error=spec.error, halftime=spec.halftime)


def _playout_policy(game_class: type, code: type, arguments: dict[str, Any]) -> dict[str, object]:
    """Return a searching bot's strategy and its learned bot, as arguments; neither if it is to learn as it goes."""
    name = arguments.get("playout", "default")
    if "playout" not in parameters_of(code) or name in ("learned", "random"):
        return {}
    policy: dict[str, object] = {}
    if name in _LEARNED_PLAYOUTS or name.endswith(SUFFIX):
        settings = SelfPlaySettings("" if name in _LEARNED_PLAYOUTS else name, only_if_ready=name == "best")
        policy["learned"], name = BotRequest(settings), "default"
    if name == "default" and name not in strategies(game_class):
        return policy
    found, strategy = find_bot(game_class, name)
    if not isinstance(strategy, Strategy):
        raise InputError(
            f"playout= takes one of the game's own strategies, 'best', 'selfplay', a {SUFFIX} file, 'learned' or "
            f"'random', not {name!r}."
        )
    return policy | {"strategy": spec_for_code(game_class, found, replace(strategy, otherwise=""), [])}


def _with_skill(spec: BotSpec, given: dict[str, str]) -> BotSpec:
    preset = given.get("skill", "hard")
    if preset not in _ERROR_RATES:
        raise InputError(f"There is no skill {preset!r}. {nearest(preset, _ERROR_RATES)}")
    error = coerce_value(given.get("error", _ERROR_RATES[preset]), float, f"The error of {spec.label!r}")
    halftime = (
        coerce_value(given["halftime"], float, f"The halftime of {spec.label!r}") if "halftime" in given else math.inf
    )
    if not 0 <= error <= 1 or halftime <= 0 or (halftime < math.inf and not error):
        raise InputError(f"In {spec.label!r}, error is from 0 to 1, and a halftime is above 0 and needs an error.")
    return replace(spec, error=error, halftime=halftime)


def _without_skill(words: list[str], parameters: BotParameters) -> list[str]:
    """Return the words that are for the bot's own code."""
    keys = tuple(f"{key}=" for key in SKILL_KEYS if key not in parameters)
    return [word for word in words if not word.startswith(keys)]


def _import_bot(target: str) -> Any:
    module, _, attribute = target.partition(":")
    return getattr(import_module(module), attribute)


def _plugin_bots() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {_normalize_name(point.name): point.value for point in entry_points(group=_ENTRY_POINTS)}


def _normalize_name(name: str) -> str:
    return name.casefold().replace("_", "-")


@dataclass(frozen=True)
class BotListing:
    """What is said of a bot wherever one is offered: by `list`, at a table and in the simulator."""

    name: str
    title: str
    description: str
    icon: str
    arguments: dict[str, Any]
    """The default of each argument; None if it has none."""
    oracle: bool


def listing_of(game_class: type, name: str) -> BotListing:
    _, code = find_bot(game_class, name)
    if isinstance(code, str):
        descriptions = _AIMING_PRESET_DESCRIPTIONS if phase_space.phase_spaces_of(game_class) else _PRESET_DESCRIPTIONS
        return BotListing(name, name, f"{descriptions[name]} The same as {code}.", "", {}, False)
    documented = next(iter(code.answers.values())) if isinstance(code, Strategy) else code
    info = info_of(documented, name if name in strategies(game_class) else _TITLES.get(name, name))
    arguments = {key: None if one.default is one.empty else one.default for key, one in parameters_of(code).items()}
    return BotListing(name, info.title, info.description, info.icon, arguments, is_oracle(code))
