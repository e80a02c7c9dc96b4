"""The learned bots of tables: those that come with a game, and those that the server learns."""

import shutil
from dataclasses import replace

import pytest
from hosting import Person, on_sqlite, prepare_database, serving

from playbench import InputError
from playbench.bots.selfplay.request import SelfPlaySettings
from playbench.learning.selfplay.earlier import find_learned, learn_for_study
from playbench.loader.job import make_job
from playbench.playtest.checkpoint import Checkpoint
from playbench.playtest.runner import Runner, RunOptions
from playbench.server.settings import Settings
from playbench.tables.model import BotChoice, TableRequest
from playbench.tables.service import TableService
from playbench.workers.progress import Reporter

RULES = """
class Doors(Game):
    seats = range(2, 4)
    prize: int = param(7)

    def play_round(self):
        for player in self.players:
            player.score += player.choose("door", range(12)) == self.prize

    def is_over(self):
        return self.round == 2
"""


@on_sqlite
def test_a_level_plays_at_once_and_searches_from_the_bundled_bot_when_its_kernel_is_ready(site):
    with TableService(site.address, site.service.settings) as service, serving(service) as url:
        service.library.offer(["pig"])
        ann = Person(url, "Ann")
        assert "selfplay" in [bot["name"] for bot in ann.get("/games")[0]["bots"]]
        table = site.stored(ann.open("pig", "bot:medium", "me"))
        engine, level = service.library.engine(table.edition), table.seats[0].bot
        assert engine._files_for(table, level) == []
        assert engine.think(table, 0, level) in (0, 1)
        assert service.library.background.kernel_is_ready.wait(300)
        assert [file[-7:] for file in engine._files_for(table, level)] == ["pig.bot"]
        assert engine.think(table, 0, level) in (0, 1)
        assert engine.think(table, 0, BotChoice(name="selfplay", is_slow=True, learned_bot="needed")) == 0
        assert "not learned" in ann.post("/tables", 422, game="pig", seats=["me", "bot:selfplay"], params={"goal": 9})


def test_a_server_learns_an_edition_and_takes_a_bot_beside_the_rules_only_if_it_fits(write, tmp_path):
    address, settings = prepare_database(tmp_path / "db"), Settings(learning_minutes=0.002)
    plan = TableRequest(game="doors", seats=["bot:selfplay", "me"])
    with TableService(address, settings) as service:
        service.library.offer([write(RULES, "doors.py")])
        write(RULES.replace("param(7)", "param(3)"), "doors.py")
        ann = service.accounts.add_guest("Ann")
        with pytest.raises(InputError, match="has not learned"):
            service.lobby.create(ann, plan)
        background, [edition], told = service.library.background, service.library.games(), []
        background.report_on([edition], told.append)
        assert background.statuses(edition) == {2: "learning", 3: "on demand"}
        assert [background.scheduler.run_due() for _ in range(2)] == [1, 0]
        assert background.statuses(edition) == {2: "ready", 3: "on demand"}
        assert told[0].startswith("doors (2 players): a bot is being learned")
        assert told[1].startswith("doors (2 players): the learned bot is ready")
        table = service.lobby.create(ann, plan)
    with TableService(address, replace(settings, learning_minutes=0)) as service:
        assert service.library.engine(table.edition).think(table, 0, table.seats[0].bot) == 7

        [learned] = service.library.background.files(service.library.engine(table.edition).edition, 2)

    shutil.copy(learned, "doors.bot")
    with TableService(prepare_database(tmp_path / "other"), Settings()) as service:
        for rules, fitting in (RULES, 1), (RULES.replace("range(12)", "range(9)"), 0):
            service.library.offer([write(rules, "doors.py")])
            edition = service.library.latest("doors").edition
            assert [len(service.library.background.files(edition, players)) for players in (2, 3)] == [fitting, 0]
            service.library.background.report_on([edition], (told := []).append)
            assert ("use the learned bot doors.bot" if fitting else "doors.bot has not learned") in told[0]


def test_a_server_finds_the_bot_that_a_report_trained_on_after_a_change(write):
    rules, settings = write(RULES, "gates.py"), SelfPlaySettings(minutes=0.001)
    for prize in (1, 2):
        job = make_job(rules, bots="random", params={"prize": prize})
        assert find_learned(job, settings) is None
        with Runner([job], RunOptions(workers=1, mode="never"), Reporter(quiet=True), Checkpoint()) as runner:
            bot, _, changes = learn_for_study(job, settings, runner, may_train_on=True)
        assert find_learned(job, settings).digest == bot.digest
    assert changes == ["prize"]
    assert find_learned(job, SelfPlaySettings(minutes=1)) is None
