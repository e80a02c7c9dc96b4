"""Every bundled game with every general bot, through `run`, `check`, `watch` and a live table with a coach."""

import itertools
import re

import pytest
from hosting import Person, command, id_of, serving
from support import BRIEF

import playbench
from playbench.bots.registry import GENERAL_BOTS, PRESETS
from playbench.loader.find_game import bundled_games
from playbench.server.settings import Settings
from playbench.tables.service import TableService

GAMES = sorted(bundled_games())
BOTS = [bot for bot in [*GENERAL_BOTS, *PRESETS, "phase-space"] if bot != "selfplay"]
"""`selfplay` would first have to learn each game. It has tests of its own."""
MUCH_LIKE_OTHERS = ("medium", "mcts", "random-weighted")
"""They run the same code as `easy`, `hard` and `random`, so the slower tests leave them out."""
ONLY_FOR = {"solver": {"costume"}, "tree": {"costume"}, "phase-space": {"golf"}}
"""These need a puzzle without luck, questions to ask, and a simulation of a continuous decision."""

SHORT = BRIEF | {
    "costume": {"max_moves": 30},
    "deck-builder": {"turn_limit": 2},
    "golf": BRIEF["golf"] | {"stroke_cap": 3},
    "harbour": {"rounds": 1},
    "hearts": {"first_pass": "none"},
    "no-thanks": {"highest_card": 16},
    "pig": {"goal": 12},
    "stowaway": {"tokens": 1},
}
HASTY = {"greedy": ":samples=1"} | dict.fromkeys(["mcts", *PRESETS], ":simulations=3:horizon=2")
HASTY_IN = {"golf": dict.fromkeys(["phase-space", *PRESETS], ":samples=40"), "hidden-rules": {"hard": ""}}

CELLS = [(game, bot) for game in GAMES for bot in BOTS if game in ONLY_FOR.get(bot, GAMES)]
every_cell = pytest.mark.parametrize(("game", "bot"), CELLS)
distinct_cells = pytest.mark.parametrize(("game", "bot"), [cell for cell in CELLS if cell[1] not in MUCH_LIKE_OTHERS])


def hasty(game, bot):
    return bot + (HASTY | HASTY_IN.get(game, {})).get(bot, "")


@every_cell
def test_run(game, bot):
    result = playbench.run(game, 2, bots=hasty(game, bot), params=SHORT.get(game), workers=1, quiet=True)
    assert (result.games, result.failures, result.notices) == (2, [], [])
    assert {seat.bot for seat in result.seats} == {hasty(game, bot)}
    assert result.stats["decisions"].mean > 0


@pytest.mark.parametrize(("game", "bot"), sorted({(game, bot) for game in GAMES for bot in BOTS} - set(CELLS)))
def test_a_bot_that_does_not_apply_says_why(game, bot):
    """Luck may show only in play."""
    try:
        why = playbench.run(game, 1, bots=bot, params=SHORT.get(game), workers=1, quiet=True).failures[0].message
    except playbench.InputError as error:
        why = str(error)
    assert bot in why


@pytest.mark.parametrize("game", GAMES)
def test_check(game):
    bots = [hasty(game, bot) for bot in BOTS if (game, bot) in CELLS and bot not in (*MUCH_LIKE_OTHERS, "hard")]
    checkup = playbench.check(
        game, 1, players=len(playbench.start(game).view()["players"]), bots=bots, params=SHORT.get(game)
    )
    assert set(checkup.outcomes.values()) == {"passed"}, checkup
    assert checkup.findings == []


@distinct_cells
def test_watch(game, bot):
    changes = [f"--set={name}={value}" for name, value in SHORT.get(game, {}).items()]
    shown = command("watch", game, "--bots", hasty(game, bot), "--debug", *changes)
    assert shown.exit_code == 0, shown.output
    assert f"seat 0: {hasty(game, bot)}" in shown.output
    assert re.search(r"Seat 0(, confidence \d+%)?: \w", shown.output)
    assert "Scores: " in shown.output


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """It has no C compiler, as each table would be over long before the build that it had begun."""
    database = tmp_path_factory.mktemp("matrix") / "tables.db"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CC", "none")
        with TableService(str(database), Settings(bot_pause=0)) as service, serving(service) as url:
            yield service, url


@distinct_cells
def test_a_live_table_with_a_coach(game, bot, site):
    """A person follows the bot's advice, until the same bot has moved in another seat."""
    service, url = site
    if game not in {edition.game for edition in service.library.games()}:
        service.library.offer([game])
    seats = service.library.latest(game).edition.seats
    rivals = [f"bot:{hasty(game, bot)}"] * (min(max(seats), max(2, min(seats))) - 1)
    person = Person(url, "Guest")
    table = person.open(game, "me", *rivals, coach=hasty(game, bot), params=BRIEF.get(game, {}))
    for followed in itertools.count():
        service.tasks.run(id_of(table))
        view = person.get(table)
        if view["status"] == "ended" or (0 < followed < view["step"] if rivals else followed == 2):
            break
        assert view["advice"]["label"], view["advice"]
        person.move(table, view["advice"]["choice"])
    assert followed
    assert (view["trouble"], person.chat(table)) == ("", [])  # where a failed bot would be told of
