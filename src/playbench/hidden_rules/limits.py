"""How large a rule or a board may be. Each limit is checked before the time or the memory is spent."""

from typing import Final

MOST_RULE_BYTES: Final = 100_000
MOST_DATA_BYTES: Final = 2_000_000
"""Of a board file, a trial list or a table of properties."""
MOST_NESTING: Final = 50
MOST_PAIRS: Final = 10_000
"""That one operator may combine, which is also the most values that it can yield."""
MOST_PIECES: Final = 1_000
