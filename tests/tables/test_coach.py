"""What a coach says, the review after a game, and the export of people's mistakes."""

import csv
import re
from types import SimpleNamespace

import pytest
from hosting import GAMES, command

from playbench.loader.job import make_job
from playbench.tables.engines import python_coach
from playbench.tables.engines.python_bots import WantedBot
from playbench.tables.engines.python_worker import _EditionHandler


def after(game, *choices, seed=1):
    """Return an edition's handler, in this process, and the arguments that name the position after some choices."""
    job, handler = make_job(game), _EditionHandler()
    handler._game_class, handler._book = job.source.game_class, job.book
    step, _ = handler.begin("t", job.players, {}, seed)
    for number, choice in enumerate(choices):
        step, _ = handler.move("t", number, step["mark"], step["waiting"][0], choice)
    return handler, {"table": "t", "step": len(choices), "mark": step["mark"], "seat": step["waiting"][0], "files": []}


@pytest.mark.parametrize(
    ("moves", "square", "reason"),
    [
        ("a1 b1 a2 b2", "a3", r"It wins the game\.$"),
        ("a1 b2 a2", "a3", r"It stops a win: after “..”, Seat 0 would win with “a3”\."),
        ("a1 b2 c3 a3", "c1", r"It stops a win: after “..”, Seat 1 would win with “c1”\."),
        ("a1 b2 c3", "a2|b1|b3|c2", r"It threatens to win with “(c2|b3|b1|a2)”\."),
    ],
)
def test_a_coach_names_wins_and_threats(moves, square, reason):
    handler, here = after("tic-tac-toe", *moves.split())
    advice = handler.advise(**here, bot="mcts:500")
    assert re.fullmatch(square, advice["label"])
    assert re.match(reason, advice["reason"]), advice
    assert advice["options"][0]["label"] == advice["label"]


@pytest.mark.parametrize("bot", ["default", "threshold:-99", "greedy"])
def test_a_coach_says_what_its_choice_does_and_never_quotes_a_docstring(bot):
    handler, here = after("no-thanks", "refuse", "refuse")
    card, advice = handler._tables["t"][1].game.card, handler.advise(**here, bot=bot)
    refusing = "raise{0} “chips on card” from 2 to 3 and lower{0} your chips from 11 to 10"
    taking = f"add{{0}} {card} to your cards and raise{{0}} your chips from 11 to 13"
    does, would, other = (taking, refusing, "refuse") if advice["label"] == "take" else (refusing, taking, "take")
    assert advice["reason"] == f"It {does.format('s')}. “{other.title()}” would {would.format('')}."
    assert (advice["confidence"], advice["options"]) == (None, [])


def test_a_coach_calls_a_deck_by_its_name(write):
    rules = """
        class Drawing(Game):
            seats = 1

            def setup(self):
                self.players[0].pile = Deck(self, [1, 2, 3])

            def is_over(self):
                return self.round == 2

            def play_round(self):
                if self.players[0].choose("turn", ["draw", "wait"]) == "draw":
                    self.players[0].pile.draw()
        """
    handler, here = after(write(rules))
    assert "your pile from 3 to 2" in handler.advise(**here, bot="greedy")["reason"]


DUEL = """
class Duel(Game):
    seats = 2

    def setup(self):
        self.deck = Deck(self, range(30))
        for player in self.players:
            player.mana, player.life, player.shield, player.hand = 0, 20, 0, Hand(player)

    def is_over(self):
        return self.round == 2

    def play_round(self):
        for player in self.players:
            player.mana += 3
            self.deck.deal(player.hand)
            while player.mana and (spell := player.choose("cast", ["bolt", "wall", "pass"])) != "pass":
                player.mana -= 3 if spell == "bolt" else 1
                player.shield += spell == "wall"
                self.player_after(player).life -= 7 * (spell == "bolt")
"""


@pytest.mark.parametrize(
    ("ranking", "chances", "reason"),
    [
        (
            [0, 1],
            [0.7, 0.5],
            "It lowers Seat 1's life from 20 to 13 and lowers your mana from 3 to 0. "
            "“Wall” would raise your shield from 0 to 1 and lower your mana from 3 to 2.",
        ),
        (
            [2, 1],
            [0.49, 0.51],
            "“Pass” and “Wall” are too close to tell apart: the gap may be luck. "
            "“Wall” would raise your shield from 0 to 1 and lower your mana from 3 to 2.",
        ),
        ([2, 0], [0.4, 0.6], "The figure for “Bolt” is too rough to go by. “Bolt” would lower Seat 1's life from 20"),
    ],
)
def test_a_coach_puts_effects_before_costs_and_says_why_it_passes_over_a_higher_figure(
    write, monkeypatch, ranking, chances, reason
):
    """The rival's own income and draw, which follow when the turn ends, are no effect of the move."""
    handler, _ = after(write(DUEL))
    match = handler._tables["t"][0]
    tried = [
        {"pick": pick, "visits": 50, "proven": None, "result": chance, "loss": chances[0] - chance, "errors_behind": 3}
        for pick, chance in zip(ranking, chances, strict=True)
    ]
    monkeypatch.setattr(python_coach, "searched_options", lambda bot: tried)
    said = SimpleNamespace(choice=match.decision_of(0).options[ranking[0]], confidence=None, reason="")
    bot = match.maker.make(WantedBot("mcts"))
    assert python_coach.advice_for(match, 0, bot, ranking[0], said, match.maker.policy([]))["reason"].startswith(reason)


def test_a_review_finds_a_missed_win():
    handler, here = after("tic-tac-toe", "a1", "b1", "a2", "b2")
    pick = handler._tables["t"][1].decision_of(0).labels.index("c3")
    judged = handler.judge(**here, pick=pick, bot="mcts:400")["judgement"]
    assert (judged["values"], judged["better"], judged["cost"]) == ([1, 0], "a3", 1)


def test_a_review_judges_by_what_its_player_saw_and_the_export_sums_up_the_mistakes(site, tmp_path):
    site.service.library.offer([str(GAMES / "coin.py")])
    ann, bob, cy = site.guests(3)

    def play(call):
        table = ann.open("coin", "me", "open", joined_by=[bob])
        coin = bob.get(table)
        ann.move(table, call or ("tails" if "heads" in str(coin["position"]["players"][1]["coin"]) else "heads"))
        ann.post(f"{table}/review", 409)
        bob.move(table, "smile")
        return table

    unlucky, foolish = play(None), play("edge")
    hers, his = (person.post(f"{unlucky}/review") for person in (ann, bob))
    assert [point["values"] for point in hers["points"]] == [pytest.approx([0.5, 0.5], abs=0.15), [0, 1]]
    assert [point["values"] for point in his["points"]] == [[0, 1], [0, 1]]
    assert hers["mistakes"] == his["mistakes"] == []
    assert ann.post(f"{unlucky}/review") == hers
    cy.post(f"{unlucky}/review", 403)

    assert (
        command("admin", "export", "coin", "--db", site.address, "--out", tmp_path / "a.csv", "--mistakes").exit_code
        == 0
    )
    worst, other = csv.DictReader((tmp_path / "a-mistakes.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [worst[key] for key in ("decision", "judged", "mistakes", "played")] == ["call", "2", "1", "edge"]
    assert float(worst["cost"]) == pytest.approx(0.5, abs=0.15)
    assert (other["decision"], other["mistakes"]) == ("gesture", "0")
    [mistake] = ann.post(f"{foolish}/review")["mistakes"]
    assert (mistake["better"], mistake["step"], mistake["seen_at"]) == (worst["better"], 1, 0)
