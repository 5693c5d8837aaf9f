"""Random commands of every kind, for the property tests."""

import json
from contextlib import suppress

from ledger import Refused
from tests.support.naive import PLACELESS

GAMES = ("combined", "blacksad", "bastards", "5e")
NAMES = ("Ada", "Bo", "Cy", "Dot", "Eve")
HOUSE = {
    "drive-rounding": ("up", "down"),
    "drive-lost-from": ("cap", "maximum"),
    "dying-rounds": (0, 1, 2),
    "badly-injured-cap": (1, 2),
    "stabilise": ("bandage", "heal"),
    "wound-tn": ("6,7,8,9,10", "7,7,9,9,10"),
    "wound-bleed": ("0,1,2,3,4", "1,1,1,2,9"),
    "fatigue-stacks": ("no", "yes"),
    "severe-level": (1, 2, 4, 6),
    "blood-pool": (2, 8, 30),
    "rest-blood": (0, 2, 5),
    "keep-initiative": ("no", "yes"),
}
WEIGHTS = {
    "hit": 12,
    "add": 3,
    "round": 5,
    "drive": 3,
    "rest": 3,
    "bandage": 3,
    "heal": 2,
    **dict.fromkeys(("fatigue", "roll", "set", "overrule", "die", "retire", "return_"), 1),
    **dict.fromkeys(
        ("rename", "hide", "reveal", "start_session", "end_session", "start_combat"), 1
    ),
    **dict.fromkeys(("initiative", "counter", "spend"), 2),
    **dict.fromkeys(("next", "condition"), 4),
    **dict.fromkeys(("regain", "pass_", "bestiary_add", "encounter_add"), 1),
    "end_combat": 1,
    "bleed": 2,
    "note": 1,
    "set_rule": 2,
}
WEIGHTS_5E = {
    **{kind: n for kind, n in WEIGHTS.items() if kind not in ("drive", "fatigue", "bleed")},
    "save": 4,
    "temp": 1,
    "drain": 1,
    "pass_": 3,
    "set_rule": 1,
}
HOUSE_5E = {"keep-initiative": ("no", "yes"), "npc-death-saves": ("no", "yes")}
_BLACKSAD = {"endurance", "max_resistance", "protection", "drive", "health", "resistance"}
_BLACKSAD |= {"ignore_protection", "successes", "pierce"}
_BASTARDS = {"level", "bleed", "wound", "amount", "blood_lost", "dice", "combat_pool"}


def records(campaign):
    return list(campaign._unit.log.onward(1, campaign._unit.log.length()))


def _options_of_5e(rng, kind, shared):
    def types():
        return rng.sample(("fire", "slashing", "nonmagical", "all"), rng.randint(1, 2))

    defences = {rng.choice(("resist", "vulnerable", "immune")): types() for _ in range(2)}
    sheet = {"hp": rng.randint(4, 14), **defences}
    switches = ("half", "critical", "ignore_resistance", "knock_out", "magical")
    own = {
        **dict.fromkeys(("add", "bestiary_add", "set"), sheet),
        "hit": dict.fromkeys(switches, True) | {"plus": [f"{rng.randint(0, 5)} fire"]},
        "condition": defences,
        "rest": {"short": True},
        "temp": {"replace": True},
        "overrule": {"hp": rng.choice((0, 5, 99))},
    }.get(kind, {})
    own |= {"type": rng.choice(("fire", "slashing"))} if kind == "hit" else {}
    barred = {*_BLACKSAD, *_BASTARDS, "location", "failed", "steps", "fully"}
    return {name: value for name, value in shared.items() if name not in barred} | own


def _options(rng, campaign, kind, log):
    ids = [r.number for r in log if r.kind == "add"] or [2]
    hits = [r.number for r in log if r.kind == "hit"] or [1]
    n = rng.randint
    sheet = {
        "endurance": n(1, 5),
        "max_resistance": n(0, 14),
        "protection": n(0, 2),
        "drive": n(0, 3),
        "combat_pool": n(0, 9),
    }
    possible = {
        "add": {**sheet, "npc": True, "hidden": True, "initiative": n(0, 3)},
        "bestiary_add": sheet | {"like": rng.choice(ids)},
        "encounter_add": {"count": 2, "hidden": True},
        "counter": {"refill": rng.choice(("turn", "combat", "short-rest", "rest"))},
        **{kind: {"heal": n(1, 2), "rest": True} for kind in ("pass", "pass_")},
        "hit": {
            "by": rng.choice(ids),
            "level": n(0, 5),
            "bleed": n(0, 3),
            "ignore_protection": True,
            "pierce": n(0, 2),
            "location": rng.choice(("arm", "leg")),
            "type": rng.choice(("blunt", "cutting")),
        },
        "drive": rng.choice(({"gain": n(1, 2)}, {"purpose": "luck"})),
        "bandage": {"wound": rng.choice(hits), "amount": n(0, 2), "failed": True, "by": ids[0]},
        "heal": rng.choice(
            (
                {"steps": n(1, 4), "wound": rng.choice(hits)},
                {"fully": True, "wound": rng.choice(hits)},
                {"resistance": n(1, 4)},
            )
        ),
        "condition": {"secret": True, "protection": n(1, 3)}
        | rng.choice(
            (
                *({"rounds": n(1, 3)}, {"rounds": n(9, 13)}),
                {"lasts": rng.choice(("1 minute", "2 minutes", "2 hours", "9 hours"))},
                *({"until": rng.choice(ids)}, {"through": rng.choice(ids)}),
            )
        ),
        "set": sheet,
        "overrule": {
            "health": rng.choice(("healthy", "injured", "dying")),
            "resistance": n(0, 12),
            "drive": n(0, 3),
            "blood_lost": n(0, 9),
            "alive": True,
        },
        "end_combat": {"clear": True},
        "note": {"about": n(1, len(log)), "secret": True},
    }.get(kind, {})
    if campaign.game == "5e":
        possible = _options_of_5e(rng, kind, possible)
    barred = {"blacksad": _BASTARDS, "bastards": _BLACKSAD}.get(campaign.game, ())
    chance = 0.6 if kind in ("set", "overrule", "condition", "counter", "pass_") else 0.25
    return {f: v for f, v in possible.items() if f not in barred and rng.random() < chance}


def tell(rng, campaign, kind=None, **placed):
    """Tries one story command. Returns its outcome, or None if it was refused."""
    log = records(campaign)
    weights, house = (WEIGHTS_5E, HOUSE_5E) if campaign.game == "5e" else (WEIGHTS, HOUSE)
    kind = kind or rng.choices(list(weights), list(weights.values()))[0]
    ids = [r.number for r in log if r.kind == "add"] or [2]
    options, who, game = _options(rng, campaign, kind, log), rng.choice(ids), campaign.game
    args = [who]
    if kind in ("add", "bestiary_add", "encounter_add"):
        args = ["Ambush", rng.choice(NAMES)] if kind == "encounter_add" else [rng.choice(NAMES)]
        options |= {"count": 2} if kind == "add" and rng.random() < 0.2 else {}
        if game != "bastards":
            options |= {"hp": 10} if game == "5e" else {"endurance": rng.randint(2, 5)}
        placed = {k: v for k, v in placed.items() if kind == "add" or k not in ("before", "after")}
    elif kind == "start_combat" and rng.random() < 0.3:
        args = ["Ambush"]
    elif kind == "counter":
        given = options | {"label": "shots", "max": rng.randint(1, 3)}
        options = {"off": "shots"} if rng.random() < 0.1 else given
    elif kind in ("spend", "regain"):
        args += ["shots", rng.choice((None, 1, 2))]
    elif kind == "pass_":
        args = [rng.randint(1, 3), rng.choice(("minutes", "hours", "hours", "days"))]
    elif kind == "save":
        args.append(rng.choice((1, 9, 10, 15, 20, "8+2", "18+2", "1+9", "20-15", "11-2")))
    elif game == "5e" and kind in ("heal", "temp", "drain", "roll"):
        args.append(rng.randint(0, 6))
    elif kind == "initiative":
        args.append(rng.choice((0, 1, 2, -1, 1.5, "out")))
    elif kind == "hit":
        amount = (
            rng.randint(0, 5) if game == "bastards" else rng.choice((0, 1, 2, 3, 4, 5, 7, 9, 16))
        )
        args = [rng.sample(ids, min(len(ids), rng.choice((1, 1, 1, 2)))), amount]
    elif kind == "rest" and rng.random() < 0.3:
        args, options = [], {"all": True}
    elif kind == "condition":
        name = rng.choice(("prone", "blind", "Concentrating on Fly"))
        options = {"off": name} if rng.random() < 0.3 else options | {"condition": name}
    elif kind == "fatigue":
        args.append(rng.randint(0, 4))
    elif kind == "roll":
        options = {"successes": 2} if game == "blacksad" else {"dice": [6, 7, 8, 9]}
    elif kind == "overrule":
        options["reason"] = "a ruling"
    elif kind == "rename":
        args.append(rng.choice(NAMES))
    elif kind == "note":
        args = ["a note"]
    elif kind == "set_rule":
        args = [key := rng.choice(list(house)), rng.choice(house[key])]
    elif kind in ("round", "bleed", "next") or kind.startswith(("start_", "end_")):
        args = []
    with suppress(Refused):
        return getattr(campaign, kind)(*args, **options, **placed)
    return None


def insert(rng, campaign):
    return tell(rng, campaign, **place(rng, records(campaign)))


def amend(rng, campaign):
    log = records(campaign)
    record = rng.choice([r for r in log if r.kind not in PLACELESS])
    fields, number = _options(rng, campaign, record.kind, log), None
    if "character" in record.body and rng.random() < 0.3:
        fields["target"] = rng.choice([r.number for r in log if r.kind == "add"])
    if record.kind in ("hit", "fatigue") and rng.random() < 0.7:
        number = rng.randint(0, 4) * rng.choice((1, 1, 3))
    elif record.kind == "rule":
        fields["value"] = rng.choice((HOUSE | HOUSE_5E)[json.loads(record.body)["key"]])
    elif record.kind in ("add", "rename") and rng.random() < 0.3:
        fields["name"] = rng.choice(NAMES)
    unset = [rng.choice(list(json.loads(record.body)) or ["note"])] if rng.random() < 0.2 else []
    with suppress(Refused):
        return campaign.amend(record.number, number, unset=unset, note="amended", **fields)
    return None


def turn(rng, campaign, verb, *, bare):
    log = records(campaign)
    pool = [r.number for r in log]
    if verb == "redo":
        pool = [n for r in log if r.kind == "undo" for n in json.loads(r.body)["events"]] or pool
    numbers = [] if bare else rng.sample(pool, min(len(pool), rng.choice((1, 1, 2, 3))))
    with suppress(Refused):
        return getattr(campaign, verb)(*numbers)
    return None


def assert_takes_back(campaign, expected):
    """A bare `undo` does, unless that would lift a secret or take our own side out of a merge."""
    try:
        outcome = campaign.undo()
    except Refused as refusal:
        assert not expected or "a secret" in refusal.message or "own events" in refusal.message
        return None
    assert json.loads(records(campaign)[-1].body)["events"] == expected
    return outcome


def stretch(rng, log, *, periods=True):
    """An event, a range or a period, more often a recent one."""
    first = max(rng.randint(1, len(log)) for _ in range(2))
    if (luck := rng.random()) < 0.3:
        return f"{first}-{min(len(log), first + rng.randint(0, 4))}"
    return period(rng) if periods and luck < 0.45 else first


def period(rng):
    return f"{rng.choice(('combat', 'session'))}:{rng.choice((1, 1, 2))}"


def place(rng, log):
    beside = period(rng) if rng.random() < 0.15 else rng.choice(log).number
    return {rng.choice(("before", "after")): beside}


def move(rng, campaign):
    log = records(campaign)
    with suppress(Refused):
        return campaign.move(stretch(rng, log), **place(rng, log))
    return None


def anything(rng, campaign):
    campaign.author = rng.choice(("ann", "ben"))
    if (luck := rng.random()) < 0.25:
        return (insert if luck < 0.125 else amend)(rng, campaign)
    if luck < 0.4:
        return turn(rng, campaign, "undo" if luck < 0.34 else "redo", bare=rng.random() < 0.4)
    return (move if luck < 0.46 else tell)(rng, campaign)


def play(rng, campaign, commands, step=anything):
    for _ in range(2):
        tell(rng, campaign, "add")
    for _ in range(commands):
        step(rng, campaign)
