"""A trial list with its modifier laid over it and its rules read in. Players keep the one that they began with."""

import hashlib
import json
from collections.abc import Iterable
from functools import cached_property
from typing import Final, Self

from playbench.core.errors import InputError
from playbench.hidden_rules.files import DataFolder
from playbench.hidden_rules.parameter_sets import ParameterSet
from playbench.lab.plans.names import PlanName
from playbench.lab.plans.terms import Terms

_FORMAT: Final = 1
_BUNDLES: Final = {"2": "stalemate", "3": "relational", "11": "doubling"}


class TrialList:
    def __init__(self, plan: PlanName, name: str, series: Iterable[Terms]) -> None:
        self.plan, self.name, self.series = plan, name, tuple(series)
        self.kind = plan.kind
        self.partner = None if self.kind == "solo" else self.series[0].partner
        """The bot that is player 1, if one is."""
        self._verify_chains()

    @classmethod
    def from_json(cls, text: str, folder: DataFolder) -> Self:
        """Only the boards that are yet to be dealt come from `folder`."""
        stored = json.loads(text)
        rows = [
            Terms(ParameterSet(row["cells"], folder, f"{stored['name']}, row {number}"), row["rule"])
            for number, row in enumerate(stored["series"], 1)
        ]
        return cls(PlanName.parse(stored["plan"]), stored["name"], rows)

    @cached_property
    def json(self) -> str:
        series = [{"cells": dict(terms.row.cells), "rule": terms.rule_text} for terms in self.series]
        return json.dumps({"format": _FORMAT, "plan": self.plan.text, "name": self.name, "series": series})

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.json.encode()).hexdigest()[:32]

    @property
    def bundle(self) -> str:
        """The folder under `pregame/`."""
        cells = self.series[0].row.cells
        return cells.get("pregame") or _BUNDLES.get(cells.get("init", ""), "default")

    @property
    def is_assisted(self) -> bool:
        return any(any(terms.assistants) for terms in self.series)

    def chain(self, number: int) -> range:
        """The series that look like one with this one."""
        first = last = number
        while first and self.series[first - 1].continues:
            first -= 1
        while self.series[last].continues:
            last += 1
        return range(first, last + 1)

    def shown_number(self, number: int) -> int:
        return sum(not terms.continues for terms in self.series[:number])

    def _verify_chains(self) -> None:
        for terms, following in zip(self.series, [*self.series[1:], None], strict=True):
            if not terms.continues:
                continue
            if following is None:
                raise terms.row.refusal("continue", "false in the last row")
            if terms.incentive:
                raise terms.row.refusal("continue", f"false in a row with the incentive {terms.incentive}")
            if following.has_streaks:
                raise InputError(f"{following.row.place}: {following.incentive} cannot follow a row with continue.")
