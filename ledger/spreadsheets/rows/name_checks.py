"""Telling a character's name from a list, a group or a remark, which would invent a character."""

import re

_NOT_ONE_NAME = re.compile(
    r"[,;&+/?()=]| x ?\d| [-–—] |\d[-–]\d"
    r"|\b(?:to|and|or|in|on|at|with|for|from|by|each|all|both|twice|thrice|again)\b"
    r"|^(?:every(?:one|body)|(?:him|her|it|them)(?:sel(?:f|ves))?|self|same|ditto|unknown|hit)$"
    r"|^(?:the |his |her )?(?:left |right )?(?:head|face|neck|arm|hand|chest|body|back|leg|foot)$",
    re.IGNORECASE,
)
_GROUP = re.compile(
    r"^(?:the )?(?:[~x×]?\d+ ?[x×]? |(?:an)?other |(?:others|rest|party|group|enemies|allies)$)"
    r"|^(?:the |an? )?(?:two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|dozen|few"
    r"|several|some|many|more|most|multiple|various|remaining|unknown)\b.*(?:[^su]s|men|folk|ple)$"
    r"|\b(?:number|group|rest|bunch|couple|pair|lots?|dozens|half|one) of\b|^every |×\s?\d|\s\d+x$",
    re.IGNORECASE,
)
_LABELLED = re.compile(r"([^()\[\]]+?) ?(?:\(([^()\d]+)\)|\[([^\[\]]+)\])( \d+)?")
_REMARK = re.compile(
    r"\b(?:dead|dies|died|kill\w*|slain|down\w*|ko|out|unconscious|crit\w*|half|halved|doubled?"
    r"|sav(?:e|ed|es)|fail\w*|miss\w*|resist\w*|immune|heal\w*|temp\w*|total|attack|damage|x ?\d+"
    r"|\d+ ?x|maybe|prone|stunned)\b",
    re.IGNORECASE,
)


def unlabelled(text: str) -> str:
    """`Hesk (Scout)` without its bracket, if that reads as part of a name."""
    if len(text) <= 200 and (match := _LABELLED.fullmatch(text)):
        label = match[2] or match[3]
        if not (label[0].islower() or _REMARK.search(label) or _NOT_ONE_NAME.search(label)):
            return match[1] + (match[4] or "")
    return text


def could_be_one_name(text: str) -> bool:
    return not _NOT_ONE_NAME.search(unlabelled(text))


def could_be_added(text: str) -> bool:
    """Stricter, for someone whom nobody has introduced."""
    plain = unlabelled(text)[:200]
    return could_be_one_name(text) and not (_GROUP.search(plain) or "[" in plain)
