"""The bot `phase-space`, on small spaces whose best points are known."""

import json
import math
import time

import numpy as np
import pytest
from scipy import stats
from support import played

import playbench
from playbench import Game, InputError, PhaseSpace, RulesError
from playbench.bots.phase_space.bot import last_search
from playbench.bots.phase_space.plot import sketch
from playbench.loader.job import make_job


def game_of(space, ranges=None):
    class Darts(Game):
        seats = 1

        def play_round(self):
            self.point = self.players[0].choose_within("throw", ranges or {"x": (0, 1), "y": (0, 1)})

        def is_over(self):
            return self.round == 1

    PhaseSpace.of(Darts, "throw")(lambda game, me: space)
    return Darts


def search_of(space, bot="phase-space", ranges=None, index=0):
    game = played(game_of(space, ranges), index, bots=bot)
    result = last_search(game._referee.bots[0])
    assert result is None or result.played == game.point
    return result


def bullseye(x, y):
    return -np.hypot(x - 0.3, y - 0.8)


def needle_and_plateau(x, y):
    return np.select([abs(x - 0.2) < 0.003, abs(x - 0.7) < 0.1], [10, 8], 0)


@pytest.mark.parametrize("samples", [1, 2, 7, 100, 20_000])
def test_it_spends_its_budget_in_a_few_batches_and_takes_the_best(samples):
    batches = []
    result = search_of(PhaseSpace(lambda x, y: batches.append(len(x)) or bullseye(x, y)), f"phase-space:{samples}")
    assert sum(batches) == samples
    assert len(batches) <= 5
    assert bullseye(**result.played) == result.scores.max()


@pytest.mark.parametrize("samples", [1, 2, 7, 100])
def test_a_shaky_hand_keeps_to_the_budget_too(samples):
    assert 1 <= len(search_of(PhaseSpace(bullseye), f"medium:{samples}").scores) <= samples


def test_in_a_budget_of_time_it_returns_its_best_so_far(monkeypatch):
    """On this clock, a sample takes a millisecond."""
    now = [0.0]
    monkeypatch.setattr(time, "perf_counter", lambda: now[0])

    def slow(x, y):
        now[0] += len(x) / 1000
        return bullseye(x, y)

    for seconds, low, high in [(0.000001, 1, 8), (3, 2900, 3000)]:
        result = search_of(PhaseSpace(slow), f"phase-space:seconds={seconds}")
        assert low <= len(result.scores) <= high
        assert result.score == result.scores.max()


def test_a_trial_for_the_compiler_does_not_depend_on_the_clock():
    job = make_job(game_of(PhaseSpace(bullseye)), bots="phase-space:50:seconds=3600")
    [(_, values, _)] = job.bots[0].for_trial()[0].bindings.values()
    assert 50 in values
    assert 3600 not in values


def test_refining_comes_far_nearer_on_the_same_budget():
    def miss(refine):
        bot = f"phase-space:200:refine={refine}"
        return -np.mean([search_of(PhaseSpace(bullseye), bot, index=index).score for index in range(10)])

    assert miss(0.5) < miss(0) / 2


def test_samples_follow_the_games_distributions():
    shapes = {"x": PhaseSpace.normal(0.5, 0.1), "y": PhaseSpace.triangular(0, 0.8, 1)}
    x, y = search_of(PhaseSpace(bullseye, shapes), "phase-space:refine=0").points.T
    assert stats.kstest(x, stats.norm(0.5, 0.1).cdf).statistic < 0.01
    assert stats.kstest(y, stats.triang(0.8).cdf).statistic < 0.01


def test_a_range_that_wraps_is_searched_across_its_ends():
    space = PhaseSpace(lambda turn: np.cos(np.radians(turn - 350)), {"turn": PhaseSpace.normal(5, 10)}, wraps=["turn"])
    assert search_of(space, ranges={"turn": (0, 360)}).played["turn"] == pytest.approx(350, abs=0.05)


def test_it_searches_any_number_of_ranges_even_one_of_no_width():
    space = PhaseSpace(lambda a, b, c, d: -abs(a - 1) - abs(b + 2) - abs(c - 3))
    point = search_of(space, "phase-space:4000", dict.fromkeys("abc", (-5, 5)) | {"d": (7, 7)}).played
    assert list(point.values()) == pytest.approx([1, -2, 3, 7], abs=0.1)


def test_a_shaky_hand_prefers_the_plateau_to_the_needle():
    def aimed(bot):
        return search_of(PhaseSpace(needle_and_plateau), bot).aimed["x"]

    assert aimed("phase-space") == pytest.approx(0.2, abs=0.003)
    assert aimed("phase-space:noise=2:careful=false") == pytest.approx(0.2, abs=0.003)
    assert aimed("phase-space:noise=2") == pytest.approx(0.7, abs=0.07)


def test_noise_is_in_the_games_tremors():
    space = PhaseSpace(bullseye, tremor={"x": 0.001})
    results = [search_of(space, "phase-space:20:noise=2:careful=no", index=index) for index in range(150)]
    errors = [[one.played[axis] - one.aimed[axis] for axis in "xy"] for one in results]
    assert np.std(errors, axis=0) == pytest.approx([0.002, 0.02], rel=0.2)


def test_it_passes_over_the_very_best():
    result = search_of(PhaseSpace(lambda x, y: x), "phase-space:pass_over=0.1")
    assert result.played["x"] == pytest.approx(0.9, abs=0.01)
    assert result.confidence() == pytest.approx(0.9, abs=0.01)
    assert "passing over" in result.reason()


def test_its_confidence_allows_for_where_the_hand_went_and_for_what_is_not_simulated():
    shaky = search_of(PhaseSpace(lambda x, y: -abs(x - 0.5)), "phase-space:noise=20:careful=no")
    assert shaky.confidence() == pytest.approx(1 - 2 * abs(shaky.played["x"] - 0.5), abs=0.02)
    assert search_of(PhaseSpace(bullseye, reliability=lambda x, y: 0.5), "phase-space").confidence() == 0.99 / 2
    with pytest.raises(playbench.RulesError, match="reliability must give a number from 0 to 1, not 50"):
        search_of(PhaseSpace(bullseye, reliability=lambda x, y: 50), "phase-space")


def test_what_it_saw_is_left_as_plain_data_unless_it_guessed():
    seen = json.loads(json.dumps(search_of(PhaseSpace(bullseye), "phase-space:30").to_json(), allow_nan=False))
    assert seen["scores"] == bullseye(*map(np.array, seen["samples"].values())).tolist()
    assert (seen["format"], len(seen["scores"]), seen["score"]) == (1, 30, max(seen["scores"]))
    assert search_of(PhaseSpace(bullseye), "phase-space:error=1") is None


def test_a_notebooks_space_reaches_the_workers():
    game = game_of(PhaseSpace(lambda x, y: -abs(x - 0.3)))
    game.stats = lambda self: self.point
    assert playbench.run(game, 2, bots="phase-space", workers=1).stats["x"].mean == pytest.approx(0.3, abs=0.001)


def test_the_games_other_decisions_go_to_its_default_strategy():
    class Toss(game_of(PhaseSpace(bullseye))):
        def setup(self):
            self.hand = self.players[0].choose("hand", range(100))

    Toss.strategy(name="default")(lambda game, me: 42)
    game = played(Toss, bots="phase-space")
    assert (game.hand, game.point["x"]) == (42, pytest.approx(0.3, abs=0.01))


@pytest.mark.parametrize(
    ("space", "message"),
    [
        (PhaseSpace(lambda x, y: 1.0), "a number for each of the 500 points"),
        (PhaseSpace(lambda x, y: np.where(x > 0.5, math.nan, x)), "must be finite, but .* got nan"),
        (PhaseSpace(bullseye, {"z": PhaseSpace.normal(0, 1)}), "names 'z', but the decision has no such range"),
        (PhaseSpace(bullseye, {"x": (0, 1)}), "distribution of 'x' must be a function"),
        (PhaseSpace(bullseye, tremor={"x": math.nan}), "tremor of 'x' must be"),
        (bullseye, "must return a PhaseSpace"),
    ],
)
def test_a_mistake_in_the_games_function_is_explained(space, message):
    with pytest.raises(RulesError, match=message):
        search_of(space)


@pytest.mark.parametrize(
    ("game", "bot", "message"),
    [
        ("pig", "phase-space", r"@PhaseSpace.of\(Pig"),
        ("golf", "phase-space:0", "samples .* must be from 1 to 1,000,000"),
        ("golf", "phase-space:seconds=-1", "seconds .* must be from 0"),
        ("golf", "phase-space:skill=expert", "no skill 'expert'"),
        ("golf", "phase-space:dangr=1", "Did you mean 'danger'"),
    ],
)
def test_a_bad_argument_is_refused_before_any_game(game, bot, message):
    with pytest.raises(InputError, match=message):
        playbench.run(game, bots=bot)


def test_a_program_without_a_game_gets_a_shot_from_physics_that_take_one_at_a_time():
    kinds = set()
    space = PhaseSpace(lambda x, y: kinds.add(type(x)) or -math.dist((x, y), (0.3, 0.8)), batches=False)
    ranges = {"x": (0, 1), "y": (0, 1)}
    assert space.suggest(ranges, seed=1).choice == pytest.approx({"x": 0.3, "y": 0.8}, abs=0.01)
    assert kinds == {float}
    easy = [space.suggest(ranges, skill="easy", samples=50, seed=seed).choice for seed in (7, 7, None, None)]
    assert easy[0] == easy[1] != easy[2] != easy[3]


@pytest.mark.parametrize(("seconds_each", "low", "high"), [(1e-6, 20_000, 30_000), (1e-3, 100, 400)])
def test_the_simulators_plot_is_as_fine_as_the_physics_are_quick(monkeypatch, seconds_each, low, high):
    batches = []
    result = search_of(PhaseSpace(lambda x, y: batches.append(len(x)) or bullseye(x, y)), "phase-space:10")
    monkeypatch.setattr(time, "process_time", lambda: sum(batches) * seconds_each)
    assert "<svg" in sketch(result)["plot"]
    assert low < sum(batches) < high


def test_a_report_prefers_the_phase_space_to_random_play():
    report = playbench.report(game_of(PhaseSpace(bullseye)), only="length", games=4, workers=1, quiet=True)
    assert (report.bots, report.failed, report.notices) == (["phase-space:samples=100"], 0, [])
