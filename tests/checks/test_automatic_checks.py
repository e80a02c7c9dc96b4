"""Commands refuse, without being asked to check, the rules and strategies that would spoil their answers."""

import shutil
import textwrap
from pathlib import Path

import pytest
from commanding import command

import playbench
from playbench import RulesError
from playbench.checks import automatic
from playbench.checks.secrets import check_secrets
from playbench.envs import gymnasium_env
from playbench.loader.job import make_job
from playbench.tables.engines.python_archive import pack_game
from playbench.workers.batch import LoadedJob

BUNDLED = Path(playbench.__file__).with_name("games")
PLAIN_OPTIONS = {"workers": 1, "compile": "never", "quiet": True}

COIN = """
{top}
class Coin(Game):
    {member}

    def is_over(self):
        return self.round == 1

    def play_round(self):
        self.tried = []
        {toss}
        for player in self.players:
            player.score += player.choose("call", [1, 2], secret=True) == {coin}
{strategy}
"""
IN_A_SECRET = {"toss": "self.coin = Secret(self, among=[1, 2])", "coin": "self.coin.value"}
IN_A_VARIABLE = {"toss": "coin = self.chance.roll(2)", "coin": "coin"}


def coin(write, **pieces):
    return write(COIN.format(**{"top": "", "member": "", "strategy": "", **IN_A_SECRET, **pieces}))


def strategy(body, decorator="@Coin.strategy"):
    return f"{decorator}\ndef sly(game, me, options):\n{textwrap.indent(body, '    ')}"


@pytest.mark.parametrize(
    "line", ["run --bots sly,random", "report", "tournament --bots sly,random", "train --from-bot sly --out t.json"]
)
def test_a_strategy_that_peeks_is_refused(write, line):
    name, *options = line.split()
    peeking = strategy("return game.coin.value") + "\n@Coin.question\ndef is_first(game, me): return me.seat == 0"
    done = command(name, coin(write, strategy=peeking), *options, "--json")
    assert (done.returncode, done.stdout) == (1, "")
    assert "'sly' answers 'call' differently" in done.stderr
    assert "oracle=True" in done.stderr


def test_a_declared_oracle_may_peek(write):
    game = coin(write, strategy=strategy("return game.coin.value", "@Coin.strategy(oracle=True)"))
    assert playbench.run(game, 50, bots="sly,random", **PLAIN_OPTIONS).seats[0].mean_score == 1


@pytest.mark.parametrize("slip", ["game.players[1].score += 1", "game.tried.append(1)"])
def test_a_strategy_that_changes_the_game_is_refused(write, slip):
    with pytest.raises(RulesError, match="'sly' changes the game"):
        playbench.run(coin(write, strategy=strategy(f"{slip}\nreturn 1")), 50, bots="sly,random", **PLAIN_OPTIONS)


@pytest.mark.parametrize(
    ("top", "toss"),
    [
        ("import random", "random.randint(1, 2)"),
        ("import random", "random.Random().randint(1, 2)"),
        ("import random; RANDOM = random.Random(5)", "RANDOM.randint(1, 2)"),
        ("import secrets", "secrets.choice([1, 2])"),
        ("import numpy", "int(numpy.random.randint(1, 3))"),
        ("import numpy", "int(numpy.random.default_rng().integers(1, 3))"),
        ("import random; LOADED = random.random()", "LOADED"),
    ],
)
def test_luck_from_outside_the_seed_is_refused(write, top, toss):
    game = coin(write, top=top, toss=f"self.players[0].score = self.coin = {toss}", coin="self.coin")
    with pytest.raises(RulesError, match=r"self\.chance"):
        playbench.run(game, 50, **PLAIN_OPTIONS)


def test_a_generator_that_is_seeded_from_the_games_luck_is_allowed(write):
    toss = "self.coin = random.Random(self.chance.roll(10**6)).randint(1, 2)"
    game = coin(write, top="import random", toss=toss, coin="self.coin")
    assert playbench.run(game, 400, **PLAIN_OPTIONS).seats[0].mean_score == pytest.approx(0.5, abs=0.1)


def test_no_bot_looks_ahead_where_a_secret_is_in_a_variable(write):
    game, refusal = coin(write, **IN_A_VARIABLE), "the variable `coin`"
    assert playbench.run(game, 400, **PLAIN_OPTIONS).seats[0].mean_score == pytest.approx(0.5, abs=0.1)
    with pytest.raises(RulesError, match=refusal):
        playbench.run(game, 50, bots="mcts:20,random", **PLAIN_OPTIONS)
    with pytest.raises(RulesError, match=refusal):
        playbench.start(game).suggest(0, "hard")
    with pytest.raises(RulesError, match=refusal):
        gymnasium_env(game, bots="hard")
    with pytest.raises(RulesError, match=refusal):
        pack_game(game)
    assert refusal in command("watch", game, "--bots", "hard").stderr
    assert refusal in command("play", game, stdin="hint\n1\n").stdout


def test_a_coin_toss_in_a_variable_is_not_reported_as_skill(write):
    report = playbench.report(coin(write, **IN_A_VARIABLE), only="skill", games=200, **PLAIN_OPTIONS)
    assert (report["skill"].status, "the variable `coin`" in report["skill"].verdict) == ("inconclusive", True)


def test_a_plain_attribute_that_sounds_secret_is_served_only_if_declared_public(write):
    toss = "self.secret_word = 'owl'; self.players[0].hand = [3]; self.hand_size = 1; self.coin = 1"
    with pytest.raises(RulesError) as refused:
        pack_game(coin(write, toss=toss, coin="0"))
    for words in "`secret_word`", "`player.hand`", "Deck, Hand or Secret", 'public_attributes = ["hand"]':
        assert words in str(refused.value)
    assert "hand_size" not in str(refused.value)
    edition, _ = pack_game(coin(write, toss=toss, coin="0", member="public_attributes = ['hand', 'secret_word']"))
    assert edition.seats == [2]


def test_the_checks_run_once_for_each_version_and_leave_no_output(write, monkeypatch, capsys):
    def advise(game):
        job = make_job(game)
        automatic.require_fair_advice(job, job.factory(), [job.bot_spec("hard")])
        automatic._passed.clear()  # as in a new process

    checked = []
    monkeypatch.setattr(automatic, "check_secrets", lambda loaded, **options: checked.append(loaded) or [])
    toss = "print('tossed'); open('log', 'a').close(); self.coin = 1"
    for _ in range(2):
        advise(coin(write, toss=toss, coin="1"))
    assert (len(checked), capsys.readouterr().out, Path("log").exists()) == (1, "", False)
    advise(coin(write, toss=toss, coin="2"))
    assert len(checked) == 2


@pytest.mark.parametrize("stuck", ["while True: pass", "os._exit(1)"])
def test_a_game_that_hangs_or_exits_does_not_stop_the_checks_before_serving(write, monkeypatch, stuck):
    monkeypatch.setattr(automatic, "DEFAULT_TIMEOUT", 0.3)
    monkeypatch.setattr("playbench.tables.engines.python_archive._TRIAL_SECONDS", 0.3)
    member = f"def finish(self):\n        {stuck}"
    assert pack_game(coin(write, top="import os", member=member))[0].seats == [2]
    with pytest.raises(RulesError, match="`secret_word`"):
        pack_game(coin(write, top="import os", member=member, toss="self.secret_word = 'owl'", coin="0"))


PLANTED = {
    "a variable that holds who has the queen": (
        "hearts",
        """        for player in order:
            card = player.hand.play(player.choose("play", sorted(self.playable(player))))\n""",
        """        holder = next((player for player in order if QUEEN_OF_SPADES in player.hand), None)
        for player in order:
            card = player.hand.play(player.choose("play", sorted(self.playable(player))))
            player.score += player is holder and card.suit == "spades"\n""",
        "the variable `holder`",
    ),
    "exposing is asked only of the queen's holder": (
        "hearts",
        "        while leader.hand:\n",
        """        for player in self.players:
            if QUEEN_OF_SPADES in player.hand and player.choose("expose", ["expose", "keep"]) == "expose":
                player.hand.reveal(QUEEN_OF_SPADES)
        while leader.hand:\n""",
        "is asked 'expose' depends on a secret",
    ),
    "blocking is asked only of a shield's holder": (
        "deck_builder",
        'if not rival.react("block", shields, ',
        'if not shields or not rival.choose("block", shields, optional=True, ',
        "is asked 'block' depends on a secret",
    ),
}


def planted(write, game, old, new):
    rules = (BUNDLED / f"{game}.py").read_text(encoding="utf-8")
    assert rules.count(old) == 1
    for workbook in BUNDLED.glob(f"{game}.xlsx"):
        shutil.copy(workbook, ".")
    return write(rules.replace(old, new), f"my_{game}.py", imports=False)


@pytest.mark.parametrize("fault", PLANTED)
def test_a_rare_leak_in_a_full_size_game_is_found(write, fault):
    *edit, problem = PLANTED[fault]
    [finding] = check_secrets(LoadedJob(make_job(planted(write, *edit), bots="random")))
    assert problem in finding.problem


def test_a_peek_in_a_full_size_game_is_found(write):
    peek = "    if any(QUEEN_OF_SPADES in rival.hand for rival in game.opponents(me)[:1]):\n        return options[0]\n"
    game = planted(write, "hearts", "    if not game.trick:\n", f"{peek}    if not game.trick:\n")
    with pytest.raises(RulesError, match="'default' answers 'play' differently"):
        playbench.run(game, 10, **PLAIN_OPTIONS)
