"""The episodes that are played under one row of a trial list."""

from playbench.lab.plans.bots import Mind
from playbench.lab.plans.terms import Terms
from playbench.lab.play.episode import Episode


class Series:
    def __init__(self, number: int, terms: Terms) -> None:
        self.number, self.terms = number, terms
        self.episodes: list[Episode] = []
        self.minds: dict[int, Mind] = {}
        """By role, the bot that advises that player or is that player. They are made when first asked."""

    @property
    def bonus_episodes(self) -> list[Episode]:
        return [episode for episode in self.episodes if episode.deal.is_bonus]

    @property
    def extra_points(self) -> int:
        """For clearing all the bonus episodes."""
        bonus = self.terms.bonus
        is_won = bonus and 0 < bonus.boards == sum(episode.is_bonus_won for episode in self.episodes)
        return bonus.extra_points if bonus and is_won else 0

    def reward(self, role: int) -> int:
        """Without the factor."""
        return sum(episode.reward(role) for episode in self.episodes) + self.extra_points

    def factor(self, role: int) -> int:
        return self.episodes[-1].factor(role) if self.episodes else 1

    def has_another(self, in_bonus: bool) -> bool:
        """Whether an episode can follow those so far."""
        if in_bonus and self.terms.bonus:
            played = self.bonus_episodes
            return len(played) < self.terms.bonus.boards and all(episode.is_bonus_won for episode in played)
        return len(self.episodes) < self.terms.max_boards and max(self.factor(0), self.factor(1)) < 4

    @property
    def may_give_up(self) -> bool:
        return self.terms.give_up_at is not None and len(self.episodes) > self.terms.give_up_at
