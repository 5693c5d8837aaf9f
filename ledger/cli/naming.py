"""`--by thug 2` means Thug 2, which the parser can't know: it takes the campaign to tell."""

from ledger.campaign.words import completes
from ledger.cli.run import Run

_TAKE_A_NAME = ("--by", "--target", "--character")


class Rejoined(Exception):
    """The command line must be parsed again, with these words."""

    def __init__(self, words: list[str]) -> None:
        self.words = words


def rejoin(run: Run, *, player: bool) -> None:
    words = run.words
    for at, word in enumerate(words):
        if word == "--":
            return
        flag, joined, name = word.partition("=")
        rest = [name, *words[at + 1 :]] if joined else words[at + 1 :]
        if flag in _TAKE_A_NAME and len(rest) > 1 and rest[1].isdecimal():
            if completes(run.lens(player=player).cast, rest[0], rest[1]):
                raise Rejoined([*words[:at], flag, f"{rest[0]} {rest[1]}", *rest[2:]])
