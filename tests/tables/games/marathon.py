"""A game that is one long round, and that counts how many of its rounds are under way."""

from playbench import Game, Secret, Suggestion, param

WORK = {"running": 0}


class Pace:
    """An option that is known by its identity."""

    def __init__(self, name, metres):
        self.name, self.metres = name, metres


WALK, RUN, TRIP = Pace("walk", 1), Pace("run", 2), Pace("trip", 0)


class Marathon(Game):
    length: int = param(10_000)
    can_trip: bool = param(True)

    def play_round(self):
        WORK["running"] += 1
        try:
            for step in range(self.length):
                player = self.players[step % 2]
                self.lucky = Secret(self.players[0], self.chance.pick(range(1000)), among=range(1000))
                pace = player.choose("pace", [WALK, RUN, TRIP] if self.can_trip else [WALK, RUN])
                player.score += 100
                player.score += 2 // pace.metres * self.chance.pick([1, 2])
        finally:
            WORK["running"] -= 1

    def is_over(self):
        return self.round == 1


@Marathon.strategy
def default(game, me, options):
    return RUN if RUN in options else "trip"


@Marathon.strategy
def meddler(game, me):
    """Change the game, and tell a secret."""
    me.score = -1
    return Suggestion(WALK, reason=str(game.lucky.value))
