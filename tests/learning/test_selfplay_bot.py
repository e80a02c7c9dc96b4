"""The bot `selfplay`: when it learns and from what, its cache, and its place among the other bots."""

import json
import re
import shlex
import sys
import threading
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from types import ModuleType, SimpleNamespace

import pytest
from commanding import command
from support import cli, near, wait_until

import playbench
from playbench import InputError, RulesError
from playbench.bots.registry import spec_for_bot
from playbench.bots.selfplay import request
from playbench.cache import locked
from playbench.envs import gymnasium_env
from playbench.games.pig import Pig
from playbench.learning.selfplay.library import TrainingPlan, read_bot
from playbench.learning.selfplay.versions import rules_version
from playbench.loader.job import make_job
from playbench.playtest.checkpoint import _key
from playbench.tables.engines.python_archive import pack_game
from playbench.workers.tally import Tally
from playbench.workers.tasks import Task

QUICKLY = {"workers": 1, "compile": "never", "quiet": True}


@pytest.fixture
def plans(doors, monkeypatch, tmp_path):
    """The trainings that are asked for, from an empty cache. Each at once gives the bot of doors.bot, relabelled."""
    asked = []

    def train(plan, runner, show):
        asked.append(plan)
        bot = read_bot(tmp_path / "doors.bot")
        bot = replace(bot, details=replace(bot.details, rules=plan.rules, games=len(asked)))
        return SimpleNamespace(bot=bot, progress=SimpleNamespace(share=1), failures=Tally())

    monkeypatch.setenv("PLAYBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(TrainingPlan, "runner", lambda *arguments: nullcontext())
    monkeypatch.setattr(TrainingPlan, "train", train)
    return asked


def bot_of(job):
    [wanted] = job.requests
    return wanted.learned()


def edit(file, old, new):
    Path(file).write_text(Path(file).read_text().replace(old, new))


# When it learns


def test_it_learns_once_for_each_version_of_the_rules_whatever_the_seed_and_skill(plans):
    first = bot_of(make_job("pig", bots="selfplay"))
    assert bot_of(make_job("pig", bots="selfplay:skill=easy,hold", seed=7)).digest == first.digest
    assert [(plan.minutes, plan.job.seed, plan.start) for plan in plans] == [(request.DEFAULT_MINUTES, 1, None)]
    for options in [
        {"players": 3},
        {"params": {"goal": 50}},
        {"bots": "selfplay:minutes=2"},
        {"bots": "selfplay:seed=2"},
    ]:
        bot_of(make_job("pig", **{"bots": "selfplay"} | options))
    assert [plan.start for plan in plans] == [None] * 5


def test_other_rules_in_one_command_are_trained_on_from_its_first(plans):
    job = make_job("pig", bots="selfplay:games=400")
    shorter = job.with_changes({"goal": 50})
    crowded = shorter.with_bots(shorter.bots[:1] * 3)
    assert (bot_of(crowded).details.rules, bot_of(shorter).details.rules) == tuple(
        map(rules_version, [crowded, shorter])
    )
    assert [(plan.games, plan.start) for plan in plans] == [(400, None), (100, bot_of(job)), (100, bot_of(job))]
    assert bot_of(shorter.with_changes({"goal": 100})) is bot_of(job)
    bot_of(make_job("pig", bots="selfplay:games=400", params={"goal": 50}))
    assert (len(plans), plans[-1].start) == (4, None)


def test_a_file_is_played_as_it_is_until_the_rules_change(plans, doors_learned, capsys):
    kept = read_bot(Path("doors.bot"))
    assert (bot_of(make_job("doors.py", bots="selfplay:doors.bot")), plans) == (kept, [])
    edit("doors.py", "random() / 2", "random() / 3")
    for _ in range(2):
        bot_of(make_job("doors.py", bots="selfplay:doors.bot", players=3, params={"prize": "red"}))
        assert "learned with 2 players and prize='green' and other code or data" in capsys.readouterr().err
    assert [(plan.minutes, plan.start) for plan in plans] == [(request.DEFAULT_MINUTES / 4, kept)]
    assert Path("doors.bot").read_bytes() == doors_learned[1]


def test_the_version_follows_the_workbook_and_the_files_that_the_rules_read(write, doors):
    write("Name,Points\nAxe,1", "cards.csv")
    write("3", "rounds.txt")
    edit(doors, "class Doors", "ROUNDS = open('rounds.txt').read()\n\nclass Doors")
    versions = [rules_version(make_job(doors, data="cards.csv"))]
    for file, old, new in [("rounds.txt", "3", "4"), ("cards.csv", "1", "2")]:
        edit(file, old, new)
        versions.append(rules_version(make_job(doors, data="cards.csv")))
    assert len({version.fingerprint for version in versions}) == 3


def test_the_version_of_a_notebooks_game_follows_its_code_and_what_that_uses(doors, monkeypatch):
    monkeypatch.setattr("playbench.learning.selfplay.versions.inputs", lambda jobs, timeout: [])
    source = Path(doors).read_text().replace("self.round == 1", "is_last(self)")
    source += "ROUNDS = 1\ndef is_last(game): return game.round == ROUNDS\n"

    def version(text):
        monkeypatch.setitem(sys.modules, "notebook", notebook := ModuleType("notebook"))
        exec(text, vars(notebook))
        job = make_job(notebook.Doors)
        before = rules_version(job)
        playbench.start(notebook.Doors).suggest(0, "greedy")
        assert rules_version(job) == before
        return before.fingerprint

    assert version(source) == version("\n\nscore = 5\n" + source)
    edits = [("ROUNDS = 1", "ROUNDS = 2"), ("== ROUNDS", ">= ROUNDS"), ('"blue"', '"pink"'), ("", "")]
    assert len({version(source.replace(*one)) for one in edits}) == len(edits)


@pytest.mark.parametrize("new", ["/ 3", "/ ("])
def test_a_bot_is_not_kept_if_the_rules_were_edited_while_it_learned(plans, monkeypatch, new):
    job, train = make_job("doors.py", bots="selfplay"), TrainingPlan.train
    monkeypatch.setattr(TrainingPlan, "train", lambda *given: edit("doors.py", "/ 2", new) or train(*given))
    with pytest.raises(RulesError, match="edited while selfplay was learning"):
        bot_of(job)
    assert not plans[0].path.exists()


def test_a_bot_that_was_stopped_halfway_is_neither_played_nor_kept(plans, monkeypatch):
    train = TrainingPlan.train

    def stop_halfway(*given):
        (training := train(*given)).progress.share = 0.5
        return training

    monkeypatch.setattr(TrainingPlan, "train", stop_halfway)
    done = command("run", "pig", "--bots", "selfplay")
    assert (done.returncode, done.stdout, plans[0].path.exists()) == (130, "", False)


def test_a_comparison_trains_on_with_its_own_options_and_its_failed_games_can_be_replayed(doors, monkeypatch, capsys):
    options, runner = [], TrainingPlan.runner
    monkeypatch.setattr(TrainingPlan, "runner", lambda plan, *rest: options.append(rest[0]) or runner(plan, *rest))
    monkeypatch.setenv("PLAYBENCH_CACHE", "cache")
    found = playbench.compare(doors, 20, b={"brittle": True}, bots="selfplay:games=40", **QUICKLY)
    assert ([(one.workers, one.mode) for one in options], capsys.readouterr().err) == ([(1, "never")] * 2, "")
    [replay] = set(re.findall(r'playbench (replay [^"]*)', json.dumps(found.to_json())))
    assert read_bot(Path(shlex.split(replay)[shlex.split(replay).index("--selfplay") + 1])).details.games == 50
    replayed = command(*shlex.split(replay))
    assert (replayed.returncode, "KeyError: 'hinge'" in replayed.stdout, len(options)) == (1, True, 2)


# The cache


def test_a_damaged_entry_is_learned_again_and_only_the_last_used_are_kept(plans, monkeypatch):
    monkeypatch.setattr("playbench.learning.selfplay.library._MAX_KEPT", 2)
    bot_of(make_job("pig", bots="selfplay"))
    plans[0].path.write_bytes(plans[0].path.read_bytes()[:500])
    for bot in ["selfplay", "selfplay:seed=2", "selfplay", "selfplay:seed=3"]:
        bot_of(make_job("pig", bots=bot))
    assert [(plan.job.seed, plan.path.exists()) for plan in plans] == [(1, True), (1, True), (2, False), (3, True)]


def test_it_plays_although_the_cache_cannot_be_written(plans, monkeypatch, capsys):
    monkeypatch.setenv("PLAYBENCH_CACHE", "doors.py/cache")
    assert bot_of(make_job("pig", bots="selfplay")) is bot_of(make_job("pig", bots="selfplay"))
    assert "not kept in the cache" in capsys.readouterr().err


def test_a_second_command_waits_for_the_first_to_learn(plans, capsys):
    bot_of(make_job("pig", bots="selfplay"))
    entry, job = plans[0].path, make_job("pig", bots="selfplay")
    second = threading.Thread(target=bot_of, args=[job])
    with locked(entry.stem):
        entry.rename("aside")
        second.start()
        wait_until(lambda: "Waiting for another command" in capsys.readouterr().err)
        Path("aside").rename(entry)
    second.join()
    assert (len(plans), bot_of(job).details.games) == (1, 1)


def test_a_checkpoint_holds_the_games_of_one_bot_only(plans):
    def key():
        return _key(Task.of(make_job("pig", bots="selfplay"), range(9)))

    first = key()
    assert key() == first
    plans[0].path.unlink()  # the next that is learned here is another
    assert key() != first


# A bot like any other


def test_it_plays_with_a_skill_and_for_a_strategy_and_a_checkpoint_refuses_another_file(doors, plans):
    options = {"bots": "selfplay:doors.bot:error=0.5,selfplay:doors.bot", "checkpoint": "run.checkpoint", **QUICKLY}
    slipping, _ = playbench.run(doors, 400, **options).seats
    assert (slipping.win_share, plans) == (near(0.25, 400), [])
    Path("doors.bot").write_bytes(bot_of(make_job(doors, bots="selfplay")).to_bytes())
    with pytest.raises(InputError, match="is from other rules, data or bot files"):
        playbench.run(doors, 400, **options)


def test_it_suggests_and_says_how_strongly_and_what_came_next(doors):
    suggestion = playbench.start(doors).suggest(0, "selfplay:doors.bot")
    assert (suggestion.choice, suggestion.confidence) == ("green", None)
    assert re.fullmatch(r".*It gives this .*%, and (red|blue) .*%\.", suggestion.reason)
    assert suggestion.reason in command("watch", doors, "--bots", "selfplay:doors.bot", "--debug").stdout
    played = command(
        "play", doors, "--bots", "selfplay:doors.bot", "--coach", "selfplay:doors.bot", stdin="hint\nred\n"
    )
    assert "Hint from selfplay:doors.bot: green" in played.stdout
    assert "Won by Seat 1" in played.stdout


def test_options_that_are_alike_count_as_one(plans):
    def reason(options):
        edit("doors.py", re.search(r"\[.red.*\]", Path("doors.py").read_text())[0], options)
        return playbench.start("doors.py").suggest(0, "selfplay").reason

    once, twice = (
        int(re.search(r"(\d+)%", reason(doors))[1]) for doors in ('["red", "green"]', '["red", "green", "green"]')
    )
    assert twice == pytest.approx(200 * once / (100 + once), abs=1.5)
    assert reason('["red", "red"]') == "The options are alike."


def test_it_is_a_rival_in_an_environment(doors):
    env = gymnasium_env(doors, bots="selfplay:doors.bot")
    rewards = set()
    for seed in range(5):
        env.reset(seed=seed)
        rewards.add(env.step(next(at for at, name in enumerate(env.action_names) if "red" in name))[1])
    assert rewards == {0}


def test_it_answers_for_a_strategy_and_leaves_a_phase_space_to_that_bot(plans):
    more = """
from playbench import PhaseSpace

class Archway(Doors):
    def play_round(self):
        self.players[0].score += self.players[0].choose_within("aim", {"angle": (0, 1)})["angle"]
        super().play_round()

@PhaseSpace.of(Archway, "aim")
def aim(game, me):
    return PhaseSpace(lambda angle: -abs(angle - 0.3))

@Archway.strategy(decision="aim", otherwise="selfplay")
def default(game, me):
    return {"angle": 1}
"""
    Path("doors.py").write_text(Path("doors.py").read_text() + more)
    match = playbench.start("doors.py")
    assert match.suggest(0, "selfplay").choice["angle"] == pytest.approx(0.3, abs=0.01)
    match.answer(0, match.suggest(0, "default").choice)
    assert [match.suggest(0, bot).choice for bot in ("selfplay", "default")] == ["green", "green"]
    edition, _ = pack_game("doors.py")
    assert {bot["name"] for bot in edition.bots} & {"selfplay", "default", "red"} == {"red"}
    assert (edition.entry["stand_in"]["name"], len(plans)) == ("random", 1)


def test_a_game_of_only_continuous_decisions_is_refused(write):
    write("""
        class Throw(Game):
            def play_round(self):
                self.players[0].choose_within("aim", {"angle": (0, 1)})

            def is_over(self):
                return self.round == 1
        """)
    with pytest.raises(InputError, match=r"nothing to learn.*phase-space bot"):
        playbench.run("game.py", bots="selfplay", **QUICKLY)


def test_a_windows_path_keeps_its_drive(monkeypatch):
    monkeypatch.setattr("os.path.isfile", lambda path: True)
    for words, file in [(r"C:\bots\a.bot", r"C:\bots\a.bot"), ("file=d:/a.bot", "d:/a.bot"), ("a", "a")]:
        spec = spec_for_bot(Pig, f"selfplay:{words}:skill=easy")
        assert (spec.requests[0].settings.file, spec.error) == (file, 0.3)


def test_listing_it_loads_no_numba():
    listed = cli("list", "pig", PYTHONPROFILEIMPORTTIME="1")
    assert "Learns the game by playing against itself" in listed.stdout
    assert not {"numba", "numpy"} & {line.rpartition("|")[2].strip() for line in listed.stderr.splitlines()}
