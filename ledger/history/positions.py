"""Places in the story, as keys that sort as text, so that an insertion renumbers nothing.

An appended event's key is its number in eight hex digits. An inserted one's adds a hex fraction.
"""

from ledger.errors import Refused

START = "0"
FOREVER = "g"
LAST = "fz"
"""After every event, but short of `FOREVER`."""
_WHOLE = 8
# PostgreSQL can't index a much longer key. It is room for over 7,000 insertions in one gap.
_LONGEST = 2_000


def appended(number: int) -> str:
    return number.to_bytes(4).hex()  # Several times quicker than formatting it.


def is_inserted(position: str) -> bool:
    return len(position) > _WHOLE


def appended_before(position: str) -> int:
    """How far the log ran at an inserted event's place."""
    return int(position[:_WHOLE], 16)


def block(position: str) -> str:
    """What the positions in one run of 4,096 events start with."""
    return position[: _WHOLE - 3]


def between(low: str, high: str) -> str:
    width = max(len(low), len(high)) + 1
    if width > _LONGEST:
        raise Refused("Too many events are inserted at that place", "Choose a neighbouring event.")
    middle = (int(low.ljust(width, "0"), 16) + int(high.ljust(width, "0"), 16)) // 2
    key = f"{middle:0{width}x}".rstrip("0")
    # A whole number is an appended event's key, so step off it.
    return key if len(key) > _WHOLE else f"{middle | 1:0{width}x}"


def spread(low: str, high: str, count: int) -> list[str]:
    """By halves, so that the keys of a long stretch stay short."""
    if not count:
        return []
    middle = between(low, high)
    return [*spread(low, middle, count // 2), middle, *spread(middle, high, (count - 1) // 2)]


def just_before(position: str) -> str:
    """A bound that sorts after every earlier key and before this one. No event sits on it."""
    return position[:-1] + chr(ord(position[-1]) - 1) + FOREVER
