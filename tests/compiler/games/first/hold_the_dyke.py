"""Hold the Dyke: work together to keep the sea out of the village until the storm blows over."""

from contextlib import contextmanager, suppress

from playbench import Deck, Game, Player, param, tracked

SECTIONS = ["north", "mill", "sluice", "south"]
WAVES = [(section, height) for section in SECTIONS for height in (1, 2, 2, 3)]


class DykeError(Exception):
    """Anything that can go wrong on the dyke."""


class NotAllowed(DykeError):
    pass


class OutOfBags(NotAllowed):
    def __init__(self):
        super().__init__("there are no sandbags left")


class Breach(DykeError):
    def __init__(self, section, depth):
        super().__init__(f"{depth} feet of water over the {section} wall")
        self.section = section
        self.depth = depth


class VillageLost(DykeError):
    pass


class Warden(Player):
    post: int = 0
    bags: int = tracked(2, low=0, high=4)


class HoldTheDyke(Game[Warden]):
    seats = range(2, 5)
    hours: int = param(8)
    flood_limit: int = param(6)
    flood: int = tracked(0, low=0)
    breaches: dict[str, int] = {}
    lost: str = ""

    def setup(self):
        self.walls = dict.fromkeys(SECTIONS, 3)
        self.sea = Deck(self, WAVES)
        for warden in self.players:
            warden.post = warden.seat

    def verify(self, warden, action):
        if action == "build" and not warden.bags:
            raise OutOfBags
        if action == "fill" and warden.bags >= 3:
            raise NotAllowed("cannot carry any more")
        if action == "pump" and not self.flood:
            raise NotAllowed("the streets are dry")
        if action == "left" and warden.post == 0:
            raise NotAllowed("that is the sea")
        if action == "right":
            try:
                SECTIONS[warden.post + 1]
            except IndexError as error:
                raise NotAllowed("that is the marsh") from error

    def legal_actions(self, warden):
        actions = []
        for action in ("build", "fill", "pump", "left", "right", "wait"):
            with suppress(NotAllowed):
                self.verify(warden, action)
                actions.append(action)
        return actions

    @contextmanager
    def on_duty(self, warden):
        try:
            yield warden
        finally:
            self.log(warden, "stands down with", warden.bags, "bags")

    def act(self, warden):
        action = warden.choose("action", self.legal_actions(warden))
        if action == "build":
            warden.bags -= 1
            self.walls[SECTIONS[warden.post]] += 2
        elif action == "fill":
            warden.bags += 2
        elif action == "pump":
            self.flood -= 1
        else:
            with suppress(KeyError):
                warden.post += {"left": -1, "right": 1}[action]

    def wave(self):
        if not len(self.sea):
            self.sea.shuffle()
        section, height = self.sea.draw_and_discard()
        self.walls[section] -= height + (self.round > 4)
        if self.walls[section] < 0:
            depth, self.walls[section] = -self.walls[section], 0
            raise Breach(section, depth)

    def storm(self):
        try:
            self.wave()
        except Breach as breach:
            self.announce(str(breach))
            self.flood += breach.depth
            try:
                self.breaches[breach.section] += 1
            except KeyError:
                self.breaches[breach.section] = 1
            if self.flood >= self.flood_limit:
                raise VillageLost(f"flooded from the {breach.section} wall") from breach
        else:
            self.log("the wall holds")

    def play_round(self):
        try:
            for warden in self.players:
                with self.on_duty(warden):
                    self.act(warden)
                    self.act(warden)
                self.storm()
        except VillageLost as disaster:
            self.lost = disaster.args[0]

    def is_over(self):
        return self.lost != "" or self.round == self.hours

    def is_won(self):
        return not self.lost

    def ending(self):
        return self.lost or "the storm passed"

    def stats(self):
        return {"breaches": sum(self.breaches.values()), "weakest wall": min(self.walls, key=self.walls.get)}


@HoldTheDyke.strategy
def default(game, me, options):
    weakest = min(range(len(SECTIONS)), key=lambda i: game.walls[SECTIONS[i]] + abs(i - me.post))
    wishes = ["pump"] if game.flood >= 3 else []
    if me.bags and weakest != me.post:
        wishes.append("left" if weakest < me.post else "right")
    try:
        return next(wish for wish in wishes + ["build", "fill"] if wish in options)
    except StopIteration:
        return "wait"
