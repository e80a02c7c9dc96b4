"""A series in brief, by which a researcher sees that a trial list says what was meant."""

from dataclasses import dataclass
from typing import Self

from playbench.core.text import counted
from playbench.lab.plans.terms import Incentive, Terms


@dataclass(frozen=True)
class Outline:
    rule_id: str
    max_boards: int
    incentive: Incentive | None
    free_feedback: bool
    assistants: list[str | None]
    """For each player, the bot that advises them."""

    @classmethod
    def of(cls, terms: Terms, players: int) -> Self:
        assistants = [bot.name if bot else None for bot in terms.assistants[:players]]
        return cls(terms.rule_id, terms.max_boards, terms.incentive, terms.is_free, assistants)

    def __str__(self) -> str:
        words = [counted(self.max_boards, "board"), self.incentive or "no incentive"]
        words += ["free feedback"] * self.free_feedback
        for role, assistant in enumerate(self.assistants):
            if assistant:
                words.append(f"{assistant} advises" + f" player {role}" * (len(self.assistants) > 1))
        return f"{self.rule_id}: {', '.join(words)}"
