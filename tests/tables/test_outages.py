"""A database that restarts, fills up or is too old."""

import shutil
import sqlite3
from contextlib import ExitStack

import psycopg
import pytest
from hosting import Person, command, on_sqlite, prepare_database, serving

from playbench.server.settings import Settings
from playbench.tables.service import TableService


@pytest.mark.parametrize("new_database", ["postgresql"], indirect=True)
def test_the_first_requests_succeed_after_postgresql_has_cut_every_connection(site):
    database = site.service.database
    with ExitStack() as stack:
        for cache in [database._reader, database._writer] * 4:
            stack.enter_context(cache.connect())
    with psycopg.connect(site.address, autocommit=True) as connection:
        others = "datname = current_database() AND pid <> pg_backend_pid()"
        cut = connection.execute(f"SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE {others}")
        assert len(cut.fetchall()) >= 8
    assert [person.get("/me")["name"] for person in site.guests(4)] == ["Ann", "Bob", "Cy", "Di"]


def test_a_full_database_is_logged_and_fails_the_health_check_until_there_is_room(tmp_path, caplog):
    def allow(pages):
        with service.database.writing() as connection:
            connection.exec_driver_sql(f"PRAGMA max_page_count = {pages}")

    with TableService(prepare_database(tmp_path / "tables.db"), Settings()) as service, serving(service) as url:
        monitor = Person(url)
        allow(1)  # which SQLite raises to the present size
        assert 503 in (monitor.http.post("/guests", json={"name": "Ann"}).status_code for _ in range(500))
        assert "database or disk is full" in caplog.text
        monitor.get("/games", 503), monitor.get("/games", 503)
        allow(100_000)
        assert monitor.get("/games") == []
        assert "token" in monitor.post("/guests", name="Ann")


@on_sqlite
def test_a_full_disk_fails_the_health_check_before_anyone_writes(site, monkeypatch, caplog):
    full = shutil.disk_usage(".")._replace(free=4096)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: full)
    assert "disk is full" in site.anonymous().get("/games", 503)
    assert "disk is full" in caplog.text


def test_an_sqlite_without_returning_is_refused_at_the_start(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    done = command("serve", "--port", 0, "--db", tmp_path / "tables.db")
    assert (done.exit_code, "needs 3.35 or later" in done.stderr) == (2, True)
    assert not list(tmp_path.iterdir())
