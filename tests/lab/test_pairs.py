"""Plans for two: pairing, turns, rewards, chat, leaving, and a bot as partner."""

import pytest
from participants import Participant, opened_lab, write_list

from playbench.lab.callers import Caller
from playbench.lab.desk.roster import participants
from playbench.tables.errors import ForbiddenError, NotFoundError

STREAKS = {"x2_after": 2, "x4_after": 3}


@pytest.fixture
def heard(lab):
    notices = []
    lab.runs.listeners.append(lambda *notice: notices.append(notice))
    return notices


@pytest.fixture
def pair(join):
    def pair(plan, *rows):
        second, first = join(*rows, plan=plan, name="second"), join(*rows, plan=plan, name="first")
        second.next()
        return first, second

    return pair


def moves(*turns):
    """Each is a player, and whether their move is right."""
    for player, is_right in turns:
        assert not player.look()["mustWait"]
        player.move(is_right)


def test_a_player_is_paired_with_one_who_waits_on_the_same_plan_and_platform(join, clock, heard):
    stale = join(plan="coop.a", name="stale")
    clock.now += 1801
    waiting = [
        join(plan=plan, name=name) for plan, name in [("coop.a", "a"), ("coop.a", "prolific-1"), ("coop.b", "b")]
    ]
    assert all(one.next()["mustWait"] for one in waiting)
    late = join(plan="coop.a", name="late")
    assert heard == [("a", "READY EPI")]
    assert waiting[0].next()["episodeId"] == late.episode
    assert (late.shown["mover"], waiting[0].shown["mover"]) == (0, 1)
    assert stale.next().keys() & {"para", "episodeId"} == {"para"}


def test_whoever_waits_half_an_hour_on_our_page_is_let_go_with_a_code(join, lab, clock):
    ours, theirs = join(plan="coop.a", name="ours", token="t" * 16), join(plan="coop.b", name="theirs")
    clock.now += 3600  # away from the page, which is no waiting
    for _ in range(30):
        assert ours.next()["mustWait"]
        assert theirs.next()["mustWait"]
        clock.now += 60
    assert theirs.next()["mustWait"]
    last = ours.next()
    assert (last["alreadyFinished"], last["completionMode"], last["completionCode"][-3:]) == (True, 1, "-ab")
    assert lab.reception.player(ours.caller)["unpaired"]
    assert join(plan="coop.a", name="late").next()["mustWait"]
    assert ours.next() == last
    statuses = [one.status for one in participants(lab.archive.parties("coop.a"))]
    assert statuses == ["found no partner", "waiting for a partner"]


def test_a_pair_from_different_lists_plays_that_of_player_0(lab, data):
    for name, boards in (("a", 1), ("b", 5)):
        write_list(data, f"coop.two/{name}", {"max_boards": boards})
    players = [Participant(lab, name, "coop.two") for name in ("ann", "bob")]
    for player in (*players, players[0]):
        player.next()
    assert [player.shown["totalBoardsPredicted"] for player in players] == [5, 5]
    assert [player.list_name for player in lab.archive.players()] == ["b", "b"]


def test_partners_take_turns_and_share_their_reward_and_their_code(pair, lab):
    first, second = pair("coop.a", {"max_boards": 1}, {"max_boards": 1})
    assert (second.move()["code"], second.shown["error"]) == (-9, True)
    moves((first, True), (second, False), (first, True), (second, True), (first, True))
    assert first.shown["totalRewardEarned"] == second.look()["totalRewardEarned"] == 9
    assert second.shown["facesMine"] == [False, True, False, True, False]
    assert first.next()["episodeId"] == second.next()["episodeId"]
    moves(*[(second, True), (first, True)] * 2)
    code = second.next()["completionCode"]
    assert code.startswith("first-")
    assert {
        (one["completionCode"], one["alreadyFinished"])
        for one in map(lab.reception.player, (first.caller, second.caller))
    } == {(code, True)}


def test_adversaries_keep_the_turn_while_they_are_right_and_only_the_last_movers_promise_is_honoured(pair):
    first, second = pair("adve.a", STREAKS, STREAKS)
    moves((first, True), (first, True), (first, False), (second, True), (second, True))
    assert first.look()["rewardsAndFactorsPerSeries"] == [(4, 1)]  # 8.54 points, for half of the pieces
    assert (second.shown["rewardsAndFactorsPerSeries"], second.shown["totalRewardEarnedPartner"]) == ([(5, 2)], 4)
    second.next()
    assert second.move()["finishCode"] == 5
    assert (first.next()["display"]["mustWait"], first.shown["seriesNo"]) == (False, 1)


def test_chat_reaches_only_the_partner(pair, lab, heard):
    _, second = pair("coop.a")
    heard.clear()
    lab.play.chat(second.caller, "  <b>red</b>\nfirst ")
    assert heard == [("first", "CHAT <b>red</b> first")]


def test_nobody_else_can_act_in_a_pairs_episode(pair, join, lab):
    first, _ = pair("coop.a")
    for caller in (join().caller, Caller("nobody"), Caller("")):
        with pytest.raises(ForbiddenError):
            lab.play.display(caller, first.episode)


def test_whoever_is_left_alone_gets_a_code_of_their_own(pair, lab, clock, heard):
    first, second = pair("coop.a", {"bot_assist": "pseudo"})
    first.move()
    clock.now += 300
    assert lab.chores.do() == 0
    clock.now += 2
    lab.chores.do()
    assert heard[-2:] == [("first", "READY DIS"), ("second", "READY DIS")]
    assert (first.look()["finishCode"], second.look()["finishCode"]) == (7, 6)
    assert first.shown["botAssistChat"] == "Unfortunately, your partner has unexpectedly left the game"
    left, leaver = first.next(), second.next()
    assert (left["completionMode"], left["completionCode"][:6], left["completionCode"][-3:]) == (1, "first-", "-ab")
    assert (leaver["completionMode"], leaver.get("completionCode")) == (2, None)


def test_nobody_times_out_between_episodes(pair, lab, clock):
    first, second = pair("adve.a")
    first.clear()
    clock.now += 100_000
    lab.chores.do()
    assert second.next()["display"]["episodeNo"] == 1


def test_a_player_is_reminded_until_they_have_fetched_their_turn(pair, lab):
    first, second = pair("coop.a")
    assert lab.play.reminder(second.caller) is None
    first.move()
    assert [lab.play.reminder(one.caller) for one in (second, second, first)] == ["READY DIS", "READY DIS", None]
    second.look()
    assert lab.play.reminder(second.caller) is None


@pytest.mark.parametrize("bot", ["pseudo", "learner"])
@pytest.mark.parametrize("plan", ["coop.a", "adve.a"])
def test_a_bot_plays_as_partner_or_opponent_to_the_end(join, lab, plan, bot):
    ann, movers = join({"bot": bot, "bot_assist": "pseudo"}, {}, plan=plan), set()
    while "display" in ann.next():
        while not ann.look()["finishCode"]:
            assert lab.chores.do() if ann.shown["mustWait"] else ann.move(ann.shown["numMovesMade"] > 0)
        movers |= {attempt["mover"] for attempt in ann.shown["transcript"]}
    assert movers == {0, 1}
    assert [(one.id, one.is_bot, bool(one.completion_code)) for one in lab.archive.players()] == [
        ("ann", False, True),
        ("ann-bot", True, True),
    ]
    with pytest.raises(NotFoundError):
        lab.play.new_episode(Caller("ann-bot"))


def test_a_bot_waits_its_pause_and_moves_after_a_restart(join, data, clock, tmp_path):
    ann = join({"bot": "pseudo"}, plan="coop.a")
    with opened_lab(tmp_path / "lab.db", data, now=clock, bot_pause=2) as ann.lab:
        ann.move()
        assert ann.lab.chores.do() == 0
    clock.now += 2
    with opened_lab(tmp_path / "lab.db", data, now=clock, bot_pause=2) as ann.lab:
        ann.lab.chores.do()
        assert (ann.look()["numMovesMade"], ann.shown["mustWait"]) == (2, False)
