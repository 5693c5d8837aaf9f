"""Fifth edition's hit points and death saves written a second time, for `naive.py`."""

LISTS = ("resist", "vulnerable", "immune")
WEAPONS = ("bludgeoning", "piercing", "slashing")


class Naive:
    """One point of damage at a time. A method returns False where the rules refuse it."""

    def __init__(self, hp, mortal):
        self.hp = self.max_hp = hp
        self.temp_hp, self.saves, self.stable, self.dead = 0, "", False, False
        self.lists, self.mortal = dict.fromkeys(LISTS, ()), mortal
        self.sheet_hp, self.asleep, self.waited = hp, False, 0
        self.lent, self.fell = [], False

    death_successes = property(lambda self: self.saves.count("+"))
    death_failures = property(lambda self: min(3, self.saves.count("-")))

    def take(self, kind, *args, **options):
        if self.dead and not options.get("alive"):
            return False
        self.fell, out = False, (self.stable, self.asleep)
        if getattr(self, kind)(*args, **options) is False:
            return False
        self.hp = min(self.hp, self.max_hp)
        if self.death_successes == 3:
            self.bandage()
        if self.hp:
            self.saves, self.stable = "", False
        self.asleep &= self.hp > 0
        self.dead |= self.death_failures == 3 or not self.max_hp
        if self.fell or out != (self.stable, self.asleep):
            self.waited = 0
        return True

    def set(self, hp=None, **lists):
        more, self.lists = (hp or self.sheet_hp) - self.sheet_hp, self.lists | lists
        self.sheet_hp, self.max_hp = self.sheet_hp + more, max(0, self.max_hp + more)

    def drain(self, points):
        self.max_hp = max(0, self.max_hp - points)

    def types(self, key):
        return [*dict.fromkeys([*self.lists[key], *(t for e in self.lent for t in e.get(key, ()))])]

    def net(self, damage, type, half, ignore, magical):
        names = {type, "all", "nonmagical" if type in WEAPONS and not magical else "all"}
        resist, vulnerable, immune = (names & {*self.types(key)} for key in LISTS)
        return 0 if immune else damage >> half >> bool(resist and not ignore) << bool(vulnerable)

    def hit(
        self,
        damage,
        type=None,
        half=False,
        critical=False,
        plus=(),
        ignore_resistance=False,
        knock_out=False,
        magical=False,
    ):
        parts = [(damage, type), *((int(one.split()[0]), one.split()[1]) for one in plus)]
        by_type = {type: sum(n for n, own in parts if own == type) for _, type in parts}
        damage = sum(self.net(n, t, half, ignore_resistance, magical) for t, n in by_type.items())
        was_up, spare = self.hp > 0, 0
        for _ in range(damage):
            if self.temp_hp:
                self.temp_hp -= 1
            elif self.hp:
                self.hp -= 1
            else:
                spare, self.stable = spare + 1, False
        if knock_out and was_up and not self.hp:
            self.hp, self.asleep, self.fell = 1, True, True
        elif spare >= self.max_hp or (was_up and not self.hp and self.mortal):
            self.dead = True
        elif spare and not was_up:
            self.saves += "--" if critical else "-"

    def save(self, d20, bonus=0):
        if self.hp or self.stable:
            return False
        self.hp = int(d20 == 20)
        self.saves += "--" if d20 == 1 else "-" if d20 + bonus <= 9 else "+"
        return True

    def heal(self, points):
        self.hp += points
        self.asleep &= not points

    def temp(self, points, replace=False):
        if replace or points > self.temp_hp:
            self.temp_hp = points

    def bandage(self):
        if (self.hp or self.stable) and not self.asleep:
            return False
        self.saves, self.stable, self.asleep = "", True, False
        return True

    def rest(self, short=False):
        if not self.hp:
            return False
        if not short:
            self.hp = self.max_hp = self.sheet_hp
            self.temp_hp = 0
        self.asleep = False
        return True

    def wait(self, minutes):
        self.waited += minutes
        if self.stable and self.waited >= 240:
            self.hp = 1
        self.asleep &= self.waited < 60

    def die(self):
        self.hp, self.stable, self.dead = 0, False, True

    def overrule(self, reason, hp=None, alive=False):
        if self.dead:
            self.dead, self.saves = False, ""
        self.max_hp = self.max_hp or self.sheet_hp
        self.hp, self.asleep = (self.hp, self.asleep) if hp is None else (hp, False)
