from playbench import Game, Secret, param


class Ambush(Game):
    """All pack a bag at once. Then the second player may block with a shield, and may flee."""

    seats = (2, 3)
    card: str = param("shield", among=["shield", "stone"], secret=True)
    gear: list[str] = ["a", "b", "a", "c"]

    def setup(self):
        self.spares = ["a", "b"]
        self.players[1].card = Secret(self.players[1], self.card, among=["shield", "stone"])

    def play_round(self):
        self.choose_several_together("pack", self.gear, at_least=1, at_most=3, prompt="Pack your bag", source=self.gear)
        victim = self.players[1]
        if victim.react("block", ["shield"] if victim.card.value == "shield" else []):
            victim.score += 1
        victim.choose("flee", ["left", "left", "right"])

    def is_over(self):
        return self.round == 1


@Ambush.strategy(decision="pack", otherwise="random")
def default(game, me):
    return ["c", "a"]
