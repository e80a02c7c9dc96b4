"""What a name in an expression stands for."""

from typing import Final, NamedTuple

THIS: Final = "this"
LAST: Final = "last"
ALIKE: Final = "q"
NEARBY: Final = "Nearby"
REMOTEST: Final = "Remotest"
TEXT: Final = "text"
"""No name stands for this: it is the property under test, as it is written in its table."""

NAMES: Final = (THIS, LAST, "p", "pc", "ps", NEARBY, REMOTEST)
"""Those that mean something without a dot."""


class Reading(NamedTuple):
    """One thing that a rule can know about a move. It has one value, or none."""

    source: str
    field: str = ""
    """Empty for the whole record."""
    key: str = ""
    """For `ALIKE`: the field in which the remembered move must be like this one."""

    @property
    def is_record(self) -> bool:
        return self.source in (THIS, LAST, ALIKE) and not self.field

    @property
    def is_remembered(self) -> bool:
        return self.source in (LAST, ALIKE)

    @property
    def varies_with_bucket(self) -> bool:
        return self.key == "bucket" or (self.source == THIS and self.field in ("", "bucket"))


def reading_of(name: str) -> Reading | None:
    """None for a name that never has a value."""
    match name.split("."):
        case ["this" | "last" | "Nearby" | "Remotest" as source]:
            return Reading(source)
        case ["this" | "last" as source, field]:
            return Reading(source, field)
        case ["p"]:
            return Reading(LAST, "bucket")
        case ["pc"]:
            return Reading(ALIKE, "bucket", "color")
        case ["ps"]:
            return Reading(ALIKE, "bucket", "shape")
        case ["p", key]:
            return Reading(ALIKE, "bucket", key)
        case ["q", key]:
            return Reading(ALIKE, "", key)
        case ["q", key, field]:
            return Reading(ALIKE, field, key)
    return None
