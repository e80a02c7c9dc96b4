"""Many deep copies of one object, for much less than a `Copier` takes for each."""

from typing import Any, Final

from playbench.core.attributes import force_attribute, slots_of
from playbench.core.copying import Copier, Layout, is_atom, layout_of

# How a link is made.
_ITEM: Final = 0
_MEMBER: Final = 1
_SLOT: Final = 2
_FROZEN_SLOT: Final = 3
_ENTRY: Final = 4

_SHARED: Final = -1


class _Sharer(Copier):
    def clone(self, value: Any) -> Any:
        return value


class _Piece:
    """An object of which each copy gets its own, at first shallow."""

    def __init__(self, original: Any, layout: Layout | None) -> None:
        self.original = original
        self.layout = layout
        self.contents = original
        """What a list, dict or set starts with."""


class _Link:
    """A reference from one piece to another, by their numbers. `key` and `value` stand in for those `_SHARED`."""

    def __init__(self, how: int, holder: int, key: Any, key_piece: int, value: Any, value_piece: int) -> None:
        self.how = how
        self.holder = holder
        self.key = key
        self.key_piece = key_piece
        self.value = value
        self.value_piece = value_piece


class Mould:
    """Finds out once what `master` is made of and what refers to what. The master must not change afterwards."""

    def __init__(self, master: object, shared: dict[int, Any]) -> None:
        self.is_sound = True
        """False if something in the master takes a `Copier`, such as a lambda or a tuple that holds a player."""
        self._shared = shared
        self._sharer = _Sharer(shared)
        self._pieces: list[_Piece] = []
        self._numbers: dict[int, int] = {}
        self._links: list[_Link] = []
        self._hashing: list[_Link] = []
        """These are made last, as a key's hash may depend on the others."""
        self._number_of(master)
        surveyed = 0
        while surveyed < len(self._pieces):
            self._survey(surveyed, self._pieces[surveyed])
            surveyed += 1
        self._links += self._hashing

    def cast(self) -> Any:
        """A copy of the master."""
        twins = [self._shallow(piece) for piece in self._pieces]
        for link in self._links:
            holder = twins[link.holder]
            key = link.key if link.key_piece == _SHARED else twins[link.key_piece]
            value = link.value if link.value_piece == _SHARED else twins[link.value_piece]
            if link.how == _SLOT:
                setattr(holder, key, value)
            elif link.how == _ITEM:
                holder[key] = value
            elif link.how == _ENTRY:
                holder.__dict__[key] = value
            elif link.how == _MEMBER:
                holder.add(key)
            else:
                force_attribute(holder, key, value)
        return twins[0]

    def _shallow(self, piece: _Piece) -> Any:
        original, layout = piece.original, piece.layout
        if layout is None:
            if isinstance(original, list):
                return original.copy()
            return set(piece.contents) if isinstance(original, set) else piece.contents.copy()
        twin = layout.new(type(original))
        self._sharer.fill(twin, original, layout)
        if layout.has_dict:
            twin.__dict__.update(original.__dict__)
        return twin

    def _number_of(self, value: Any) -> int:
        if is_atom(value) or id(value) in self._shared:
            return _SHARED
        if id(value) not in self._numbers:
            layout = None if type(value) in (list, dict, set) else layout_of(type(value))
            if layout is not None and (layout.is_unchanging or not layout.is_ordinary):
                self.is_sound = self.is_sound and Copier(self._shared).clone(value) is value
                return _SHARED
            self._numbers[id(value)] = len(self._pieces)
            self._pieces.append(_Piece(value, layout))
        return self._numbers[id(value)]

    def _survey(self, number: int, piece: _Piece) -> None:
        original, layout = piece.original, piece.layout
        if layout is not None:
            kind: type = type(original)
            for name in slots_of(kind):
                self._link(_FROZEN_SLOT if layout.is_frozen else _SLOT, number, name, getattr(original, name, None))
            if layout.has_dict:
                for name, value in original.__dict__.items():
                    self._link(_ENTRY, number, name, value)
        elif isinstance(original, list):
            for position, item in enumerate(original):
                self._link(_ITEM, number, position, item)
        elif any(self._number_of(key) != _SHARED for key in original):
            piece.contents = type(original)()
            for key in original:
                how, value = (_ITEM, original[key]) if isinstance(original, dict) else (_MEMBER, None)
                self._hashing.append(_Link(how, number, key, self._number_of(key), value, self._number_of(value)))
        elif isinstance(original, dict):
            for key, item in original.items():
                self._link(_ITEM, number, key, item)
        else:
            piece.contents = list(original)  # added one by one, as a `Copier` does, they come out in the same order

    def _link(self, how: int, holder: int, key: Any, value: Any) -> None:
        target = self._number_of(value)
        if target != _SHARED:
            self._links.append(_Link(how, holder, key, _SHARED, value, target))
