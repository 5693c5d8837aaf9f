"""Words that the GM's side made, checked before the players read them."""

import re
from collections.abc import Sequence

from ledger.errors import LedgerError, Refused
from ledger.history import names
from ledger.reading.covers import OPEN
from ledger.reading.reader import Reader
from ledger.store.story import roster

_GUARDED = (
    *("--hidden", "--secret", "--npc", "--count", "--like", "--encounter"),
    *("bestiary", "encounter"),
)
"""The refusal of a line with one of these may name a secret."""


def _ever_named(reader: Reader) -> list[roster.Stint]:
    story = reader._story
    return roster.named(story, {names.key(name) for name in roster.every_name(story)})


def hidden_in(reader: Reader, text: str) -> list[str]:
    """To warn the GM: those out of this reader's sight whom some text names, in whole or by a word
    of their name that isn't a short one."""
    stints, words, shows = _ever_named(reader), names.words(text), reader._screen.shows
    known = {word for stint in stints if shows(stint.id) for word in names.words(stint.name)}

    def is_named(name: str) -> bool:
        own = names.words(name)
        in_whole = any(words[at : at + len(own)] == own for at in range(len(words)))
        telling = (word for word in own if len(word) > 3 and word not in known)
        return in_whole or any(word in words or f"{word}s" in words for word in telling)

    return sorted({stint.name for stint in stints if not shows(stint.id) and is_named(stint.name)})


def fit_for(reader: Reader, error: LedgerError, line: Sequence[str]) -> LedgerError:
    """The GM's refusal if no name or number in it can be a secret's, and otherwise a blank one."""
    screen, message = reader._screen, f"{error.message} {error.hint}"
    typed = {word for word in names.words(f"{message} {' '.join(line)}"[:20_000]) if len(word) > 2}
    hidden = [stint.name for stint in _ever_named(reader) if not screen.shows(stint.id)]
    numbers = {int(number) for number in re.findall(r"\d{1,9}", message)}
    may_be_secret = (
        screen.standing(error.about) != OPEN
        or any(word.lower().startswith(_GUARDED) for word in line)
        or any(screen.guards(number) for number in numbers if 0 < number <= reader.known)
        or any(name in message for name in hidden)
        or any(part.startswith(w) for name in hidden for part in names.words(name) for w in typed)
    )
    if may_be_secret:
        return Refused("The ledger refused that", "The GM can run it in private to see why.")
    return Refused(error.message, error.hint)
