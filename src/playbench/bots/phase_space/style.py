"""How the bot plays: its budget, and its skill."""

from dataclasses import dataclass
from typing import Final

from playbench.core.errors import InputError, nearest

MOST_SAMPLES: Final = 1_000_000
SKILLS: Final = {"easy": (2.0, 0.01), "medium": (1.0, 0.004), "hard": (0.3, 0.0)}
"""The `noise` and `pass_over` of each."""


@dataclass(frozen=True)
class Style:
    """Its fields are the bot's arguments."""

    samples: int = 1000
    seconds: float = 0.0
    """A budget in time instead."""
    refine: float = 0.5
    """The share of the search that is spent around the best samples so far."""
    skill: str = ""
    noise: float = 0.0
    """How much its hand shakes, in the game's tremors. This adds to the skill's."""
    pass_over: float = 0.0
    """The share of all shots, from the best down, that it will not take. This adds to the skill's."""
    careful: bool = True
    """Whether, with a shaky hand, it prefers a point whose neighbours are good too."""

    def __post_init__(self) -> None:
        if self.skill and self.skill not in SKILLS:
            raise InputError(f"There is no skill {self.skill!r}. {nearest(self.skill, SKILLS)}")
        limits = {
            "samples": (1, MOST_SAMPLES),
            "seconds": (0, 3600),
            "refine": (0, 0.9),
            "noise": (0, 100),
            "pass_over": (0, 0.9),
        }
        for name, (low, high) in limits.items():
            if not low <= (value := getattr(self, name)) <= high:
                raise InputError(f"The {name} of the bot 'phase-space' must be from {low} to {high:,}, not {value}.")

    @property
    def max_samples(self) -> int:
        return MOST_SAMPLES if self.seconds else self.samples

    @property
    def shake(self) -> float:
        return self.noise + SKILLS.get(self.skill, (0, 0))[0]

    @property
    def modesty(self) -> float:
        return self.pass_over + SKILLS.get(self.skill, (0, 0))[1]
