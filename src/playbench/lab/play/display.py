"""What a participant's browser is sent. Unless `is_debugging`, nothing in it gives a rule or a bot away."""

from typing import Any

from playbench.hidden_rules.board import BUCKETS_IN, EVERY_BUCKET, Piece
from playbench.hidden_rules.boards.generators import piece_as_json
from playbench.hidden_rules.episode import Finish
from playbench.hidden_rules.interpreter import Interpreter
from playbench.hidden_rules.parameter_sets import CLIENT_COLUMNS
from playbench.lab.plans.trial_list import SeriesSettings
from playbench.lab.play.episode import Episode, round_half_up
from playbench.lab.play.records import Attempt, Completion, Player
from playbench.lab.play.run import Run

Reply = dict[str, Any]
"""JSON for the Rule Game client, which needs absent values to be left out, never null."""


def player_status(player: Player) -> Reply:
    is_finished = bool(player.completion_code or player.completion_mode)
    reply = {"error": False, "errmsg": "", "alreadyFinished": is_finished, "completionMode": player.completion_mode}
    return reply | {"completionCode": player.completion_code} if player.completion_code else reply


def display(run: Run, episode: Episode, role: int, is_debugging: bool) -> Reply:
    deal, player = episode.deal, run.players[role]
    has_left = deal.finish == Finish.ABANDONED and player.completion_mode == Completion.WALKED_AWAY
    run.seen[role] = episode.revision
    shown = {
        "error": False,
        "finishCode": int(Finish.WALKED_AWAY) if has_left else deal.finish,
        "board": {"id": 0, "value": _pieces(episode, is_debugging, player.token is not None)},
        "transcript": [_attempt(episode, attempt, is_debugging) for attempt in episode.attempts],
        "numMovesMade": len(episode.attempts),
        "mover": role,
        "mustWait": episode.must_wait(role),
        "guessSaved": any(guess.role == role for guess in episode.guesses),
        "clearBotAssistChat": False,
        **_progress(run, episode),
        **_score(run, episode, role),
    }
    if deal.absent and not deal.finish:
        shown["awaitsPartner"] = True
    if deal.finish:
        shown["transitionMap"] = transitions(run)
    return shown | _debug_fields(run, episode) if is_debugging else shown


def current_advice(episode: Episode, role: int) -> Reply:
    """Return the current suggestion. `botAssistChat` is sent only once, so a reloaded page shows this instead."""
    if episode.deal.finish or not episode.suggestions[role] or episode.is_advice_owed(role):
        return {}
    last = episode.suggestions[role][-1]
    return {"advice": {"number": last.number, "text": last.text, "pieceId": last.piece, "bucketNo": last.bucket}}


def parameters(settings: SeriesSettings, role: int, is_debugging: bool) -> Reply:
    """Return the parameters that a player may see.

    The client takes `bot_assist` to be its own player's, and shows a button for any `give_up_at`.
    """
    shown: Reply = {
        column: value for column, value in settings.values.items() if is_debugging or column in CLIENT_COLUMNS
    }
    shown.pop("bot_assist", None)
    if assistant := settings.assistants[role]:
        shown["bot_assist"] = assistant.name if is_debugging else assistant.name.partition(":")[0]
    if settings.give_up_at is None:
        shown.pop("give_up_at", None)
    if settings.is_free:
        shown["feedback_switches"] = "free"
    return shown


def transitions(run: Run) -> dict[str, str]:
    """Return what can follow an episode."""
    if run.is_over:
        return {}
    onward = "END" if run.current is run.series[-1] else "NEXT"
    if run.current.has_another(run.in_bonus):
        ways = {"BONUS" if run.in_bonus else "MAIN": "DEFAULT"} | (
            {onward: "GIVE_UP"} if run.current.may_give_up else {}
        )
    else:
        ways = {onward: "DEFAULT"}
    return ways | {"BONUS": "ACTIVATE"} if run.can_activate_bonus else ways


def _pieces(episode: Episode, is_debugging: bool, is_on_own_page: bool) -> list[Reply]:
    """Return the board's pieces. The Rule Game client must know what can move even under free feedback.

    It needs that to tell a pick from a move.
    """
    hides_all = is_on_own_page and episode.settings.is_free
    pieces = []
    for piece, allowed in zip(episode.engine.pieces, episode.engine._allowed, strict=True):
        buckets = allowed if is_debugging else EVERY_BUCKET if allowed or hides_all else 0
        pieces.append(_piece(piece, is_debugging) | {"buckets": BUCKETS_IN[buckets]})
    for piece, bucket in episode.engine.drops:
        pieces.append(_piece(piece, is_debugging) | {"buckets": (), "dropped": bucket})
    return pieces


def _piece(piece: Piece, is_debugging: bool) -> Reply:
    if piece.look.image and not is_debugging:  # its properties are what a rule may go by
        return {"id": piece.id, "x": piece.x, "y": piece.y, "image": piece.look.image, "label": piece.label}
    return piece_as_json(piece, label=piece.label)


def _attempt(episode: Episode, attempt: Attempt, is_debugging: bool) -> Reply:
    shown: Reply = {"pieceId": attempt.piece, "pos": episode.pieces[attempt.piece].cell, "code": attempt.code}
    shown["mover"], shown["didFollow"] = attempt.mover, attempt.followed
    if attempt.bucket is not None:
        shown["bucketNo"] = attempt.bucket
    if is_debugging:
        shown["RValue"] = attempt.r_value
    return shown


def _progress(run: Run, episode: Episode) -> Reply:
    deal, series = episode.deal, run.series[episode.deal.series]
    before = sum(len(run.series[number].episodes) for number in range(run.list.chain(deal.series).start, deal.series))
    shown = {
        "seriesNo": deal.series,
        "episodeNo": deal.number,
        "displaySeriesNo": run.list.shown_number(deal.series),
        "displayEpisodeNo": before + deal.number,
        "totalBoardsPredicted": _boards_predicted(run),
        "bonus": deal.is_bonus,
        "bonusEpisodeNo": series.bonus_episodes.index(episode) if deal.is_bonus else 0,
        "canActivateBonus": run.can_activate_bonus,
    }
    return shown | {"movesLeftToStayInBonus": episode.moves_left} if deal.is_bonus else shown


def _boards_predicted(run: Run) -> int:
    if run.is_over:
        return 0
    series, chain = run.current, [run.series[number] for number in run.list.chain(run.series_number)]
    before = sum(len(link.episodes) for link in chain if link.number < series.number)
    if run.in_bonus and series.settings.bonus:
        return before + len(series.episodes) - len(series.bonus_episodes) + series.settings.bonus.boards
    return before + sum(link.settings.max_boards for link in chain if link.number >= series.number)


def _score(run: Run, episode: Episode, role: int) -> Reply:
    settings, streak, series = episode.settings, episode.streaks[role], run.series[episode.deal.series]
    rewards = [(series.reward(role), series.factor(role)) for series in run.series[: run.current.number + 1]]
    counted = [attempt for episode in series.episodes for attempt in episode.attempts if attempt.is_counted]
    shown = {
        "totalRewardEarned": sum(reward for reward, _ in rewards),
        "totalRewardEarnedPartner": run.reward(1 - role) if run.list.kind == "adve" else 0,
        "rewardRange": (round_half_up(settings.min_points), round_half_up(episode.points(role))),
        "rewardsAndFactorsPerSeries": rewards,
        "lastStretch": streak.length,
        "lastR": streak.likelihood,
        "factorAchieved": series.factor(role),
        "factorPromised": streak.promised,
        "justReachedX2": streak.just_reached == 2,
        "justReachedX4": streak.just_reached == 4,
        "faces": [not attempt.code for attempt in counted],
        "facesMine": [attempt.mover == role for attempt in counted],
    }
    return shown | {"incentive": settings.incentive} if settings.incentive else shown


def _debug_fields(run: Run, episode: Episode) -> Reply:
    judge, rules = episode.engine._judge, episode.settings.rules
    assert isinstance(judge, Interpreter)
    row_counter, *counters = ("*" if count < 0 else str(count) for count in (judge.row_counter, *judge.counters))
    lines = [line for line in map(str.strip, rules.text.splitlines()) if line and not line.startswith("#")]
    orders = len(lines) - len(rules.rows)
    return {
        "rulesSrc": {"orders": lines[:orders], "rows": lines[orders:]},
        "ruleLineNo": judge.row,
        "explainCounters": f"{row_counter} / {','.join(counters)}",
        "ruleSetName": episode.settings.rule_id,
        "trialListId": run.list.name,
    }
