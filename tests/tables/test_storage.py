"""Editions, migrations and exports: what is stored outlasts the files and the version that it came from."""

import ast
import csv
import runpy
import shutil
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from pathlib import Path

import participants
import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from hosting import GAMES, command, free_port, id_of, prepare_database
from released import SAMPLES, as_released

import playbench
from playbench import InputError
from playbench.core import chance
from playbench.hidden_rules.java_random import derive_seed
from playbench.lab.admin.privacy import forget
from playbench.lab.admin.study import ending_for
from playbench.lab.store.runs import open_store
from playbench.lab.store.schema import metadata
from playbench.loader.find_game import bundled_games
from playbench.loader.job import make_job
from playbench.server.accounts import User
from playbench.server.database import FORMAT, Database
from playbench.server.errors import EngineError
from playbench.server.settings import Settings
from playbench.sheets.writing import write_xlsx
from playbench.tables.engines.base import Edition, edition_folder, pack_edition
from playbench.tables.engines.python_archive import gather_files
from playbench.tables.export import export_games
from playbench.tables.model import TableRequest
from playbench.tables.service import TableService

RULES = """
from pathlib import Path

import bonus

class Digits(Game):
    seats = 1
    workbook = "data/numbers.xlsx"
    worth: int = param()

    def prepare(self, book):
        self.extra = int((Path(__file__).parent / "data" / "extra.txt").read_text())

    def play_round(self):
        self.players[0].choose("go", ["on"])
        self.players[0].score += {0} + bonus.BONUS + self.worth + self.extra

    def is_over(self):
        return self.round == 2
"""


def score_after_move(service, user, table):
    return service.play.move(user, table.id, service.store.load(table.id).version, "on")[0].seats[0].score


def test_a_table_finishes_under_the_rules_and_data_that_it_began_with(new_database, write):
    def edit(digit):
        write(RULES.format(digit), "design/digits.py")
        write(f"BONUS = {digit}0", "design/bonus.py", imports=False)
        write(f"{digit}000", "design/data/extra.txt")
        write_xlsx("design/data/numbers.xlsx", {"Parameters": [["Name", "Value"], ["worth", digit * 100]]})

    address, plan = new_database(), TableRequest(game="digits", seats=["me"])
    edit(1)
    with TableService(address, Settings()) as service:
        service.library.offer(["design/digits.py"])
        ann = service.accounts.add_guest("Ann")
        old = service.lobby.create(ann, plan)
        assert score_after_move(service, ann, old) == 1111
    edit(2)
    shutil.rmtree(edition_folder(old.edition))
    with TableService(address, Settings()) as service:
        service.library.offer(["design/digits.py"])
        shutil.rmtree("design")
        assert score_after_move(service, ann, service.lobby.create(ann, plan)) == 2222
        assert score_after_move(service, ann, old) == 1111 + 1111
    with TableService(address, Settings()) as service:
        service.library.watchdog.close()  # so that no rules can run
        table = service.store.load(old.id)
        assert service.views.view(table, ann)["status"] == "ended"
        assert service.views.earlier(table, ann, 1)["position"]["players"][0]["score"] == 1111


def private_imports(entry, files):
    """Return what an edition imports from Playbench that is neither stored with it nor public."""
    needed = {
        f"{node.module}.{name.name}" if isinstance(node, ast.ImportFrom) else name.name
        for file, text in files.items()
        if file.endswith(".py")
        for node in ast.walk(ast.parse(text))
        if isinstance(node, ast.Import | ast.ImportFrom)
        for name in node.names
    }
    stored = tuple(f"{module}." for module in entry["modules"])
    public = {"playbench", *(f"playbench.{name}" for name in playbench.__all__)}
    return {name for name in needed - public if name.startswith("playbench") and not f"{name}.".startswith(stored)}


@pytest.mark.parametrize("game", bundled_games())
def test_a_bundled_games_edition_needs_only_itself_and_public_names(game):
    entry, files, _ = gather_files(make_job(game, bots="random"))
    assert private_imports(entry, files) == set()


def test_a_released_edition_of_hidden_rules_is_migrated_to_public_names(new_database, tmp_path):
    released = as_released("served", tmp_path / "released.db")
    with closing(sqlite3.connect(released)) as old:
        [body] = old.execute("SELECT body FROM editions WHERE game = 'hidden-rules'").fetchone()
    edition = Edition.model_validate_json(body)
    with TableService(as_released("served", new_database()), Settings()) as service:
        folder = service.library.folder(edition.id)
    files = {str(file): file.read_bytes() for file in folder.rglob("*.py")}
    assert private_imports(edition.entry, files) == set()
    game_key = runpy.run_path(folder / "files/hidden_rules/splitmix.py")["game_key"]
    assert game_key(7, 3) == derive_seed(7, 3) == chance.game_key(7, 3)


def test_an_edition_of_hidden_rules_runs_on_the_engine_that_is_stored_with_it(tmp_path):
    entry, files, _ = gather_files(make_job("hidden-rules", bots="random"))
    [board] = [name for name in files if name.endswith("hidden_rules/board.py")]
    files[board] += b"raise KeyError('the stored engine')"
    with TableService(prepare_database(tmp_path / "db"), Settings()) as service:
        edition = Edition(kind="playbench", game="old", title="Old", seats=[1], usual_seats=1, entry=entry)
        service.library.add(*(packed := pack_edition(edition, files)))
        with pytest.raises(EngineError, match=r"KeyError") as raised:
            service.library.engine(packed[0].id).validate(1, {}, [])
    assert "the stored engine" in raised.value.details


def test_a_released_study_keeps_its_codes_and_return_address_even_when_a_partner_is_deleted(new_database):
    given = {
        row["playerId"]: row["completionCode"] for row in participants.read_rows(SAMPLES / "ended" / "payments.csv")
    }
    with open_store(as_released("ended", new_database())) as archive:
        forget(archive, "first")
        for name in ("second", "left"):
            player, code = archive.find(name).player, given[name]
            assert ending_for(archive.database, player, player.outcome) == (code, f"http://localhost/done?code={code}")


def test_the_migrations_build_the_schema(new_database):
    with closing(Database(new_database())) as database, database.writing() as connection:
        context = MigrationContext.configure(connection)
        assert (context.get_current_revision(), compare_metadata(context, metadata)) == (FORMAT, [])


def test_servers_that_start_together_migrate_once(new_database):
    program = "from playbench.server.database import Database; print(flush=True); Database(input())"
    address, pipes = new_database(), {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        servers = [stack.enter_context(subprocess.Popen([sys.executable, "-c", program], **pipes)) for _ in range(2)]
        for server in servers:
            server.stdout.readline()
        for server in servers:
            print(address, file=server.stdin, flush=True)
    assert [server.returncode for server in servers] == [0, 0]


def test_a_database_of_format_1_opens_and_its_game_goes_on(tmp_path):
    """The dump is of a game of Pig to 10, in which Ann has rolled a 4."""
    with closing(sqlite3.connect(tmp_path / "old.db")) as old:
        old.executescript(Path(__file__).with_name("format-1.sql").read_text(encoding="utf-8"))
    with TableService(str(tmp_path / "old.db"), Settings()) as service:
        ann = User(1, "Ann", None, False)
        [table] = service.tables_of(ann, has_ended=False)
        assert service.views.view(table, ann)["position"]["table"] == {"at_stake": 4}
        assert service.play.move(ann, table.id, table.version, "hold")[0].seats[0].score == 4


def test_a_released_table_gets_its_players_names_its_changed_rules_and_its_end(tmp_path):
    address = as_released("served", tmp_path / "old.db")
    with closing(sqlite3.connect(address)) as old, old:
        old.execute("UPDATE tables SET body = json_set(body, '$.seats[0].name', 'Guest', '$.seats[0].is_guest', 1)")
        old.execute("UPDATE tables SET body = json_set(body, '$.params.goal', 12) WHERE game = 'pig'")
    with TableService(address, Settings()) as service:
        ann = service.accounts.find_by_name("Ann0")
        ended, unfinished = (service.tables_of(ann, has_ended) for has_ended in (True, False))
    assert {(table.seats[0].name, table.seats[0].is_guest) for table in ended} == {("Ann0", False)}
    assert [table.ended_at for table in ended] == sorted((table.ended_at for table in ended), reverse=True)
    assert any(table.is_rated for table in ended)
    assert [table.changes for table in unfinished if table.game == "pig"] == [{"goal": 12}]


def test_a_database_from_a_newer_version_is_left_alone(new_database):
    address = new_database()
    with closing(Database(address)) as database, database.writing() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '999'")
    with pytest.raises(InputError, match="format 999, from a newer Playbench"):
        Database(address)


def rows_of(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_peoples_games_export_as_a_bot_run_does(site, tmp_path):
    ann, params = site.guests(1)[0], {"highest_card": 16}
    ann.post("/accounts", name=f"={tmp_path.name[-9:]}", password="any old words")
    table = ann.open("no-thanks", "me", "bot:default", "bot:default", params=params, coach="threshold")
    site.play_out(table, [ann])
    files = export_games(site.service, "no_thanks", tmp_path / "people.csv")
    [seats] = [file for file in files if file.stem.endswith("seats") and id_of(table) in file.read_text()]
    stem = str(seats).removesuffix("-seats.csv")

    def taker(game, me):
        return "take"

    playbench.run(
        "no-thanks",
        1,
        bots=[taker, "default", "default"],
        seed=site.stored(table).seed,
        params=params,
        export=tmp_path / "bots.csv",
        workers=1,
        quiet=True,
    )
    assert rows_of(f"{stem}.csv") == rows_of(tmp_path / "bots.csv")
    ours, theirs = rows_of(f"{stem}-summary.csv"), rows_of(tmp_path / "bots-summary.csv")
    assert [one[0] for one, other in zip(ours, theirs, strict=True) if one != other] == ["seed", "elapsed_s", "0"]
    assert rows_of(seats)[1][4].startswith("'=")
    moves, advice = rows_of(f"{stem}-moves.csv")[1:], rows_of(f"{stem}-suggestions.csv")[1:]
    assert [row[1] for row in advice] == [row[1] for row in moves if row[4] == "person"]
    assert [row[-1].lower() for row in advice] == [str(row[5] == "take").lower() for row in advice]


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        (["serve", "--game", "missing.py"], 2, "There is no file missing.py"),
        (["serve", "--game", "broken.py"], 1, "broken.py, line 2: ZeroDivisionError"),
        (["serve", "--game", GAMES / "faulty.py", "--game", "faulty.py"], 2, "would both be called faulty"),
        (["serve", "--db", "mysql://localhost/x"], 2, "--db takes a file"),
        (["serve", "--db", "broken.py"], 2, "not a database"),
        (["admin", "export", "pig", "--out", "x.csv", "--db", "empty.db"], 2, "No table of 'pig'"),
        (["admin", "export", "pig", "--out", "x.csv"], 2, "There is no database playbench.db"),
    ],
    ids=range(7),
)
def test_commands_explain_bad_input(write, arguments, status, complaint):
    write("\n1 / 0", "broken.py"), shutil.copy(GAMES / "faulty.py", "."), Path("empty.db").touch()
    done = command(*arguments, *["--port", 0, "--no-bundled"] * (arguments[0] == "serve"))
    assert (done.exit_code, complaint in done.stderr, "Traceback" in done.stderr) == (status, True, False), done.stderr


def test_an_unreachable_database_is_named_without_its_password():
    with pytest.raises(InputError, match=r"ann:\*\*\*@127.0.0.1.* cannot be used"):
        Database(f"postgresql://ann:hunter2@127.0.0.1:{free_port()}/x")


def test_an_admin_is_made_by_command(write):
    assert "no database playbench.db" in command("admin", "account", "Boss", "--new-password").output
    assert command("admin", "account", "Boss", "--admin", stdin="any old words\n" * 2).stdout.endswith(
        "Boss is an admin in playbench.db.\n"
    )
    with TableService("playbench.db", Settings()) as service:
        assert service.accounts.authenticate("boss", "any old words").is_admin
