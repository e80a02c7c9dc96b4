"""Finding, reading and balancing trial lists."""

import re
from collections import Counter

import pytest
from lab_files import GAME_DATA, SHARED, needs_lab_files
from participants import ROW, Participant, open_lab, read_rows, write_list

from playbench import InputError
from playbench.lab.callers import Caller
from playbench.lab.plans.catalogue import DEMO, Catalogue
from playbench.lab.plans.trial_list import PlanName
from playbench.server.errors import ForbiddenError

CAUSES = {
    "ok": r"images: No image matches 'vm/image_test_01/",
    "missing rule file": r"line \d+, rule_id: There is no file rules/",
    "template placeholder": r"line 2: min_objects must be a whole number, not '\$np'",
    "ragged rows": r"line 3: there are 17 cells under 21 headings",
    "required column missing": r"line \d+(: rule_id is missing|: .* no known heading|, rule_id: There is no file)",
}
"""What we say of a list that we refuse, by what the Rule Game server made of it."""


@needs_lab_files
def test_the_rule_game_servers_lists_start_or_are_refused_for_a_stated_cause(tmp_path, monkeypatch):
    outcomes = Counter()
    with open_lab(tmp_path / "lab.db", GAME_DATA) as lab:
        for number, row in enumerate(read_rows(SHARED / "exchanges" / "lab-trial-lists.csv")):
            plan, _, file = row["trial_list"].rpartition("/")
            monkeypatch.setattr(lab.catalogue, "list_names", lambda plan, file=file: [file.removesuffix(".csv")])
            if not (GAME_DATA / "trial-lists" / plan / file).exists():
                outcomes["left out"] += 1
                continue
            try:
                player = Participant(lab, f"p{number}", plan)
            except InputError as error:
                if "'grid_memory_show_cd order' has no effect" in str(error):  # the Rule Game server passes over it
                    outcomes["misspelt heading"] += 1
                    continue
                assert re.search(f"{re.escape(file)}.*{CAUSES[row['result']]}", str(error))  # noqa: PT017
                outcomes["images left out" if row["result"] == "ok" else "refused"] += 1
                continue
            if player.next()["mustWait"]:
                Participant(lab, f"q{number}", plan).next()
            assert player.next()["display"]["board"]["value"]
            outcomes[row["result"]] += 1
    assert outcomes == {
        "ok": 432,
        "misspelt heading": 1,
        "images left out": 3,
        "no incentive scheme (reference bug)": 5,
        "absolute board folder": 5,
        "refused": 39,
        "left out": 2,
    }


def test_every_demo_plan_loads_under_every_demo_modifier():
    plans = [file.parent.relative_to(DEMO / "trial-lists").as_posix() for file in DEMO.glob("trial-lists/**/*.csv")]
    modifiers = [file.relative_to(DEMO / "modifiers").as_posix() for file in DEMO.glob("modifiers/**/*.csv")]
    assert {"demo", "demo/coop.pair", "bot-assist/pseudo-10.csv"} <= {*plans, *modifiers}
    catalogue = Catalogue()
    for name in (f"P:{plan}:{modifier}" for plan in plans for modifier in modifiers):
        trial_list = catalogue.load(plan := PlanName.parse(name), *catalogue.list_names(plan))
        assert trial_list.is_assisted or trial_list.partner


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_list_as_excel_saves_it_reads_like_a_clean_one(join, lab, data, encoding):
    extra = {"free_wrong_cost": 0.5, "x2_likelihood": 100, "x4_likelihood": 1000000, "bot_assist": "pseudo"}
    clean = join(extra | {"chat": "false"})
    headings = ";".join([*ROW, *extra, "chat", "", "note"]).replace("bot_assist", "Bot Assist")
    rows = [
        "Pilot study" + ";" * 14,
        headings,
        ";" * 14,
        "colors;2;4;4;fixed;2;10;1,5;0,5;100;1,00E+06;pseudo;FALSE;;café",
        ";" * 14,
    ]
    (folder := data / "trial-lists" / "excel").mkdir()
    (folder / "list.csv").write_bytes("\r\n".join(rows).encode(encoding))
    (folder / "~$list.csv").write_bytes(b"\0")
    assert Participant(lab, "bob", "excel").next()["para"] == clean.para


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"max_boards": "three"}, ": max_boards must be a whole number, not 'three'"),
        ({"x2_likelihood": 100, "x4_likelihood": "10,000"}, ": x4_likelihood must be a whole number without a thous"),
        ({"b": ""}, ": b is missing"),
        ({"max_points": "Infinity"}, ": max_points must be a number up to"),
        ({"x2_after": 5}, ": x4_after is missing"),
        ({"activate_bonus_at": 2}, ": clear_how_many is missing"),
        ({"grid_memory_show_order": "yes"}, ": grid_memory_show_order must be true or false"),
        ({"bot_assist1": "pseudo", "pseudo_init_error_rate1": 75}, ": pseudo_init_error_rate1 must be from 0 to 1"),
        ({"continue": "true"}, ": continue must be false in the last row"),
        ({"min_colors": 5, "max_colors": 5}, ": 4 pieces, with 4 colors to choose from, cannot have 5"),
        ({"rule_id": "color"}, ", rule_id: There is no file rules/color.$"),
        ({"rule_id": "../../secret"}, ", rule_id: ../../secret.txt lies outside the data folder"),
        (
            {"rule_id": "torn"},
            ", rule_id: rules/torn.txt, line 1: the rule has an error, which the server's log shows.$",
        ),
    ],
)
def test_a_fault_in_a_later_row_is_refused_at_registration_with_its_place(join, lab, data, row, message):
    (data / "rules" / "torn.txt").write_text("(color:red, bucket:0) (colour red)")
    with pytest.raises(InputError, match=f"^trial-lists/study/list.csv, line 3{message}"):
        join({}, row)
    assert lab.store.players() == []


@pytest.mark.parametrize("heading", ["max_boards", "Max Boards"])
def test_a_column_may_be_repeated_only_where_its_cells_agree(lab, data, heading):
    file = data / "trial-lists" / "plain" / "list.csv"
    headings, row = file.read_text().splitlines()
    file.write_text(f"{headings},{heading},note,note\n{row},2,a,b\n{row},,,\n")
    lab.catalogue.load(plan := PlanName.parse("plain"), "list")
    file.write_text(f"{headings},{heading}\n{row},2\n{row},6\n")
    with pytest.raises(InputError, match=r"list\.csv, line 3: the column max_boards is there twice, with '2' and '6'"):
        lab.catalogue.load(plan, "list")


def test_a_rule_with_a_modifier_is_a_plan(lab, data):
    (data / "modifiers").mkdir()
    write_list(data, "spare/list", {"rule_id": "", "max_boards": 6}).rename(data / "modifiers" / "six.csv")
    assert Participant(lab, "ann", "R:top-first:six/").next()["display"]["totalBoardsPredicted"] == 6


@pytest.mark.parametrize("plan", ["X:a:b", "P:plain", "../data/trial-lists/plain", "/etc", "R:../x:y", "P:plain:/x"])
def test_a_plans_name_cannot_leave_its_folder(lab, plan):
    with pytest.raises(InputError, match="is not a plan's name"):
        Participant(lab, "ann", plan)


def test_lists_are_balanced_by_those_who_finished_or_came_lately_less_the_defects(lab, data, clock):
    for name in "abc":
        write_list(data, f"three/{name}", {"max_boards": 1})
    names = iter(range(99))

    def lists(count):
        people = [Participant(lab, f"p{next(names)}", "three") for _ in range(count)]
        return people, "".join(lab.store.find(player.caller.id).player.list_name for player in people)

    (finisher, *_), given = lists(4)
    assert given == "abca"
    finisher.next()
    finisher.clear()
    finisher.next()
    clock.now += 3601
    assert lists(2)[1] == "bc"
    (data / "trial-lists" / "three" / "defect.csv").write_text("c,2\nb,-1\nunknown,9\n")
    assert lists(4)[1] == "ccac"


def test_only_open_plans_take_new_players_and_those_named_in_full_are_checked_at_once(join, data, tmp_path):
    ann = join()
    with open_lab(tmp_path / "lab.db", data, open_plans=("plain/", "P:plain:bot-*")) as lab:
        assert not lab.registration.player(ann.caller, "study")["newlyRegistered"]
        assert Participant(lab, "bob", "plain").registration["newlyRegistered"]
        for plan in ("study", "P:plain:easy", "R:colors:bot-assist"):
            with pytest.raises(ForbiddenError, match="is not open"):
                Participant(lab, "cy", plan)
    with pytest.raises(InputError, match="There is no plan plian"):
        Catalogue(data, ["plian"])


def test_a_public_server_opens_only_the_plans_that_are_named(data, tmp_path):
    with open_lab(tmp_path / "lab.db", None, is_public=True) as lab, pytest.raises(ForbiddenError, match="not open"):
        Participant(lab, "ann", "demo")
    with open_lab(tmp_path / "lab.db", None, is_public=True, open_plans=("demo",)) as lab:
        assert lab.registration.player(Caller("ann"), "demo")["newlyRegistered"]
    with open_lab(tmp_path / "lab.db", data, is_public=True) as lab:
        for plan in ("plain", "P:plain:easy", "R:colors:bot-assist"):
            with pytest.raises(ForbiddenError, match="not open"):
                Participant(lab, "bob", plan)
    with open_lab(tmp_path / "lab.db", data, is_public=True, open_plans=("*",)) as lab:
        assert lab.registration.player(Caller("bob"), "plain", is_local=False)["newlyRegistered"]
