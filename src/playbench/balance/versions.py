"""One side of a comparison: the game with other parameters, another workbook or another rules file."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from playbench.balance.lineups import earnest_job
from playbench.core.errors import InputError
from playbench.core.serialize import label
from playbench.loader.job import Job
from playbench.loader.sources import Wanted

Change = str | os.PathLike[str] | type | Mapping[str, Any]
Changes = Change | Sequence[Change] | None


@dataclass(frozen=True)
class Version:
    name: str
    params: dict[str, Any] = field(default_factory=dict)
    data: str | None = None
    rules: Wanted | None = None

    @classmethod
    def read(cls, name: str, changes: Changes) -> "Version":
        """A text is `NAME=VALUE`, a rules file or a workbook."""
        version = cls(name)
        listed: Sequence[Any] = changes if isinstance(changes, list | tuple) else [changes] if changes else []
        for change in listed:
            if isinstance(change, Mapping):
                version.params.update(change)
            elif isinstance(change, type):
                version = version._with("rules", change)
            else:
                version = version._with_text(os.fspath(change))
        return version

    def job(self, game: Wanted, params: Mapping[str, Any] | None, data: Any, **setting: Any) -> Job:
        """Loading a rules file unloads the last, so only the latest job can be played."""
        try:
            job = earnest_job(
                self.rules or game, params={**(params or {}), **self.params}, data=self.data or data, **setting
            )
        except InputError as error:
            blames_us = any(f"--set {name}" in str(error) for name in self.params)
            raise InputError(str(error).replace("--set", self._option, 1) if blames_us else str(error)) from None
        return replace(job, version=self.name)

    def __str__(self) -> str:
        files = [getattr(one, "__name__", str(one)) for one in (self.rules, self.data) if one]
        return ", ".join([*files, *(f"{name}={label(value)}" for name, value in self.params.items())]) or "as it is"

    @property
    def _option(self) -> str:
        return f"--{self.name.lower()}"

    def _with_text(self, text: str) -> "Version":
        name, equals, value = text.partition("=")
        if equals and "://" not in name and not os.path.exists(text):  # noqa: PTH110 (any text)
            if re.search(r",\s*\w+=", value):
                raise InputError(f"Give {self._option} once for each change, not {text!r} in one.")
            return replace(self, params=self.params | {name.strip(): value.strip()})
        if text.endswith(".py") or text.rpartition(":")[0].endswith(".py"):
            return self._with("rules", text)
        if "." not in text and not os.path.exists(text):  # noqa: PTH110
            raise InputError(f"{self._option} takes NAME=VALUE, a workbook or a rules file, not {text!r}.")
        return self._with("data", text)

    def _with(self, what: str, value: Any) -> "Version":
        if getattr(self, what):
            kind = "rules files" if what == "rules" else "workbooks"
            raise InputError(f"{self._option} names two {kind}: {getattr(self, what)} and {value}.")
        return replace(self, **{what: value})
