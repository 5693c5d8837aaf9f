"""Two campaigns that differ only in their secrets. Players must not be able to tell them apart.

Each step of the story is a line for the first twin and a line for the second. Where one records
fewer events, entries in the bestiary make up the number, so that visible events have the same
numbers in both.
"""

import random
import re
from contextlib import ExitStack

from ledger import Campaign

SECRET_WORDS = ("shade", "wraith", "vampire", "lich", "cursed", "mayor", "smugglers", "plot")
_SHEETS = {  # A player's character, the first twin's foe, and the second twin's.
    "5e": ("--hp 400", "--hp 7000 --ac 11", "--hp 9000 --ac 15 --resist fire"),
    "combined": ("--endurance 200 --drive 3", "--endurance 800", "--endurance 990 --drive 5"),
}
_CHANCE = re.compile(
    r"(?:[0-9a-f]{8}-\d+-)?[0-9a-f]{16,}"  # Receipts and hashes.
    r'|data-campaign="\w+"|\d\d:\d\d(?::[\d.]+)?'
)


def without_chance(text):
    return _CHANCE.sub("", text)


class _Twins:
    def __init__(self, campaigns, game, seed):
        self.campaigns, self.game, self.random = campaigns, game, random.Random(seed)
        self.hits, self.secrets, self.length = [], [], 1

    def play(self, first, second=..., player=None):
        """None is no line. Gives the number of the first event."""
        lines, number = (first, first if second is ... else second), self.length + 1
        replies = [
            c.run(line or "", player=player) for c, line in zip(self.campaigns, lines, strict=True)
        ]
        assert all(reply.ok for reply in replies), (lines, [reply.text for reply in replies])
        lengths = [campaign.status().view.known_at for campaign in self.campaigns]
        self.length = max(lengths)
        for campaign, length in zip(self.campaigns, lengths, strict=True):
            for _ in range(self.length - length):
                assert campaign.run(f"bestiary add Filler {_SHEETS[self.game][0]}").ok
        return number

    def begin(self):
        own, foe, other_foe = _SHEETS[self.game]
        self.play(f"add Ada {own}"), self.play(f"add Bram {own}"), self.play("seat Kim ada")
        self.play(f"add Ogre --npc {foe}", f"add Ogre --npc {other_foe}")
        self.play(f"add Shade --hidden {foe} --initiative 12", f"add Wraith --hidden {other_foe}")
        slip = self.play(f'add "Vampire Lord" --npc {foe}', f'add "Lich King" --npc {foe}')
        self.play("hit ada 1 --by vampire", "hit ada 1 --by lich")
        self.play(f'amend {slip} --name "Old man"')
        self.play("rename ogre Vampire", "rename ogre Lich"), self.play("undo")
        self.play(
            f'encounter add "The mayor\'s ambush" Shadeling --hidden {foe}',
            f"encounter add Smugglers Wraithling --hidden --count 2 {foe}",
        )
        self.play("session start"), self.play("counter ada --is slots --max 90")
        self.play("counter ogre --is plot --max 90", None)
        self.play('combat start "The mayor\'s ambush"', "combat start Smugglers")
        self.play("initiative ada 15 bram 9 ogre 5"), self.play("next ada")

    def public_step(self):
        amount, who = self.random.randint(1, 9), self.random.choice(["ada", "bram", "ogre"])
        line = self.random.choice(
            [f"hit {who} {amount} --by old", f"hit {who} {amount}", "round", f"next {who}"]
        )
        number = self.play(line)
        self.hits += [number] if line.startswith("hit") else []

    def secret_step(self):
        first, second = self.random.choice(
            [
                ("note plot --secret", None),
                ("hit shade 3 --by ada", None),
                ("hit shade 2 shadeling 1", "note smugglers --secret"),
                ("next shade", None),
                (None, "next wraith"),
                ("condition ada --is cursed --secret --rounds 2", None),
                (None, "condition ogre --is cursed --secret"),
                ("spend ogre plot", None),
            ]
        )
        self.secrets.append((self.play(first, second), first, second))

    def half_secret_step(self):
        self.hits.append(
            self.play("hit bram 2 --by shade --note plot", "hit bram 2 --by wraith --note lich")
        )

    def correction(self):
        number = self.hits.pop(self.random.randrange(len(self.hits)))
        line = self.random.choice(
            [f"amend {number} 11", f"undo {number}", f"hit ada 1 --before {number}"]
        )
        self.play(f"dispute {number} Wrong --amend 12", player="Kim"), self.play(line)

    def secret_correction(self):
        number, *lines = self.secrets.pop(self.random.randrange(len(self.secrets)))
        self.play(*(line and f"undo {number} --reason plot" for line in lines))

    def chapter(self):
        self.hits.append(self.play("hit ada 5 --by ogre"))
        steps = [self.public_step] * 5 + [self.secret_step] * 6 + [self.half_secret_step]
        for step in self.random.sample(steps, len(steps)):
            step()
        self.correction(), self.secret_correction()
        self.play("note plot --secret --before 5", None)

    def end(self):
        self.play("condition old --is prone"), self.play("retire old")
        self.play("combat end"), self.play("pass 1 day --rest"), self.play("session end")
        (
            self.play("session start"),
            self.play("combat start Tavern --as Brawl", "combat start Brawl"),
        )
        self.play("initiative ada 15 bram 9 ogre 5"), self.play("initiative shade 12", None)
        self.play("hit ada 250"), self.play("next ada"), self.play("next shade", None)
        self.play("condition bram --is dazed --rounds 3"), self.play("hit shade 1", None)


def make(folder, game, seed):
    """Gives the two files, and how many events each holds."""
    paths = [folder / "first.db", folder / "second.db"]
    with ExitStack() as stack:
        campaigns = [
            stack.enter_context(Campaign.create(path, "Twin", game=game, author="gm"))
            for path in paths
        ]
        twins = _Twins(campaigns, game, seed)
        twins.begin(), twins.chapter(), twins.chapter(), twins.end()
    return paths, twins.length
