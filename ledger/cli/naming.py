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
    for at, (flag, name, number) in enumerate(zip(words, words[1:], words[2:], strict=False)):
        if flag == "--":
            return
        if flag in _TAKE_A_NAME and number.isdecimal():
            if completes(run.lens(player=player).cast, name, number):
                raise Rejoined([*words[: at + 1], f"{name} {number}", *words[at + 3 :]])
