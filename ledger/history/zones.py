"""Time zones as people write them: GMT-5 is five hours behind Greenwich."""

import re
from datetime import timedelta, timezone, tzinfo

# Not CST, BST, IST or AST, each of which is in everyday use for several zones.
_NAMES = {
    -10: "HST", -9: "AKST", -8: "PST AKDT", -7: "MST PDT", -6: "MDT", -5: "EST CDT", -4: "EDT",
    -3: "BRT", 0: "Z UT UTC GMT WET", 1: "CET MEZ WEST", 2: "CEST MESZ EET SAST", 3: "EEST MSK",
    8: "AWST HKT SGT", 9: "JST KST", 9.5: "ACST", 10: "AEST", 10.5: "ACDT", 11: "AEDT",
    12: "NZST", 13: "NZDT",
}  # fmt: skip
_HOURS = {name: hours for hours, names in _NAMES.items() for name in names.split()}
_NAME = rf"(?<![a-z/])(?:{'|'.join(_HOURS)})(?![a-z/])"
# Left as text, so that only those who type a zone wait for them to be compiled.
_OFFSET = (
    rf"(?:{_NAME} ?|(?:(?<=:\d\d)|(?<=[ap]m)) ?(?=.\d))"
    r"([+−-]) ?(\d\d?)(?::?(\d\d))?(?: \(.*\)| [a-z]{3,5}$|(?= |$))"
)
_PLACE = r"(?<= )[A-Z][a-z]+(?:/[A-Z][A-Za-z_-]+){1,2}$"


def split(text: str) -> tuple[str, tzinfo | None]:
    """The text without its zone, and the zone. Raises ValueError for one that can't be."""
    zone: tzinfo
    if match := re.search(_OFFSET, text, re.IGNORECASE):
        hours, minutes = int(match[2]), int(match[3] or 0)
        if hours > 14 or minutes > 59:
            raise ValueError(text)
        zone = timezone(timedelta(hours=hours, minutes=minutes) * (1 if match[1] == "+" else -1))
    elif match := re.search(_PLACE, text):
        from zoneinfo import ZoneInfo

        try:
            zone = ZoneInfo(match[0])
        except (KeyError, OSError):
            raise ValueError(text) from None
    elif match := re.search(rf"(?ai){_NAME}(?! ?[+−-])", text):
        zone = timezone(timedelta(hours=_HOURS[match[0].upper()]))
    else:
        return text, None
    return f"{text[: match.start()].rstrip()}{text[match.end() :]}".strip(), zone
