"""Spice Wharf: merchants haggle over cargo, with offers and counter-offers, to fill the town's orders."""

import copy
import json

from playbench import Game, param

CONFIG = json.loads("""
{
  "goods": ["pepper", "tea", "silk", "salt"],
  "defaults": {"wallet": {"goods": {}, "coins": 3}, "meta": {"trades": 0, "lastPartner": null}, "filled": []},
  "orders": [
    {"id": "inn", "needs": {"pepper": 2, "salt": 1}, "reward": {"points": 3}},
    {"id": "court", "needs": {"silk": 2, "tea": 2}, "reward": {"points": 5, "coins": 1}},
    {"id": "fleet", "needs": {"salt": 2, "tea": 1}, "reward": {"points": 2, "coins": 3}},
    {"id": "fair", "needs": {"pepper": 1, "tea": 1, "silk": 1, "salt": 1}, "reward": {"points": 6}, "tags": ["rare"]}
  ]
}
""")
ORDERS_BY_ID = {order["id"]: order for order in CONFIG["orders"]}


def get_in(obj, path, default=None):
    for key in path.split("."):
        if not isinstance(obj, dict) or key not in obj:
            return default
        obj = obj[key]
    return obj


def has_goods(user, **needs):
    return all(get_in(user, f"wallet.goods.{good}", 0) >= qty for good, qty in needs.items())


def patch_wallet(user, *, coins=0, **goods):
    wallet = user["wallet"]
    merged = {**wallet["goods"], **{k: wallet["goods"].get(k, 0) + v for k, v in goods.items()}}
    wallet.update(coins=wallet["coins"] + coins, goods={k: v for k, v in merged.items() if v})


class SpiceWharf(Game):
    seats = range(3, 5)
    weeks = param(8)

    def setup(self):
        self.store = {"users": {p.name: copy.deepcopy(CONFIG["defaults"]) for p in self.players}, "events": []}

    def user(self, player):
        return self.store["users"][player.name]

    def emit(self, type, **payload):
        self.store["events"].append({"type": type, "week": self.round, "payload": payload})
        self.log(type, json.dumps(payload, sort_keys=True), category="api")

    def request_trade(self, sender, receiver, offer, retries=1):
        actions = ["reject"]
        if has_goods(self.user(receiver), **{offer["want"]: 1}):
            actions.append("accept")
            if retries and get_in(self.user(sender), "wallet.coins") > offer.get("coins", 0):
                actions.append("counter")
        action = receiver.choose("reply", actions, about=offer)
        if action == "counter":
            updated = {**offer, "coins": offer.get("coins", 0) + 1}
            if sender.choose("confirm", ["ok", "cancel"], about=updated) == "ok":
                return self.request_trade(sender, receiver, updated, retries=retries - 1)
        return {"ok": True, "data": offer} if action == "accept" else {"ok": False, "error": {"code": action}}

    def commit(self, sender, receiver, give, want, coins=0):
        for player, partner, sign in [(sender, receiver, 1), (receiver, sender, -1)]:
            patch_wallet(self.user(player), coins=-sign * coins, **{give: -sign, want: sign})
            meta = self.user(player)["meta"]
            meta |= {"trades": meta["trades"] + 1, "lastPartner": partner.name}
        self.emit("trade/done", give=give, want=want, coins=coins)
        self.announce(sender, "trades with", receiver)

    def play_round(self):
        for player in self.players:
            patch_wallet(self.user(player), **{CONFIG["goods"][player.seat]: 1})
            patch_wallet(self.user(player), **{self.chance.pick(CONFIG["goods"]): 1})
        for player in self.players:
            user = self.user(player)
            pairs = [(give, want) for give in user["wallet"]["goods"] for want in CONFIG["goods"] if give != want]
            if pairs:
                offer = dict(zip(("give", "want"), player.choose("offer", pairs)))
                for other in self.opponents(player):
                    res = self.request_trade(player, other, offer)
                    if res["ok"]:
                        self.commit(player, other, **res["data"])
                        break
                    self.emit("trade/failed", **res.get("error", {}))
            ready = [id for id, order in ORDERS_BY_ID.items() if has_goods(user, **order["needs"])]
            order = ORDERS_BY_ID.get(player.choose("order", [*ready, "skip"]))
            if order:
                costs = {k: -v for k, v in order["needs"].items()}
                patch_wallet(user, coins=get_in(order, "reward.coins", 0), **costs)
                user["filled"].append({"id": order["id"], "tags": order.get("tags") or []})
                player.score += order["reward"]["points"]
        self.rotate_players()

    def is_over(self):
        return self.round >= self.weeks

    def finish(self):
        for player in self.players:
            player.score += get_in(self.user(player), "wallet.coins") // 2

    def stats(self):
        grouped = {}
        for event in self.store["events"]:
            grouped.setdefault(event["type"].replace("/", "_"), []).append(event)
        return {
            **{key: len(events) for key, events in grouped.items()},
            "rare": {p: len([o for o in self.user(p)["filled"] if "rare" in o["tags"]]) for p in self.players},
        }


@SpiceWharf.strategy
def default(game, me, decision, options, about):
    goods = get_in(game.user(me), "wallet.goods", {})

    def reply(give, want, coins=0):
        if "accept" in options and goods.get(want, 0) + coins > goods.get(give, 0) + 1:
            return "accept"
        return "counter" if "counter" in options else "reject"

    handlers = {
        "offer": lambda **_: max(options, key=lambda o: goods[o[0]] - goods.get(o[1], 0)),
        "reply": reply,
        "confirm": lambda want, **_: "cancel" if goods.get(want) else "ok",
        "order": lambda **_: max(options, key=lambda id: get_in(ORDERS_BY_ID, id + ".reward.points", 0)),
    }
    return handlers[decision](**(about or {}))
