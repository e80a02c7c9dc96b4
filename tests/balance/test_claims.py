"""A finding claims no more than its games show."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import planted
import pytest
from support import wait_until

import playbench
from playbench import Game, param
from playbench.balance.measure import Measure
from playbench.balance.questions.skill import SkillLevel
from playbench.balance.questions.strategies import RoundRobin
from playbench.balance.stats import Estimate

OPTIONS = {"workers": 1, "compile": "never", "quiet": True}


class Capped(Game):
    """The higher roll wins, but half the games that seat 1 would win never end."""

    max_rounds = 3
    stalling: float = param(0.5)
    edge: int = param(0)
    stalls: bool = False

    def setup(self):
        for player in self.players:
            player.score = self.chance.roll(100) + self.edge * (player.seat == 0)
        self.stalls = self.players[1].score > self.players[0].score and self.chance.happens(self.stalling)

    def play_round(self):
        pass

    def is_over(self):
        return self.round >= 1 and not self.stalls


def test_a_seat_is_favoured_only_if_it_is_whoever_would_have_won_the_capped_games():
    finding = playbench.report(Capped, only="seats", games=600, **OPTIONS)["seats"]
    low, high = finding.details["counts"][0]["seats"][0]["win_share"]["interval"]
    assert (finding.status, low < 0.5, high > 0.75) == ("inconclusive", True, True)
    assert finding.verdict.startswith("It cannot be told")
    assert finding.advice.startswith("Mend the games that fail")
    assert (
        playbench.report(Capped, only="seats", games=600, params={"edge": 50}, **OPTIONS)["seats"].status == "problem"
    )


def test_a_version_that_caps_the_games_of_one_seat_changes_no_wins_and_is_not_the_same():
    found = playbench.compare(Capped, 600, a={"stalling": 0}, b={"edge": 10}, **OPTIONS)["differences"]
    assert [name for name, change in found.details["changes"].items() if change["is_sure"]] == ["failed games"]


def test_a_strategy_beats_another_only_if_it_does_however_the_failed_games_went():
    won = np.repeat([1, 0, np.nan], [500, 250, 250])
    assert RoundRobin("ab", {("a", "b"): won, ("b", "a"): 1 - won}, Measure(0.02)).status("ab") == "inconclusive"
    assert RoundRobin("ab", {("a", "b"): won[:800], ("b", "a"): 1 - won[:800]}, Measure(0.02)).dominant("ab") == "a"
    share = Estimate.share_of_all(won)
    assert (share.least, share.most, (-share).least) == pytest.approx((0.5, 0.75, -0.75))


class Aiming(Game):
    """Everyone rolls a die, and takes three points from a rival."""

    seats = 3
    edge: int = param(0)

    def play_round(self):
        for player in self.players:
            player.score += self.chance.roll(10) + self.edge * (player.seat == 2)
            self.players[player.choose("aim", [seat for seat in range(3) if seat != player.seat])].score -= 3

    def is_over(self):
        return self.round == 1


Aiming.strategy(lambda game, me, options: options[0], name="first")
Aiming.strategy(lambda game, me: (me.seat + 1) % 3, name="left")


def test_an_edge_counts_only_if_a_second_bot_finds_it_too():
    def seats(bots, **params):
        return playbench.report(Aiming, only="seats", games=400, bots=bots, params=params, **OPTIONS)["seats"]

    habit, real, alone = seats("first,left,random"), seats("first,left", edge=3), seats("first,random")
    assert (habit.status, habit.bots) == ("inconclusive", ["first", "left"])
    assert habit.verdict.startswith("It depends on who plays")
    assert "breaks ties by seat" in habit.advice
    assert (real.status, "a second bot plays (left), it wins" in real.verdict) == ("problem", True)
    assert "No second bot could confirm that" in alone.verdict


def test_every_parameter_is_tried_and_those_that_cannot_be_are_named():
    many = type("Many", (Game,), {f"idle_{number}": param(0) for number in range(12)})

    class Lopsided(many):
        head_start: int = param(4)
        colour: str = param("red")

        def play_round(self):
            for player in self.players:
                player.score = self.chance.roll(12) + (player.seat == 0) * (self.head_start if self.colour else 6)

        def is_over(self):
            return self.round == 1

    def advice(**params):
        return playbench.report(Lopsided, only="seats", games=400, params=params, **OPTIONS)["seats"].advice

    assert advice().startswith("Lower head_start")
    assert re.match("No parameter that was tried evens it out: .* colour could not be nudged", advice(colour=""))


@pytest.mark.parametrize("step", [8, 5])
def test_a_parameter_that_overshoots_is_named(step):
    """Seat 0 has three points more with no bonus, and five or two fewer with one."""

    class Coarse(Game):
        bonus: int = param(0)

        def play_round(self):
            for player in self.players:
                player.score = self.chance.roll(20) + (step * self.bonus if player.seat else 3)

        def is_over(self):
            return self.round == 1

    advice = playbench.report(Coarse, only="seats", games=1000, **OPTIONS)["seats"].advice
    assert advice.startswith("bonus moves in too large steps: at 1 instead of 0, the edge goes the other way.")


@pytest.mark.parametrize("limit", [4, 100])
def test_games_that_run_into_a_limit_of_rounds_are_counted(limit):
    class Sudden(Game):
        def play_round(self):
            self.die = self.chance.roll(6)

        def is_over(self):
            return self.round == limit or (self.round > 0 and self.die == 6)

    verdict = playbench.report(Sudden, only="length", games=1000, players=2, **OPTIONS)["length"].verdict
    shares = [float(share) for share in re.findall(r"([\d.]+)% of the games last the full", verdict)]
    assert shares == [pytest.approx(100 * (5 / 6) ** 3, abs=5)] * (limit == 4)


def test_the_longest_and_shortest_games_are_those_of_all_that_were_played(monkeypatch):
    monkeypatch.setattr("playbench.balance.baseline._ENOUGH_TO_WATCH", 20)
    found = playbench.report("pig", only="length", games=500, players=2, bots="hold", **OPTIONS)["length"]
    lengths = playbench.run("pig", 500, players=2, bots="hold", **OPTIONS).to_json()["stats"]["decisions"]
    shortest, *_, longest = (round(value) for value in lengths["percentiles"].values())
    assert list(found.details["replays"])[:2] == [
        f"The longest, of {longest} decisions",
        f"The shortest, of {shortest}",
    ]


def test_a_gain_is_the_difference_of_the_two_shares_beside_it():
    def level(label, wins):
        sample = SimpleNamespace(games=len(wins), wins=np.array(wins, float), seats_of=lambda entrant: slice(None))
        return SkillLevel(playbench.loader.job.make_job(planted.Even).bot_spec(label), sample)

    search, random = level("mcts:10", [1, 1, 1, 0, 1]), level("random", [0, 1, 0, 0, np.nan, 1, 1, 1])
    words = search.contrast_with(random, search.gain_over(random))
    assert words.startswith("mcts:10 wins 75.0% and random 25.0% of the same 4 deals: that is +50.0 points")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGTERM to catch")
def test_sigterm_writes_the_findings_so_far_and_blames_no_game(write):
    rules = """
        import pathlib, time

        class Slow(Game):
            is_slow: bool = param(False)

            def play_round(self):
                if self.is_slow:
                    pathlib.Path("asked").touch()
                    time.sleep(5)
                self.players[0].score = self.chance.roll(6)

            def is_over(self):
                return self.round == 1

        @Slow.report_section
        def waiting(run):
            run(50, params={"is_slow": True})
    """
    words = ["report", write(rules), "--bots", "random", "--only", "length,waiting", "--games", 50, "--out", "r.json"]
    arguments = [sys.executable, "-m", "playbench", *map(str, words), "--workers", "1", "--compile", "never"]
    with subprocess.Popen(arguments, stdout=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            wait_until(lambda: Path("asked").exists() or process.poll() is not None)
            process.terminate()
            os.killpg(process.pid, signal.SIGTERM)  # as `timeout` does
            assert process.wait(30) == 143
        finally:
            process.kill()
    [written] = Path().glob("r*.json")
    report = json.loads(written.read_text())
    assert (report["complete"], report["failed"], report["findings"][0]["topic"]) == (False, 0, "length")
