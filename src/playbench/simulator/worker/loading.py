"""From an order to a job. On the way, the page is told what the game offers, even if the order is then refused."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from playbench.bots.phase_space.bot import offers
from playbench.bots.registry import bot_names, listing_of, plan_bot, usual_bot
from playbench.core.declarations import Parameter, declared, questions, strategies
from playbench.core.errors import InputError
from playbench.core.serialize import label
from playbench.loader.job import Job, leading_strategy, make_job, seat_counts
from playbench.playtest.spectator import Level
from playbench.simulator.orders import YOU, Order
from playbench.simulator.worker.desk import Desk
from playbench.simulator.worker.own_files import OwnFiles, refuse_other_files
from playbench.simulator.worker.reading import Readings

_SEARCHER = "mcts:simulations=200"


class Loader:
    def __init__(self, desk: Desk, readings: Readings) -> None:
        self._desk, self._readings = desk, readings
        self._own_files = OwnFiles(readings)
        self._has_prepared = False

    def load(self, order: Order, argument: str) -> tuple[Job, set[int]]:
        """The job, and the seats that a person plays. The job has the game's usual bot at those."""
        if (file := Path(argument.partition(".py:")[0]).with_suffix(".py")).is_file() or ".py" in argument:
            self._readings.homes.add(file.resolve().parent)
            self._readings.note([file])
        usual = make_job(argument, bots="random")
        game_class = usual.source.game_class
        self._readings.note([*usual.modules.values(), *usual.data_sources])
        offer, own = self._offer(usual)
        players = order.players if order.players and order.players in offer["seats"] else usual.players
        if order.players not in (None, players):
            self._desk.post(Level.WARN, f"{usual.source.name} is not for {order.players} players, so {players} play.")
        lineup = _worth_watching(game_class, players) if order.task == "watch" else [offer["usual_bot"]] * players
        bots = [*order.bots, *lineup[len(order.bots) :]][:players]
        self._desk.tell(game=offer | {"players": players, "seated": bots, "is_usual": bots == lineup})
        people = {seat for seat, bot in enumerate(bots) if bot == YOU}
        bots = [usual_bot(game_class) if bot == YOU else bot for bot in bots]
        named = {*order.params.values(), *(word for bot in bots for word in bot.split(":"))}
        self._readings.note(named.intersection(own))  # a cache may keep them from being read again
        refuse_other_files(usual, offer, own, list(order.params.values()), bots)
        plans = [plan_bot(game_class, bot) for bot in bots]  # which, unlike a job, takes no file for a bot
        return replace(usual, bots=plans, seed=order.seed).with_changes(order.params), people

    def _offer(self, job: Job) -> tuple[dict[str, Any], list[str]]:
        """Return what the page may choose from, and the files in the server's folder that an order may name."""
        game_class = job.source.game_class
        if not self._has_prepared:
            self._has_prepared = True
            with suppress(Exception):  # the order's own parameters may fare better
                job.rules()
        trees = self._own_files.trees(game_class)
        parameters, own = [], trees.names
        for name, parameter in declared(game_class, Parameter).items():
            value = job.parameters[name]
            usual, files = self._readings.named_by(value) if isinstance(value, str) else (None, [])
            if usual and not parameter.among:
                found = self._own_files.for_parameter(job, name, usual)
                files, own = files + found.sound, own + found.names
            limits = {"low": parameter.low, "high": parameter.high}
            parameters.append(_field(name, value, parameter.among) | limits | {"files": files})
        return {
            **job.source.blurb,
            "seats": seat_counts(game_class),
            "params": parameters,
            "usual_bot": leading_strategy(game_class),
            "bots": [bot for name in bot_names(game_class) if (bot := _bot(game_class, name))],
            "trees": trees.sound,
            "has_questions": bool(questions(game_class)),
        }, own


def _field(name: str, value: Any, among: Any = None) -> dict[str, Any]:
    """Values are text, which is read as `--set` would read it."""
    choices = among or ([True, False] if isinstance(value, bool) else [])
    is_number = isinstance(value, int | float) and not choices
    return {"name": name, "value": label(value), "choices": list(map(label, choices)), "is_number": is_number}


def _bot(game_class: type, name: str) -> dict[str, Any] | None:
    """None for one that does not play this game, or that needs a file."""
    try:
        plan, listing = plan_bot(game_class, name), listing_of(game_class, name)
    except InputError:
        return None
    arguments = [_field(key, default) for key, default in listing.arguments.items()]
    return vars(listing) | {
        "arguments": arguments,
        "is_oracle": plan.is_oracle,
        "is_own": name in strategies(game_class),
    }


def _worth_watching(game_class: type, players: int) -> list[str]:
    """The first seat gets a bot that has a mind to show, unless the game is a puzzle with a bot of its own."""
    own = leading_strategy(game_class)
    first = "phase-space" if offers(game_class) else own if players == 1 and own != "random" else _SEARCHER
    return [first, *[own] * (players - 1)]
