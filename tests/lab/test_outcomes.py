"""How a study ends for each person: their code, their way back to the platform, and their pay."""

from pathlib import Path

import pytest
from hosting import command
from participants import Participant, read_rows, write_list

from playbench import InputError
from playbench.lab.admin.study import Ending, ending_for, endings_of, set_endings
from playbench.lab.play.records import Outcome

TOKEN = "t" * 16
COMPLETE = "http://localhost/submissions/complete?cc="


@pytest.fixture
def people(join, lab, clock):
    """One player with each outcome that is stored."""
    lonely = join({"max_boards": 1}, plan="coop.a", name="lonely", token=TOKEN)
    for _ in range(30):
        clock.now += 60
        lonely.next()
    other, done, left, idle = (Participant(lab, name, "coop.a") for name in ("other", "done", "left", "idle"))
    other.next()
    for player in (done, other) * 2:
        player.next(), player.move()
    done.next(), left.next(), idle.next()
    clock.now += 301
    lab.scheduler.run_due()
    return [lab.store.find(name).player for name in ("done", "left", "lonely", "idle")]


def pay(tmp_path, *words):
    rates = "--base", "2.50", "--per-point", "0.10"
    return command("lab", "pay", "--db", tmp_path / "lab.db", "--out", tmp_path / "pay.csv", *rates, *words)


def test_an_abandoned_board_earns_nothing(people, tmp_path):
    command("lab", "export", "--db", tmp_path / "lab.db", "--out", tmp_path / "out")
    boards = {row["playerId"]: (row["attempts"], row["points"]) for row in read_rows(tmp_path / "out" / "episodes.csv")}
    assert boards == {"done": ("2", "10"), "other": ("2", "10"), "left": ("0", "0"), "idle": ("0", "0")}
    pay(tmp_path)
    totals = {row["playerId"]: row["total"] for row in read_rows(tmp_path / "pay.csv")}
    assert totals == {"done": "3.50", "other": "3.50", "left": "2.50", "lonely": "2.50", "idle": "0.00"}


def test_each_outcome_has_its_own_code_and_address(people, lab):
    def given():
        return [ending_for(database, player, player.outcome) for player in people]

    database, own = lab.store.database, [player.completion_code for player in people[:3]]
    assert given() == [*((code, "") for code in own), ("", "")]
    set_endings(database, "coop.a", {Outcome.FINISHED: Ending(address=f" {COMPLETE}DONE ")})
    assert given() == [("DONE", f"{COMPLETE}DONE")] * 3 + [("", "")]
    assert ending_for(database, people[3], Outcome.DECLINED) == ending_for(database, people[0], None) == ("", "")
    others = {
        Outcome.PARTNER_LEFT: Ending("LEFT", COMPLETE + "{code}"),
        Outcome.NO_PARTNER: Ending(address="http://localhost/{id}/{code}"),
        Outcome.TIMED_OUT: Ending("LATE"),
    }
    set_endings(database, "coop.a", others)
    assert given()[1:] == [("LEFT", f"{COMPLETE}LEFT"), (own[2], f"http://localhost/lonely/{own[2]}"), ("LATE", "")]


def test_one_faulty_ending_keeps_all_from_being_stored(lab):
    addresses = "javascript:alert(1)", "//localhost", "localhost/done", "http://{id}/", "http://[", "http://a b"
    faults = {Ending(address=address): "whole web address" for address in addresses}
    faults |= {Ending("<b>"): "letters, digits", Ending("ONE", f"{COMPLETE}TWO"): "is ONE, but .* has TWO"}
    for ending, message in faults.items():
        with pytest.raises(InputError, match=f"“declined” .*{message}"):
            set_endings(lab.store.database, "plain", {Outcome.FINISHED: Ending("FINE"), Outcome.DECLINED: ending})
    assert set(endings_of(lab.store.database, "plain").values()) == {("", "")}


def test_the_bonus_file_is_what_prolific_takes(lab, data, clock, tmp_path):
    """Its API reference gives `60ffe5c8371090c7041d43f8,4.25`, and refuses ids that are not of the one study."""

    def take_part(name, errors=0):
        clock.now += 1
        player = Participant(lab, name, "short")
        player.next(), player.clear(errors), player.next()

    write_list(data, "short/list", {"max_boards": 1})
    take_part("prolific-s1-60ffe5c8371090c7041d43f8"), take_part("prolific-s1-60ff44a1d00991f1dfe405d9", errors=2)
    take_part("turker")
    Participant(lab, "prolific-s1-unfinished", "short").next()
    bonuses = tmp_path / "bonuses.csv"
    assert pay(tmp_path, "--prolific", bonuses).exit_code == 0
    assert bonuses.read_bytes() == b"60ffe5c8371090c7041d43f8,1.00\n60ff44a1d00991f1dfe405d9,0.60\n"
    take_part("prolific-s2-abc")
    assert "one study at a time. Name one with --prolific-study: s1, s2" in pay(tmp_path, "--prolific", bonuses).output
    assert pay(tmp_path, "--prolific", bonuses, "--prolific-study", "s2").exit_code == 0
    assert bonuses.read_text() == "abc,1.00\n"
    Path(bonuses).write_text("rent,400.00\nmy own notes\n")
    assert "--overwrite" in pay(tmp_path, "--prolific", bonuses, "--prolific-study", "s2").output
