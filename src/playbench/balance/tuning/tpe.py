"""Searching several parameters at once, with Optuna's tree-structured Parzen estimator."""

from typing import Any

from playbench.balance.tuning.targets import Race, TunedParameter
from playbench.core.errors import InputError

try:
    import optuna
except ImportError:
    raise InputError(
        "To vary several parameters needs Optuna. Install Playbench with its extra: pip install '.[tune]'"
    ) from None

_AT_ONCE = 4


def explore(race: Race, knobs: list[TunedParameter], trials: int, games: int) -> None:
    """Enter promising candidates in the race, and have each play so many games."""
    usual = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        sampler = optuna.samplers.TPESampler(seed=race.study.job.seed % 2**32, n_startup_trials=trials // 4)
        search = optuna.create_study(sampler=sampler)
        for _ in range(trials // _AT_ONCE):
            asked = [search.ask() for _ in range(_AT_ONCE)]
            candidates = [race.enter({knob.name: _suggested(trial, knob) for knob in knobs}) for trial in asked]
            race.play(candidates, games)
            for trial, candidate in zip(asked, candidates, strict=True):
                search.tell(trial, candidate.miss.value)
    finally:
        optuna.logging.set_verbosity(usual)


def _suggested(trial: optuna.Trial, knob: TunedParameter) -> Any:
    first, last = knob.values[0], knob.values[-1]
    if not knob.grain:
        return knob.values[trial.suggest_categorical(knob.name, range(len(knob.values)))]
    if isinstance(knob.grain, int):
        return trial.suggest_int(knob.name, first, last)
    return knob.rounded(trial.suggest_float(knob.name, first, last))
