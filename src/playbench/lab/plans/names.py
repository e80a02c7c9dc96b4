"""The name of a plan: `DIR`, `P:DIR:MODIFIER` or `R:RULE:MODIFIER`."""

from dataclasses import dataclass
from typing import Final, Literal

from playbench.core.errors import InputError

Kind = Literal["solo", "coop", "adve"]
"""One player; two who cooperate; or two adversaries."""

_LONGEST: Final = 300


@dataclass(frozen=True)
class PlanName:
    text: str
    """Plans with different texts are balanced and paired apart."""
    folder: str = ""
    rule: str = ""
    modifier: str = ""

    @classmethod
    def parse(cls, text: str) -> "PlanName":
        text = text.strip().rstrip("/")
        if len(text) > _LONGEST or not text.isprintable():
            raise InputError(f"A plan's name has up to {_LONGEST} printable characters.")
        parts = text.split(":")
        if not any(_strays(part) for part in parts):
            match parts:
                case [folder]:
                    return cls(text, folder)
                case ["P", folder, modifier]:
                    return cls(text, folder.rstrip("/"), modifier=modifier)
                case ["R", rule, modifier]:
                    return cls(text, rule=rule, modifier=modifier)
        raise InputError(
            f"{text!r} is not a plan's name. Write DIR, P:DIR:MODIFIER or R:RULE:MODIFIER, "
            "with names that stay inside the data folder."
        )

    @property
    def kind(self) -> Kind:
        last = self.folder.rpartition("/")[2]
        return "coop" if last.startswith("coop.") else "adve" if last.startswith("adve.") else "solo"


def _strays(name: str) -> bool:
    return not name or name.startswith("/") or "\\" in name or bool({".", ".."} & set(name.split("/")))
