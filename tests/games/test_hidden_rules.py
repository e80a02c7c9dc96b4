"""The game hidden-rules: its bots, its report, and that the rule stays hidden."""

import gc
import json
import statistics
from types import FunctionType, ModuleType
from xml.etree import ElementTree

import pytest
from support import ROOT, cli, near, played

import playbench
from playbench import InputError
from playbench.games.hidden_rules import HiddenRules
from playbench.hidden_rules import Episode
from playbench.hidden_rules.language.rules import RuleSet
from playbench.hidden_rules.learning.learner import _since
from playbench.hidden_rules.loading import bundled_rules
from playbench.lab.admin.check import check_rule
from playbench.loader.job import make_job

GAME = "hidden-rules"
SHORT = {"episodes": 1, "pieces": 3}


def secrets_within_reach(*things):
    """Follows every reference from `things`, as far as classes, functions and modules."""
    seen, waiting, found = set(), list(things), []
    while waiting:
        thing = waiting.pop()
        if id(thing) not in seen and not isinstance(thing, type | FunctionType | ModuleType):
            seen.add(id(thing))
            found += [thing] * (isinstance(thing, RuleSet | Episode) or (isinstance(thing, str) and "zigzag" in thing))
            waiting += gc.get_referents(thing)
    return found


@pytest.mark.parametrize("way", ["function", "class", "strategy", "tree", "advice", "oracle"])
def test_only_an_oracle_can_reach_the_rule(way, write):
    finds = []

    def peek(game, me, options):
        finds.append(secrets_within_reach(game, me, options))
        return options[len(finds) % len(options)]

    class Peeker:
        def choose(self, game, me, options):
            return peek(game, me, options)

    class Peeked(HiddenRules):
        pass

    Peeked.strategy(peek)
    Peeked.goal_action(peek)
    bot = {
        "function": peek,
        "class": Peeker,
        "tree": "tree:" + write(json.dumps({"format": 1, "tree": "peek"}), "tree.json"),
        "oracle": playbench.bot(oracle=True)(lambda game, me, options: peek(game, me, options)),
    }.get(way, "peek")
    if way == "advice":
        playbench.start(Peeked, params={"rule": "zigzag"}).suggest(0, bot)
    else:
        played(Peeked, bots=[bot], params={"rule": "zigzag", **SHORT})
    assert {bool(found) for found in finds} == {way == "oracle"}


@pytest.mark.parametrize("feedback", ["fixed", "free"])
def test_rules_that_have_looked_alike_give_the_same_views_and_the_same_advice(feedback, write):
    """Both take the first piece in bucket 0, and then refuse B1, but they agree on nothing else."""
    rules = [write("1 (bucket:0)\n(bucket:2)", "one.txt"), write("1 (bucket:[0, 1])\n(bucket:[0, 3])", "other.txt")]
    matches = [playbench.start(GAME, params={"rule": rule, "feedback": feedback, **SHORT}) for rule in rules]
    for match in matches:
        match.answer(0, "A0")
        match.answer(0, "B1")
    one, other = matches
    assert (one.view(0), one.view()) == (other.view(0), other.view())
    for bot in ("learner", "no-repeats", "random", "greedy", "mcts:30", "easy"):
        assert one.suggest(0, bot) == other.suggest(0, bot)
        assert one.suggest(0, bot).reason
    assert [match.suggest(0, "pseudo:0").choice[1] in buckets for match, buckets in [(one, "2"), (other, "03")]] == [
        1,
        1,
    ]
    with pytest.raises(playbench.PlaybenchError):
        one.suggest(0, "solver")


def test_free_feedback_does_not_show_what_can_move(write):
    def opening(rule, feedback):
        return playbench.start(GAME, params={"rule": write(rule, "rule.txt"), "feedback": feedback}).view(0)

    assert opening("(pos:L1)", "free") == opening("()", "free")
    assert len(opening("(pos:L1)", "fixed")["decision"]["options"]) == 4


def test_search_samples_rules_that_fit_what_it_has_seen():
    match = playbench.start(GAME, params={"rule": "far-corner", "episodes": 2})
    while match.view(0, picture=False)["table"]["episode"] == 1:
        match.answer(0, match.suggest(0, "pseudo:0").choice)
    for _ in range(3):
        match.answer(0, match.suggest(0, "greedy").choice)
    assert match.view(0)["table"]["errors"] == [0, 0]


def test_an_oracle_is_labelled_wherever_it_plays():
    specs = {bot: make_job(GAME, bots=bot).bots[0] for bot in ("pseudo:4:error=0.1", "learner", "mcts:playout=pseudo")}
    assert [spec.is_oracle for spec in specs.values()] == [True, False, False]
    result = playbench.run(GAME, 2, bots="pseudo-classic", params=SHORT, workers=1, quiet=True)
    assert result.to_json()["seats"][0]["oracle"] is True
    assert "pseudo-classic (oracle)" in repr(result)
    assert "pseudo (oracle)" in cli("watch", GAME, "--bots", "pseudo", "--set", "episodes=1").stdout
    [listed] = json.loads(cli("list", GAME, "--json").stdout)["games"]
    assert [bot["name"] for bot in listed["bots"] if bot["oracle"]] == ["pseudo", "pseudo-classic"]


def test_pseudos_errors_follow_its_formula_across_the_episodes():
    games = [played(GAME, index, bots="pseudo:10:0.9", params={"pieces": 4, "episodes": 6}) for index in range(100)]
    outcomes = [[sight.last.code for sight in _since(game.sight, None) if sight.last] for game in games]
    for first in 0, 8, 16:
        measured = statistics.mean(code > 0 for codes in outcomes for code in codes[first : first + 8])
        assert measured == near(statistics.mean(0.9 * 2 ** (-t / 10) for t in range(first, first + 8)), 800)


@pytest.mark.parametrize(("bot", "errors"), [("random", 3 + 3), ("no-repeats", 9 / 3 - 1 + 5 / 2 - 1)])
def test_the_random_players_err_as_often_as_chance_says(bot, errors):
    game = played(GAME, bots=bot, params={"pieces": 2, "episodes": 200, "rule": "far-corner"})
    assert statistics.mean(game.errors) == pytest.approx(errors, rel=0.15)


def test_a_series_goes_on_past_a_stalemate_and_a_board_that_is_given_up(write):
    with pytest.raises(InputError, match=r"No board allows a first move.*p is empty"):
        played(GAME, params={"rule": write("(bucket:p+1)", "never.txt")})
    stuck = played(GAME, params={"rule": write("(code:!p)", "rule.txt")})
    assert (stuck.stats()["stalemates"], stuck.ending()) == (5, "last board not cleared")
    stubborn = played(GAME, bots=lambda game, me: "A1", params={"rule": "zigzag", "patience": 7, "episodes": 2})
    assert stubborn.errors == [7 * 9, 7 * 9]


def test_the_bundled_rules_are_sound(monkeypatch):
    monkeypatch.setattr("playbench.hidden_rules.lint.BOARDS_TRIED", 20)
    checks = [check_rule(name).to_json() for name in bundled_rules()]
    assert [(check["errors"], check["warnings"], check["stalemates"]) for check in checks] == [([], [], 0)] * 12


def test_exactly_the_open_moves_can_be_clicked_whatever_the_pieces(write):
    looks = [{"shape": "<b>", "color": "</svg>"}, {"image": "/composite/v3/rq/x/bs"}, {"shape": "sun", "color": "red"}]
    board = write(json.dumps({"value": [{"id": 0, "x": 2, "y": 2} | look for look in looks]}), "board.json")
    match = playbench.start(
        GAME, params={"rule": write("(shape:sun)\n1 ()", "rule.txt"), "boards": board, "episodes": 1}
    )
    while True:
        shapes = ElementTree.fromstring(match.view(0)["picture"]).iterfind(".//*[@data-option]")
        options = match.decisions[0].options if match.decisions else []
        assert [json.loads(shape.get("data-option")) for shape in shapes] == options
        if not options:
            break
        match.answer(0, options[0])


def test_a_random_rule_is_named_only_at_the_end():
    named = set()
    for seed in range(6):
        match = playbench.start(GAME, seed=seed, params={"rule": "random", **SHORT})
        while not match.is_over:
            assert not [name for name in bundled_rules() if name in json.dumps(match.view(0))]
            match.answer(0, match.suggest(0, "pseudo:0").choice)
        named.add(match.view(0)["history"][-1]["text"].removeprefix("The rule was "))
    assert len(named) > 1
    assert named <= set(bundled_rules())


def test_the_manuals_picture_is_todays():
    match = playbench.start(GAME, seed=4, params={"rule": "color-parade", "pieces": 14})
    for _ in range(9):
        match.answer(0, match.suggest(0, "learner").choice)
    assert (ROOT / "docs" / "images" / "hidden-rules.svg").read_text(encoding="utf-8") == match.view(0)[
        "picture"
    ] + "\n"


def test_the_report_tells_how_hard_the_rule_is():
    params = {"rule": "shape-buckets", "episodes": 3}
    report = playbench.report(
        GAME, games=6, only="learning,feedback,yardsticks,options,pairs", params=params, workers=1, quiet=True
    ).to_json()
    assert [one["topic"] for one in report["findings"]][:3] == ["learning", "feedback", "yardsticks"]
    finding = report["findings"][0]
    learner, random = (list(finding["details"]["curves"][bot].values()) for bot in ("learner", "random"))
    assert "The learner masters it" in finding["verdict"]
    assert "nearest to color-buckets" in json.dumps(report)
    assert learner[-1] < 1 < learner[0] < min(random)
