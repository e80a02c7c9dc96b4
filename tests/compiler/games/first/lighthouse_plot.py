"""Lighthouse Plot: vote on who keeps the lamp each night, while hidden wreckers try to put it out."""

from playbench import Deck, Game, Hand, Player, param

WATCH_SIZES = (2, 3, 2, 3, 3)


class Islander(Player):
    role: Hand[str]
    doubt: int = 0


class LighthousePlot(Game[Islander]):
    seats = range(5, 8)
    patience: int = param(3, low=1)
    nights: list[str] = []
    watch: list[int] = []
    refusals: int = 0
    verdict: str = ""

    def setup(self):
        match len(self.players):
            case 5 | 6 as count:
                roles = ["wrecker"] * 2 + ["keeper"] * (count - 2)
            case count:
                roles = ["wrecker"] * 3 + ["keeper"] * (count - 3)
        self.roles = Deck(self, roles)
        for player in self.players:
            player.role = Hand(player)
            self.roles.deal(player.role)

    def play_round(self):
        warden = self.players[0]
        self.watch = []
        while len(self.watch) < WATCH_SIZES[len(self.nights)]:
            self.watch.append(warden.choose("name", [p.seat for p in self.players if p.seat not in self.watch]))

        votes = list(self.choose_together("vote", ["aye", "nay"]).values())
        match {"ayes": votes.count("aye"), "nays": votes.count("nay"), "refusals": self.refusals}:
            case {"ayes": ayes, "nays": nays} if ayes > nays:
                self.announce("The watch is agreed by", ayes, "to", nays)
                self.keep_watch(warden)
            case {"refusals": refusals} if refusals + 1 >= self.patience:
                self.announce("Nobody climbs the tower")
                self.nights.append("dark")
                self.refusals = 0
            case _:
                self.refusals += 1

        match self.nights.count("lit"), self.nights.count("dark"):
            case 3, _:
                self.verdict = "keeper"
            case _, 3:
                self.verdict = "wrecker"
        self.rotate_players()

    def keep_watch(self, warden):
        self.refusals = 0
        crew = [self.find_player(seat) for seat in self.watch]
        deeds = self.choose_together("deed", ["tend", "douse"], players=crew, secret=True)
        # a keeper's hand always tends the lamp, whatever they meant to do
        doused = sum(deed == "douse" and "wrecker" in player.role for player, deed in deeds.items())
        self.announce("Shutters closed:", doused)
        self.nights.append("dark" if doused else "lit")
        for player in crew:
            player.doubt += 2 * doused or -1

        match self.nights:
            case [*_, "dark", "dark"] | ["dark"]:
                questions = [("question", p.seat) for p in crew if p is not warden]
                match warden.choose("inquiry", [("drop",), *questions]):
                    case ("question", int(seat)):
                        (suspect := self.find_player(seat)).role.peek(warden)
                        self.announce(warden, "questions", suspect)
                    case ("drop",):
                        self.log(warden, "lets it go")

    def is_over(self):
        return bool(self.verdict)

    def finish(self):
        for player in self.players:
            player.role.reveal()
            player.score = int(player.role[0] == self.verdict)

    def winners(self):
        return [player for player in self.players if player.score]

    def ending(self):
        match self.verdict, len(self.nights):
            case side, 3:
                return f"{side}s sweep"
            case side, _:
                return f"{side}s win"

    def stats(self):
        doubts = [doubt for p in self.players if "keeper" in p.role and (doubt := p.doubt) > 0]
        return {"keepers won": self.verdict == "keeper", "nights": len(self.nights), "unjust doubt": sum(doubts)}


@LighthousePlot.strategy
def default(game, me, decision, options, chance):
    match decision, me.role[0]:
        case "name", _ if me.seat in options:
            return me.seat
        case "name", _:
            return min(chance.shuffled(options), key=lambda seat: game.find_player(seat).doubt)
        case "vote", "wrecker":
            return "aye" if me.seat in game.watch or chance.happens(0.4) else "nay"
        case "vote", _:
            if (left := game.patience - game.refusals) <= 1:
                return "aye"
            wary = any(game.find_player(seat).doubt > 3 - left for seat in game.watch if seat != me.seat)
            return "nay" if wary else "aye"
        case "deed", role:
            return "douse" if role == "wrecker" and (game.nights or chance.happens(0.5)) else "tend"
        case _:
            return options[-1]
