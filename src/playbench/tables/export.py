"""Finished tables in the form of `playbench run --export`, so that people's games can be set beside bots'."""

import json
import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import sqlalchemy as sql

from playbench.bots.factory import BotSpec
from playbench.core.errors import InputError, nearest
from playbench.core.game import Game
from playbench.loader.find_game import GameSource
from playbench.loader.job import Job
from playbench.outputs import Drafts, OutputKind, require_file_name, require_replaceable
from playbench.playtest.export import TABLES_SUMMARY, Export, export_files
from playbench.playtest.result import summarize
from playbench.server.schema import steps, suggestions, tables
from playbench.server.text import iso_time
from playbench.sheets.workbook import Workbook
from playbench.sheets.writing import first_rows, write_csv, write_xlsx
from playbench.tables.engines.base import Edition, Judgement, canonical_name
from playbench.tables.model import Seat, Table
from playbench.tables.service import TableService
from playbench.tables.store import Journal
from playbench.workers.batch import Batch
from playbench.workers.tally import Rows, Tally, count_rows

Row = list[Any]

_HEADINGS = {
    "Seats": "game,table,ended,seat,name,player,coached,left,score,rank",
    "Moves": "game,step,time,seat,by,decision,choice",
    "Suggestions": "game,step,time,seat,coach,suggestion,confidence,reason,followed",
}
_MISTAKES = "decision,judged,mistakes,decision_cost,played,better,times,cost,worst_cost,worst_game,worst_step"


def export_games(
    service: TableService, game: str, path: Path, overwrite: bool = False, mistakes: bool = False
) -> list[Path]:
    """Write a game's finished tables, and return the files. No rules run, unless to find people's `mistakes`.

    Tables that differ in their rules, parameters or number of seats are no one run, so each such group gets files of
    its own: the newest is `path`, and the others are numbered.
    """
    require_file_name(path, "--out", ".csv", ".xlsx")
    name = canonical_name(game)
    groups: dict[str, list[Table]] = defaultdict(list)
    for table in service.store.find(tables.c.game == name, tables.c.status == "ended"):
        if not table.is_cancelled:
            groups[json.dumps([table.edition, len(table.seats), table.params], sort_keys=True)].insert(0, table)
    if not groups:
        others = [
            row.game
            for row in service.database.rows(sql.select(tables.c.game).where(tables.c.status == "ended").distinct())
        ]
        raise InputError(f"No table of {game!r} has been played to its end. {nearest(name, set(others) - {name})}")
    targets = [path, *(path.with_stem(f"{path.stem}-{number}") for number in range(2, len(groups) + 1))]
    files: dict[Path, OutputKind] = {}
    for target in targets:
        files |= export_files(target, TABLES_SUMMARY) | _detail_files(target)
        files |= {_mistakes_file(target): _mistakes_kind(target)} if mistakes else {}
    for file, kind in files.items():
        require_replaceable(file, kind, overwrite)
    with Drafts() as drafts:
        for group, target in zip(groups.values(), targets, strict=True):
            edition = service.library.engine(group[0].edition).edition
            if edition.kind != "playbench":
                raise InputError(f"{name} is an npm engine, which has no playtests to compare with.")
            _write_run(service, edition, group, target, drafts)
            _write_details(service, group, target, drafts)
            if mistakes:
                _write_mistakes(service, group, _mistakes_file(target), drafts)
    return list(files)


def _detail_files(path: Path) -> dict[Path, OutputKind]:
    if path.suffix.casefold() == ".xlsx":
        kind = OutputKind(
            "an exported workbook of details", f"{','.join(_HEADINGS)}\n{_HEADINGS['Seats']}\n", first_rows
        )
        return {path.with_stem(f"{path.stem}-details"): kind}
    return {
        path.with_stem(f"{path.stem}-{name.lower()}"): OutputKind(
            f"an exported list of {name.lower()}", f"{headings}\n"
        )
        for name, headings in _HEADINGS.items()
    }


def _mistakes_file(path: Path) -> Path:
    return path.with_stem(f"{path.stem}-mistakes")


def _mistakes_kind(path: Path) -> OutputKind:
    if path.suffix.casefold() == ".xlsx":
        return OutputKind("an exported workbook of mistakes", f"Mistakes\n{_MISTAKES}\n", first_rows)
    return OutputKind("an exported list of mistakes", f"{_MISTAKES}\n")


def _write_run(service: TableService, edition: Edition, group: list[Table], path: Path, drafts: Drafts) -> None:
    last_moves = [
        service.database.rows(
            sql.select(steps.c.move).where(steps.c.table_id == table.id, steps.c.number == table.step)
        )
        for table in group
    ]
    figures = [json.loads(found[0].move)["figures"] for found in last_moves]
    stats = [{(name, seat): value for name, seat, value in game["stats"]} for game in figures]
    columns = {key: [game.get(key) for game in stats] for key in dict.fromkeys(key for game in stats for key in game)}
    seats, indexes = range(len(group[0].seats)), list(range(len(group)))
    scores = [columns["score", seat] for seat in seats]
    wins = [_win(table, game["winners"], game["sides"]) for table, game in zip(group, figures, strict=True)]
    rows = Rows(indexes, [winners for winners, _ in wins], [sides for _, sides in wins], scores, columns)
    who = [BotSpec(" or ".join(sorted({_player(table.seats[seat]) for table in group}))) for seat in seats]
    source = GameSource(Game, edition.game, "", "", None)
    job = Job(source, Workbook(), edition.params | group[0].params, who, seed=0, rotate=False, changes={}, data="")
    export, tally = Export(path, job, overwrite=True), Tally.of(count_rows(rows, 1))
    export.add(Batch(indexes, [], tally, rows=rows))
    export.draft(summarize(job, tally, edition.entry["fingerprint"]), drafts)


def _win(table: Table, winners: int, sides: int) -> tuple[int, int]:
    """Return the winning seats as bits, and how many sides they are, given those by the rules. No leaver wins."""
    stayed = sum(place.has_won << at for at, place in enumerate(table.places()))
    return stayed, math.ceil(stayed.bit_count() * sides / max(1, winners.bit_count()))


def _write_details(service: TableService, group: list[Table], path: Path, drafts: Drafts) -> None:
    """Write what a bot run has no need of: who sat where, each move, and each suggestion."""
    bodies = _seats(group), _moves(service, group), _suggestions(service, group)
    sheets = {name: chain([_HEADINGS[name].split(",")], rows) for name, rows in zip(_HEADINGS, bodies, strict=True)}
    files = list(_detail_files(path))
    if len(files) == 1:
        write_xlsx(files[0], sheets, drafts)
    else:
        for file, rows in zip(files, sheets.values(), strict=True):
            write_csv(file, rows, drafts)


def _write_mistakes(service: TableService, group: list[Table], path: Path, drafts: Drafts) -> None:
    rows = [_MISTAKES.split(","), *_mistakes(service, group)]
    if path.suffix.casefold() == ".xlsx":
        write_xlsx(path, {"Mistakes": rows}, drafts)
    else:
        write_csv(path, rows, drafts)


def _mistakes(service: TableService, group: list[Table]) -> Iterator[Row]:
    """Yield each decision that uncoached people faced, the costliest first, with a row for each way of going wrong."""
    by_decision: dict[str, list[tuple[int, Judgement]]] = defaultdict(list)
    for index, table in enumerate(group):
        for at, seat in enumerate(table.seats):
            if seat.user is not None and not seat.was_coached:
                for judgement in service.reviews.advance(table, at).judgements:
                    by_decision[judgement.decision].append((index, judgement))
    for decision, judged in sorted(by_decision.items(), key=lambda item: -_cost(item[1])):
        ways: dict[tuple[str, str], list[tuple[int, Judgement]]] = defaultdict(list)
        for index, judgement in judged:
            if judgement.better is not None:
                ways[judgement.played, judgement.better].append((index, judgement))
        totals = [decision, len(judged), sum(map(len, ways.values())), _cost(judged)]
        if not ways:
            yield totals
        for options, made in sorted(ways.items(), key=lambda item: -_cost(item[1])):
            index, worst = max(made, key=lambda one: one[1].cost)
            yield [*totals, *options, len(made), _cost(made), round(worst.cost, 3), index, worst.step]


def _cost(judged: list[tuple[int, Judgement]]) -> float:
    return round(sum(judgement.cost for _, judgement in judged), 3)


def _player(seat: Seat) -> str:
    return seat.bot.name if seat.bot else "person"


def _seats(group: list[Table]) -> Iterator[Row]:
    for index, table in enumerate(group):
        for at, (seat, place) in enumerate(zip(table.seats, table.places(), strict=True)):
            facts = [seat.name, _player(seat), seat.was_coached, seat.left, seat.score, place.rank]
            yield [index, table.id, iso_time(table.ended_at), at, *facts]


def _moves(service: TableService, group: list[Table]) -> Iterator[Row]:
    query = sql.select(steps.c.number, steps.c.at, steps.c.seat, steps.c.author, steps.c.move).where(steps.c.number > 0)
    for index, table in enumerate(group):
        standing = {played.step for played in Journal(service.database).line(table.id, table.step)}
        for step in service.database.rows(query.where(steps.c.table_id == table.id).order_by(steps.c.number)):
            if step.author != "undo":
                move, author = json.loads(step.move), step.author if step.number in standing else "taken back"
                yield [index, step.number, iso_time(step.at), step.seat, author, move["decision"], move["label"]]


def _suggestions(service: TableService, group: list[Table]) -> Iterator[Row]:
    for index, table in enumerate(group):
        query = suggestions.select().where(suggestions.c.table_id == table.id).order_by(suggestions.c.version)
        for row in service.database.rows(query):
            advice = json.loads(row.advice)
            said = [row.coach, advice["label"], advice["confidence"], advice["reason"]]
            yield [index, row.step, iso_time(row.at), row.seat, *said, row.followed]
