"""A bot of format 1, whose game holds values of every kind. `learned/` may not change."""

from pathlib import Path

import playbench

KEPT = Path(__file__).parent / "learned"


def test_a_stored_bot_still_knows_its_rules_and_plays_as_it_did():
    result = playbench.run(KEPT / "jumble.py", 12, bots=f"selfplay:{KEPT / 'jumble.bot'}", workers=1, quiet=True)
    assert result.notices == []
    assert [seat.mean_score for seat in result.seats] == [7.533370728086327, 6.55786504427377, 6.6907831937755775]
