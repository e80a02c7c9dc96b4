"""What a learner observes of the Game of Hidden Rules: a row of whole numbers for each piece that was dealt."""

from collections.abc import Mapping
from typing import Final

import numpy as np
from gymnasium import spaces

from playbench.hidden_rules.board import BUCKETS, EVERY_BUCKET, SIDE
from playbench.hidden_rules.boards.generators import PlainBoards
from playbench.hidden_rules.boards.images import features_of
from playbench.hidden_rules.kernel.batch import Batch
from playbench.hidden_rules.kernel.program import Array

_COLUMNS: Final = ("on_board", "may_move", "refused", "turn", "bucket", "x", "y")
_ON_BOARD, _MAY_MOVE, _REFUSED, _TURN, _BUCKET, _X, _Y = range(len(_COLUMNS))


class BoardTable:
    def __init__(self, batch: Batch) -> None:
        boards = batch.boards
        self._batch = batch
        self.slots = max(1, boards.most_pieces())
        is_plain = isinstance(boards, PlainBoards)
        self.features = dict(
            boards.features() if is_plain else features_of(one.properties for one in boards.typical_looks())
        )
        """The values of each property. A column holds a position among them, from 1, or 0 for any other."""
        self.columns = [*_COLUMNS, *self.features]
        self._numbers = {
            name: {value: at for at, value in enumerate(values, 1)} for name, values in self.features.items()
        }
        self._as_dealt = np.zeros((len(batch.states), self.slots, len(self.columns)), np.int16)
        self._known = np.array([self._traits(look.properties) for look in batch.looks], np.int16)

    def space(self) -> spaces.Box:
        highs = [1, 1, EVERY_BUCKET, self.slots, len(BUCKETS), SIDE, SIDE, *map(len, self.features.values())]
        return spaces.Box(0, np.tile(np.array(highs, np.int16), (self.slots, 1)), dtype=np.int16)

    def note_boards(self, which: Array) -> None:
        """Call it once they are dealt."""
        states, slots = self._batch.states, self.slots
        is_dealt = np.arange(slots) < states["pieces"][which, None]
        rows = np.zeros((len(which), slots, len(self.columns)), np.int16)
        y, x = np.divmod(states["cell"][which, :slots] - 1, SIDE)
        rows[..., _ON_BOARD], rows[..., _X], rows[..., _Y] = 1, x + 1, y + 1
        if self._batch.looks:
            rows[..., len(_COLUMNS) :] = self._known[states["look"][which, :slots]]
        else:
            for row, number in zip(rows, which.tolist(), strict=True):
                for slot, look in enumerate(self._batch.looks_on(number)):
                    row[slot, len(_COLUMNS) :] = self._traits(look.properties)
        self._as_dealt[which] = rows * is_dealt[..., None]

    def observe(self) -> tuple[Array, Array]:
        """The tables, and the masks of the actions that are worth a try."""
        states, tables = self._batch.states, self._as_dealt.copy()
        turn, bucket, allowed, refused = (
            states[name][:, : self.slots] * self._as_dealt[..., _ON_BOARD]
            for name in ("turn", "bucket", "allowed", "refused")
        )
        tables[..., _ON_BOARD] &= turn == 0
        tables[..., _MAY_MOVE] = tables[..., _ON_BOARD] if self._batch.is_free else allowed > 0
        tables[..., _REFUSED], tables[..., _TURN], tables[..., _BUCKET] = refused, turn, bucket + (turn > 0)
        return tables, np.repeat(tables[..., _MAY_MOVE].astype(np.int8), len(BUCKETS), axis=1)

    def _traits(self, properties: Mapping[str, str]) -> list[int]:
        return [
            numbers.get(properties[name], 0) if name in properties else 0 for name, numbers in self._numbers.items()
        ]
