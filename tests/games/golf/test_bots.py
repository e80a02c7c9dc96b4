"""`aim` and `phase-space` at golf. `benchmarks/golf_strength.py` plays the long matches."""

import math
from statistics import mean

import pytest
from support import played

import playbench
from playbench import Chance
from playbench.bots.phase_space.bot import last_search
from playbench.core.chance import game_key
from playbench.core.referee import RecordingReferee
from playbench.loader.job import make_job

GATE = """
    ##########
    #...|....#
    #T..|..O.#
    #...|....#
    ##########
"""


class PredictionRecorder(RecordingReferee):
    """Notes where the bot expected each ball to end, and where it did."""

    def __init__(self, job):
        super().__init__(job.source.game_class, job.lineup(0))
        self.expected, self.real = [], []

    def answer(self, questions):
        [shot] = picks = super().answer(questions)
        [ball] = last_search(self.bots[0]).space.score.balls([shot["angle"]], [shot["power"]])
        self.expected.append((ball["x"], ball["y"]))
        return picks

    def play_round(self, game):
        if goes_on := super().play_round(game):
            last = game.last_path(0)[-1]
            self.real.append((last["x"], last["y"]))
        return goes_on


def record_predictions(bot, params, games=1):
    job = make_job("golf", bots=bot, params=params)
    recorder, factory = PredictionRecorder(job), job.factory()
    for index in range(games):
        recorder.play(factory.new_game(Chance(game_key(1, index)), recorder))
    return recorder


def first_shot(bot, params):
    match = playbench.start("golf", params=params)
    match.answer(0, match.suggest(0, bot).choice)
    return match.view(0, picture=False)["players"][0]


def shots(bot, games=1, **params):
    return mean(played("golf", index, bots=bot, params=params).stats()["shots"][0] for index in range(games))


def test_where_nothing_moves_the_ball_rests_exactly_as_predicted():
    recorder = record_predictions("phase-space:200", {"holes": "1-5,8-14,17"})
    assert len(recorder.real) > 25
    assert recorder.real == recorder.expected


def test_a_moving_wall_fools_it_unless_it_simulates_that_too(course):
    params = course(GATE)
    blind, watchful = (
        record_predictions("phase-space:200", params, 20),
        record_predictions("phase-space:200:moving=true", params, 20),
    )
    assert sum(math.dist(*ends) > 1 for ends in zip(blind.real, blind.expected, strict=True)) >= 3
    assert watchful.real == watchful.expected
    assert len(watchful.real) < len(blind.real)


def test_it_lays_up_short_of_a_danger_zone(course):
    """Full power ends at 25.5, in the zone from 24 on, and just short of the monster."""
    params = course(f"{'#' * 40}\n#T{'.' * 24}M{'.' * 11}O#\n{'#' * 40}")
    wary, reckless = first_shot("phase-space", params), first_shot("phase-space:danger=0", params)
    assert (wary["penalties"], reckless["penalties"]) == (0, 1)
    assert 23.5 < wary["lie"]["x"] < 24 < reckless["lie"]["x"]


@pytest.mark.parametrize(("sign", "weight", "count"), [("$", "chest", "chests"), ("M", "kill", "kills")])
def test_its_weights_decide_whether_a_prize_is_worth_a_detour(course, sign, weight, count):
    params = course("\n".join(["T" + "." * 38 + "O", *["." * 40] * 5, "." * 6 + sign + "." * 33]))
    assert [first_shot(f"phase-space:{weight}={worth}", params)[count] for worth in (0, 50)] == [0, 1]


def test_aim_hits_harder_for_sand_and_uphill_and_holes_out(course):
    powers = []
    for way in [".>>.....", "........", ".<<.....", ".%%....."]:
        match = playbench.start("golf", params=course(f"T{way}O..."))
        powers.append((shot := match.suggest(0, "aim").choice)["power"])
        match.answer(0, shot)
        assert match.is_over
    assert powers == sorted(set(powers))


def test_aim_plays_round_a_corner_and_over_a_pit(course):
    assert shots("aim", **course("########\n#T.....#\n####...#\n#O.....#\n########")) in (2, 3)
    assert shots("aim", **course("T.E~~..........O..")) == 1


def test_phase_space_saves_25_shots_on_the_default_course():
    assert shots("phase-space", 2) <= shots("aim", 4) - 25


def test_the_skills_are_in_order():
    easy, medium, hard = (shots(skill, holes="1-12") for skill in ("easy", "medium", "hard"))
    assert easy > medium > hard


def test_a_hint_says_what_the_ball_will_do(course):
    hint = playbench.start("golf", params=course("T.$..O..")).suggest(0, "hard")
    assert hint.reason.startswith("The ball opens 1 chest and holes out. The aim scores 105")
    assert hint.confidence > 0.9


def test_a_shot_over_a_drawbridge_is_only_as_sure_as_the_bridge_is_down(course):
    match = playbench.start("golf", params=course("T..+..O"))
    assert match.suggest(0, "phase-space").confidence == pytest.approx(0.6, abs=0.11)  # less the time to cross it
    assert match.suggest(0, "phase-space:moving=true").confidence == 0.99


def test_two_workers_give_the_games_that_one_process_does():
    bots, params = "aim,phase-space:50:noise=1", {"course": "random", "holes": "1-2"}
    result = playbench.run("golf", 8, bots=bots, params=params, workers=2, quiet=True)
    scores = [
        [player.score for player in played("golf", index, bots=bots, params=params).players] for index in range(8)
    ]
    assert [seat.mean_score for seat in result.seats] == list(map(mean, zip(*scores, strict=True)))
    assert (result.failed, result.notices) == (0, [])
