"""Plans for two: pairing, turns, rewards, chat, leaving, and a bot as partner."""

from collections import Counter

import pytest
from participants import Participant, open_lab, read_rows, runs_in, write_list

from playbench.lab.admin.privacy import forget
from playbench.lab.callers import Caller
from playbench.lab.export.folder import export
from playbench.lab.participants import participants
from playbench.lab.playing import Feed
from playbench.server.errors import ForbiddenError, NotFoundError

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
        first.look()
        return first, second

    return pair


def feed(player):
    return Feed(player.lab.callers, player.lab.allocation, player.caller)


def moves(*turns):
    """Make moves, each given as a player and whether their move is right."""
    for player, is_right in turns:
        assert not player.look()["mustWait"]
        player.move(is_right)


def test_a_player_is_paired_with_one_who_waits_on_the_same_plan_and_platform(join, clock, heard):
    stale = join(plan="coop.a", name="stale")
    clock.now += 1801
    waiting = [
        join(plan=plan, name=name) for plan, name in [("coop.a", "a"), ("coop.a", "prolific-1"), ("coop.b", "b")]
    ]
    assert all(player.next()["mustWait"] for player in waiting)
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
    assert lab.registration.player(ours.caller)["unpaired"]
    assert join(plan="coop.a", name="late").next()["mustWait"]
    assert ours.next() == last
    statuses = [person.status for person in participants(lab.store.parties("coop.a"))]
    assert statuses == ["found no partner", "waiting for a partner"]


def test_nobody_is_paired_with_someone_whose_page_has_closed(join, clock):
    silent = join(plan="coop.a", name="silent")
    clock.now += 120
    closed = join(plan="coop.a", name="closed")
    feed(closed).close()
    listening = join(plan="coop.a", name="listening")
    for _ in range(20):  # the Rule Game client asks once, and then only keeps its socket open
        clock.now += 6
        assert feed(listening).poll() == []
    assert join(plan="coop.a", name="late").episode == listening.next()["episodeId"]
    assert silent.next()["mustWait"]
    assert closed.next()["episodeId"] == silent.next()["episodeId"]


def test_partners_are_given_one_list_from_the_start_and_the_lists_stay_balanced(lab, data, tmp_path):
    write_list(data, "coop.two/chatty", {"chat": True, "pregame": "a"})
    write_list(data, "coop.two/silent", {"pregame": "b"})
    people = [Participant(lab, f"p{number}", "coop.two") for number in range(8)]
    for number in (0, 2, 4, 6, 7, 1, 3, 5):
        people[number].next()
    export(lab.store.parties(), tmp_path / "out")
    rows = {row["playerId"]: row for row in read_rows(tmp_path / "out" / "participants.csv")}
    assert all(row["partnerPlayerId"] for row in rows.values())
    told = Counter((rows[player.caller.id]["condition"], player.registration["needChat"]) for player in people)
    assert told == {("chatty", True): 4, ("silent", False): 4}


@pytest.mark.parametrize(
    ("difference", "are_paired"),
    [({"chat": True}, False), ({"pregame": "b"}, False), ({"bot_assist": "pseudo"}, False), ({"max_boards": 5}, True)],
)
def test_people_of_two_lists_are_paired_only_if_they_were_told_the_same(lab, data, clock, difference, are_paired):
    write_list(data, "coop.two/a")
    write_list(data, "coop.two/b", difference)
    slow = Participant(lab, "slow", "coop.two")
    clock.now += 600
    Participant(lab, "quick", "coop.two").next()
    assert ("episodeId" in slow.next()) == are_paired
    assert [player.list_name for player in lab.store.players()] == ["a", "a" if are_paired else "b"]


def test_partners_take_turns_and_share_their_reward_and_their_code(pair, lab):
    first, second = pair("coop.a", {"max_boards": 1}, {"max_boards": 1})
    assert (second.move()["code"], second.shown["error"]) == (-9, True)
    moves((first, True), (second, False), (first, True), (second, True), (first, True))
    assert first.shown["totalRewardEarned"] == second.look()["totalRewardEarned"] == 9
    assert second.shown["facesMine"] == [False, True, False, True, False]
    assert first.next()["episodeId"] == second.next()["episodeId"]
    moves(*[(second, True), (first, True)] * 2)
    code = second.next()["completionCode"]
    assert not {"first", "second"} & set(code.split("-"))
    assert {
        (one["completionCode"], one["alreadyFinished"])
        for one in map(lab.registration.player, (first.caller, second.caller))
    } == {(code, True)}
    forget(lab.store, "first")
    assert second.next()["completionCode"] == code


def test_adversaries_keep_the_turn_while_they_are_right_and_only_the_last_movers_promise_is_honoured(pair):
    first, second = pair("adve.a", STREAKS, STREAKS)
    moves((first, True), (first, True), (first, False), (second, True), (second, True))
    assert first.look()["rewardsAndFactorsPerSeries"] == [(4, 1)]  # 8.54 points, for half of the pieces
    assert (second.shown["rewardsAndFactorsPerSeries"], second.shown["totalRewardEarnedPartner"]) == ([(5, 2)], 4)
    first.next(), second.next()
    assert second.move()["finishCode"] == 5
    second.next()
    assert (first.next()["display"]["mustWait"], first.shown["seriesNo"]) == (False, 1)


def test_a_board_of_adversaries_starts_only_when_both_have_come_to_it(pair, lab, clock):
    first, second = pair("adve.a")
    first.clear()
    assert first.next()["display"]["awaitsPartner"]
    assert (first.move()["code"], first.shown["numMovesMade"], first.shown["mustWait"]) == (-9, 0, True)
    clock.now += 40
    lab.play.guess(second.caller, second.episode, "By colour")
    lab.play.new_episode(second.caller, is_ready=False)
    assert first.look()["mustWait"]
    clock.now += 20
    second.next()
    assert (first.look()["mustWait"], first.move()["code"]) == (False, 0)
    assert runs_in(lab.store)[0].latest.deal.started == clock.now, "the wait is in no reaction time"


def test_a_bot_opponent_waits_for_the_person_too(join, lab):
    ann = join({"bot": "pseudo", "max_boards": 1}, {}, plan="adve.a")
    ann.clear()
    assert lab.play.new_episode(ann.caller, is_ready=False)["display"]["seriesNo"] == 1
    assert lab.scheduler.run_due() == 0
    ann.next()
    assert (lab.scheduler.run_due(), ann.look()["numMovesMade"]) == (1, 1)


def test_chat_reaches_only_the_partner(pair, lab, heard):
    _, second = pair("coop.a")
    heard.clear()
    lab.chat.say(second.caller, "  <b>red</b>\nfirst ")
    assert heard == [("first", "CHAT <b>red</b> first")]


def test_chat_is_kept_across_boards_and_a_line_sent_twice_is_stored_once(pair, lab):
    first, second = pair("adve.a")
    for count in (0, 0, 1):
        lab.chat.say(first.caller, "ok", count)
    first.clear(), first.next()
    lab.chat.say(second.caller, "ok", 0)
    assert [line["mine"] for line in lab.chat.history(second.caller)] == [False, False, True]
    late = feed(second)
    assert (late.chat(), late.chat()) == (["CHAT ok", "CHAT ok"], [])


def test_nobody_else_can_act_in_a_pairs_episode(pair, join, lab):
    first, _ = pair("coop.a")
    for caller in (join().caller, Caller("nobody"), Caller("")):
        with pytest.raises(ForbiddenError):
            lab.play.display(caller, first.episode)


def test_whoever_is_left_alone_gets_a_code_of_their_own(pair, lab, clock, heard):
    first, second = pair("coop.a", {"bot_assist": "pseudo"})
    first.move()
    clock.now += 300
    assert lab.scheduler.run_due() == 0
    clock.now += 2
    lab.scheduler.run_due()
    assert heard[-2:] == [("first", "READY DIS"), ("second", "READY DIS")]
    assert (first.look()["finishCode"], second.look()["finishCode"]) == (7, 6)
    assert first.shown["botAssistChat"] == "Unfortunately, your partner has unexpectedly left the game"
    left, leaver = first.next(), second.next()
    assert (left["completionMode"], left["completionCode"][-3:]) == (1, "-ab")
    assert (leaver["completionMode"], leaver.get("completionCode")) == (2, None)
    assert ("idle for too long" in leaver["errmsg"], "other player left" in left["errmsg"]) == (True, True)


@pytest.mark.parametrize("plan", ["coop.a", "adve.a"])
def test_typing_chat_and_guesses_put_off_only_ones_own_time_out(pair, lab, clock, plan):
    first, second = pair(plan)
    while not first.look()["finishCode"]:
        (second if first.shown["mustWait"] else first).look()
        (second if first.shown["mustWait"] else first).move()
    first.next()
    if plan == "coop.a":
        first.move()
    signs = [
        lambda: lab.play.presence(second.caller, is_active=True),
        lambda: lab.chat.say(second.caller, "One moment"),
        lambda: lab.play.guess(second.caller, second.episode, "By colour"),
    ]
    for sign in signs:
        clock.now += 300
        lab.scheduler.run_due()
        clocks = [lab.play.presence(one.caller) for one in (first, second)]
        assert [(clock["waitsForYou"], clock["secondsLeft"]) for clock in clocks] == [(False, 1), (True, 1)]
        sign()
    clock.now += 300
    lab.chat.say(first.caller, "Hello?")
    clock.now += 1
    lab.scheduler.run_due()
    assert [lab.play.presence(one.caller)["completionMode"] for one in (first, second)] == [1, 2]


def test_nobody_times_out_between_episodes(pair, lab, clock):
    first, second = pair("adve.a")
    first.clear()
    clock.now += 100_000
    lab.scheduler.run_due()
    assert second.next()["display"]["episodeNo"] == 1


def test_a_player_is_reminded_until_they_have_fetched_their_turn(pair, lab):
    first, second = pair("coop.a")
    movers, waiters = feed(first), feed(second)
    assert waiters.poll() == []
    first.move()
    assert [one.poll() for one in (waiters, waiters, movers)] == [["READY DIS"], ["READY DIS"], []]
    second.look()
    assert waiters.poll() == []


@pytest.mark.parametrize("bot", ["pseudo", "learner"])
@pytest.mark.parametrize("plan", ["coop.a", "adve.a"])
def test_a_bot_plays_as_partner_or_opponent_to_the_end(join, lab, plan, bot):
    ann, movers = join({"bot": bot, "bot_assist": "pseudo"}, {}, plan=plan), set()
    while "display" in ann.next():
        while not ann.look()["finishCode"]:
            assert lab.scheduler.run_due() if ann.shown["mustWait"] else ann.move(ann.shown["numMovesMade"] > 0)
        movers |= {attempt["mover"] for attempt in ann.shown["transcript"]}
    assert movers == {0, 1}
    assert [(player.id, player.is_bot, bool(player.completion_code)) for player in lab.store.players()] == [
        ("ann", False, True),
        ("ann-bot", True, True),
    ]
    with pytest.raises(NotFoundError):
        lab.play.new_episode(Caller("ann-bot"))


def test_a_bot_waits_its_pause_and_moves_after_a_restart(join, data, clock, tmp_path):
    ann = join({"bot": "pseudo"}, plan="coop.a")
    with open_lab(tmp_path / "lab.db", data, now=clock, bot_pause=2) as ann.lab:
        ann.move()
        assert ann.lab.scheduler.run_due() == 0
    clock.now += 2
    with open_lab(tmp_path / "lab.db", data, now=clock, bot_pause=2) as ann.lab:
        ann.lab.scheduler.run_due()
        assert (ann.look()["numMovesMade"], ann.shown["mustWait"]) == (2, False)
