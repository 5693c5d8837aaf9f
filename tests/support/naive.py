"""The rules and the meaning of history written a second time, as slowly and plainly as possible.

It shares no code with the ledger. It reads the stored events and replays them from nothing.
"""

import copy
import json
import math

import msgspec

from tests.support.naive_5e import LISTS, Naive

HEALTH = ["healthy", "bruised", "injured", "badly-injured", "dying"]
ASIDES = ("seat", "dispute", "settle", "prepare.foe")
PLACELESS = ("undo", "redo", "amend", "move", "unite", "merge", *ASIDES)
WHO = ("character", "by", "until", "through", "turn")
NOT_ON_THE_SHEET = ("max_resistance", "protection", "drive_pool", "npc", "ac", "initiative_bonus")
ROUNDS = {"round": 1, "minute": 10, "hour": 600, "day": 14_400, "week": 100_800}
RULES_CHANGED = ("hit", "die", "condition", "counter", "turn", "round", "pass", "rest")
RULES_CHANGED += ("combat-start", "combat-end")


class No(Exception):
    """The rules refuse it."""


def need(condition):
    if not condition:
        raise No


def maximum(c):
    return 3 * c["endurance"] if c["max_resistance"] is None else c["max_resistance"]


def cap(c, rules):
    e, worst = c["endurance"], int(rules["badly-injured-cap"]) * c["endurance"]
    return min(maximum(c), [math.inf, math.inf, 2 * e, worst, worst][c["health"]])


def hold(c, rules):
    c["resistance"] = min(c["resistance"], cap(c, rules))


def bleeding(c):
    return sum(wound["bleed"] for wound in c["wounds"])


def lose(c, amount, rules):
    pool = int(rules["blood-pool"])
    c["blood_lost"] = max(c["blood_lost"], min(pool, c["blood_lost"] + amount))


def hit(c, e, number, rules, game):
    lent = sum(held["given"].get("protection", 0) for held in c["conditions"].values())
    armour = (
        0 if e.get("ignore_protection") else max(0, c["protection"] + lent - e.get("pierce", 0))
    )
    net = max(0, e.get("damage", 0) - armour)
    severity = min(4, net // c["endurance"]) if game != "bastards" else 0
    c["resistance"] = max(0, c["resistance"] - net)
    c["health"] = min(4, c["health"] + severity)
    if severity:
        hold(c, rules)
    level = e.get("level", severity)
    if level and game != "blacksad":
        usual = int(rules["wound-bleed"].split(",")[level - 1]) - (e.get("type") == "blunt")
        wound = {"id": number, "level": level, "location": e.get("location")}
        wound |= {"type": e.get("type", "generic"), "bleed": e.get("bleed", max(0, usual))}
        c["wounds"].append(wound)
        c["impacts"].append([2 * level, 0, "old_rules" in e])


def drive(c, e, number, rules, game):
    if "gain" in e:
        need(c["pool"] is not None)
        c["drive"] = min(c["pool"], c["drive"] + e["gain"])
        return
    if c["pool"] is not None:
        need(c["drive"] > 0)
        c["drive"] -= 1
    if "purpose" not in e:
        need(c["resistance"] < cap(c, rules))
        lost = (cap(c, rules) if rules["drive-lost-from"] == "cap" else maximum(c)) - c[
            "resistance"
        ]
        c["resistance"] += (math.ceil if rules["drive-rounding"] == "up" else math.floor)(lost / 2)
        hold(c, rules)


def rest(c, e, number, rules, game):
    need(c["health"] < 4)
    c.update(resistance=cap(c, rules), fatigue=0, impacts=[], dice_spent=0)
    refill(c, "rest", "short-rest", *with_a_rest(e))
    if not bleeding(c):
        c["blood_lost"] = max(0, c["blood_lost"] - int(rules["rest-blood"]))


def bandage(c, e, number, rules, game):
    open_ = [w for w in c["wounds"] if w["bleed"] and e.get("wound", w["id"]) == w["id"]]
    helps = c["health"] == 4 and rules["stabilise"] == "bandage"
    need(open_ or (helps and "wound" not in e))
    if not e.get("failed"):
        for wound in open_:
            wound["bleed"] = max(0, wound["bleed"] - e.get("amount", wound["bleed"]))
        if helps and not bleeding(c):
            c["health"] = 3
            hold(c, rules)


def heal(c, e, number, rules, game):
    if "resistance" in e:
        need(c["resistance"] < cap(c, rules))
        c["resistance"] += e["resistance"]
        return
    need(c["health"] or c["wounds"])
    need("wound" not in e or e["wound"] in [w["id"] for w in c["wounds"]])
    if e.get("fully"):
        c.update(health=0, wounds=[])
    for _ in range(e.get("steps", 1)):
        c["health"] = max(0, c["health"] - 1)
        if open_ := [w for w in c["wounds"] if e.get("wound", w["id"]) == w["id"]]:
            max(open_, key=lambda w: w["level"])["level"] -= 1
        c["wounds"] = [w for w in c["wounds"] if w["level"]]


def set_(c, e, number, rules, game):
    given = ("endurance", "max_resistance", "protection", "combat_pool")
    c.update({f: e[f] for f in given if f in e})
    if "drive" in e:
        c["drive"] = e["drive"] if c["pool"] is None else min(c["drive"], e["drive"])
        c["pool"] = e["drive"]


def overrule(c, e, number, rules, game):
    if e.get("alive"):
        c.update(dead=False, rounds=0)
    if "health" in e:
        c["health"] = HEALTH.index(e["health"])
    c["resistance"] = e.get("resistance", c["resistance"])
    if "drive" in e:
        need(c["pool"] is not None)
        c["drive"] = min(c["pool"], e["drive"])
    if "blood_lost" in e:
        c["blood_lost"] = min(int(rules["blood-pool"]), e["blood_lost"])


def condition(c, e, *_):
    """`ends` is how many new rounds it takes to end it, if no turn does so sooner."""
    name, whose = e.get("condition", e.get("off")), e.get("until", e.get("through"))
    need("condition" in e or name in c["conditions"])
    c["conditions"].pop(name, None)
    if "condition" in e:
        if "lasts" in e:
            length, unit = e["lasts"].split()
            e = e | {"rounds": int(length) * ROUNDS[unit.removesuffix("s")]}
        held = {"given": e, "left": e.get("rounds"), "begun": False}
        held["whose"] = e.get("turn") if "rounds" in e else whose
        held["ends"] = (
            e["rounds"] + ("turn" in e) if "rounds" in e else whose and 1 + ("acted" in e)
        )
        c["conditions"][name] = held


def counter(c, e, *_):
    if "off" in e:
        need(c["counters"].pop(e["off"], None))
    else:
        old = {} if "old_rules" in e else c["counters"].get(e["label"], {})
        left = max(0, e["max"] - (old.get("max", 0) - old.get("left", 0)))
        refills = e.get("refill", old.get("refill"))
        c["counters"][e["label"]] = {"left": left, "max": e["max"], "refill": refills}


def spend(c, e, *_):
    need(c["counters"].get(e["label"], {"left": 0})["left"] >= e.get("units", 1))
    c["counters"][e["label"]]["left"] -= e.get("units", 1)


def regain(c, e, *_):
    need(held := c["counters"].get(e["label"]))
    held["left"] = min(held["max"], held["left"] + e.get("units", math.inf))


def with_a_rest(e):
    return [] if e.get("old_rules") else ["turn"]


def refill(c, *sorts):
    for held in c["counters"].values():
        if held["refill"] in sorts:
            held["left"] = held["max"]


def drop(c, is_over):
    c["conditions"] = {name: held for name, held in c["conditions"].items() if not is_over(held)}


def end_combat(c, rules, old_rules):
    drop(c, lambda held: held["ends"] and (old_rules or (held["left"] or 0) <= 10))
    for held in c["conditions"].values():
        held.update(whose=None, ends=held["left"])
    refill(c, "combat")
    c["excused"] = False
    if rules.get("keep-initiative") != "yes":
        c["initiative"] = None


def return_(c, e, number, rules, game):
    need(c["retired"])
    c["retired"] = False
    if e.get("missed_end"):
        end_combat(c, rules, True)


def initiative(c, e, *_):
    c.update(excused="out" in e, initiative=e.get("initiative", c["initiative"]))


def roll(c, e, *_):
    c["dice_spent"] += (len(e.get("dice", ())) - e.get("bonus", 0)) * (c["combat_pool"] is not None)


def flip(field, to):
    def act(c, *_):
        need(c[field] != to)
        c[field] = to

    return act


ACTS = {
    **{act.__name__.rstrip("_"): act for act in (hit, drive, rest, bandage, heal, set_, overrule)},
    "fatigue": lambda c, e, *_: c.update(fatigue=e["level"]),
    "rename": lambda c, e, *_: c.update(name=e["name"]),
    **{act.__name__: act for act in (initiative, condition, roll, counter, spend, regain)},
    "die": flip("dead", True),
    "retire": flip("retired", True),
    "return": return_,
    "hide": flip("hidden", True),
    "reveal": flip("hidden", False),
}
OF_5E = (
    "hit",
    "set",
    "drain",
    "save",
    "heal",
    "temp",
    "bandage",
    "rest",
    "overrule",
    "die",
    "roll",
)


def act_in_5e(c, kind, e, rules):
    body = c["body"]
    body.mortal = c["npc"] and rules["npc-death-saves"] == "no"
    body.lent = [held["given"] for held in c["conditions"].values()]
    unused = ("character", "by", "note", "played", "thrown", "keeps_vulnerability", "old_rules")
    options = {name: value for name, value in e.items() if name not in unused}
    if "plus" in e:
        options["plus"] = [f"{part['damage']} {part['type']}" for part in e["plus"]]
    need(kind == "roll" or body.take(kind, **options))
    c["dead"] = body.dead
    if body.fell or not body.hp:
        drop(c, lambda held: "ends_at_zero" in held["given"])
    if kind == "rest":
        refill(c, "short-rest", *with_a_rest(e), *([] if "short" in e else ["rest"]))


def act(c, kind, e, number, rules, game):
    need(c is not None)
    need(not c["retired"] or kind in ("rename", "return", "hide", "reveal"))
    need(
        not c["dead"] or kind in ("rename", "retire", "return", "hide", "reveal") or e.get("alive")
    )
    c = copy.deepcopy(c)
    if game == "5e" and kind in OF_5E:
        act_in_5e(c, kind, e, rules)
        if kind == "rest":
            use_up(c, ROUNDS["hour"] * (1 if "short" in e else 8))
        return c
    ACTS[kind](c, e, number, rules, game)
    if kind in ("heal", "set", "overrule"):
        hold(c, rules)
    c["rounds"] *= c["health"] == 4
    return c


def added(e):
    c = {"name": e["name"], "hidden": e.get("hidden", False), "dead": False, "retired": False}
    c |= {"endurance": e.get("endurance", 0), "max_resistance": e.get("max_resistance")}
    c |= {"protection": e.get("protection", 0), "pool": e.get("drive"), "drive": e.get("drive")}
    c |= dict.fromkeys(("health", "rounds", "fatigue", "blood_lost"), 0)
    c |= {f: e.get(f) for f in ("initiative", "combat_pool")} | {"conditions": {}}
    c |= {"counters": {}, "excused": False, "dice_spent": 0}
    for one in e.get("sheet_counters", ()):
        counter(c, one)
    if "hp" in e:
        c |= {"body": Naive(e["hp"], False), "npc": bool(e.keys() & {"npc", "extra", "hidden"})}
        c["body"].set(**{key: e[key] for key in LISTS if key in e})
    return c | {"resistance": maximum(c), "wounds": [], "impacts": []}


def pass_time(c, kind, rules):
    if kind == "bleed":
        lose(c, bleeding(c), rules)
    elif kind == "round":
        c["dice_spent"] = 0
        c["impacts"] = [[dice, 1, True] for dice, age, _ in c["impacts"] if age == 0]
        severe = [w for w in c["wounds"] if w["level"] >= int(rules["severe-level"])]
        lose(c, sum(w["bleed"] for w in severe), rules)
        if c["health"] == 4:
            c["rounds"] += 1
            c["dead"] = 0 < int(rules["dying-rounds"]) <= c["rounds"]
    elif kind in ("combat-start", "combat-end"):
        c.update(impacts=[], dice_spent=0)


def next_round(c):
    drop(c, lambda held: held["begun"] or held["ends"] == 1)
    for held in c["conditions"].values():
        held["ends"] = held["ends"] and held["ends"] - 1
        held["left"] = held["left"] and max(1, held["left"] - 1)


def take_turn(id, c, whose):
    drop(c, lambda held: held["begun"])
    for held in c["conditions"].values():
        held["begun"] = held["whose"] == whose and (not held["left"] or held["ends"] == 1)
    drop(c, lambda held: held["begun"] and "through" not in held["given"])
    if id == whose and not (c["dead"] or c["retired"]):
        refill(c, "turn")


def use_up(c, rounds):
    drop(c, lambda held: held["ends"] and (held["left"] or 0) <= rounds)
    for held in (held for held in c["conditions"].values() if held["left"]):
        held.update(left=held["left"] - rounds, ends=held["ends"] - rounds)


def pass_days(c, e, number, rules, game):
    rounds = e["length"] * ROUNDS[e["unit"][:-1]]
    if not (c["dead"] and "old_rules" in e):
        use_up(c, rounds)
    if c["dead"]:
        return
    if game == "5e":
        c["body"].take("wait", rounds // ROUNDS["minute"])
        c["body"].take("heal", e.get("heal", 0))
        if "rest" in e and c["body"].take("rest"):
            refill(c, "short-rest", "rest", *with_a_rest(e))
        return
    c.update(impacts=[], dice_spent=0)
    if "heal" in e and (c["health"] or c["wounds"]):
        heal(c, {"steps": e["heal"]}, number, rules, game)
        hold(c, rules)
        c["rounds"] *= c["health"] == 4
    if "rest" in e and c["health"] < 4:
        rest(c, e, number, rules, game)


def shown_condition(name, held):
    e = held["given"]
    more = {"through" if "through" in e else "until": held["whose"], "secret": e.get("secret")}
    more["changes"] = {f: e[f] for f in ("protection", *LISTS, "ends_at_zero") if e.get(f)}
    return {"name": name, "rounds": held["left"]} | {k: v for k, v in more.items() if v}


def sheet(id, c, rules, game):
    """As `status --json` gives it."""
    counters = c["counters"].items()
    return {
        **{f: c[f] for f in ("name", "dead", "retired", "hidden", "initiative", "excused")},
        "conditions": [shown_condition(*one) for one in c["conditions"].items()],
        "counters": [{"name": name, "left": n["left"], "max": n["max"]} for name, n in counters],
        "id": id,
        **(tracks_of_5e(c) if game == "5e" else tracks(c, rules, game)),
    }


def tracks_of_5e(c):
    body = c["body"]
    body.lent = [held["given"] for held in c["conditions"].values()]
    own = ("hp", "max_hp", "temp_hp", "death_successes", "death_failures", "stable")
    return {
        **{key: getattr(body, key) for key in own},
        **{key: body.types(key) for key in LISTS},
        "bloodied": body.hp <= body.max_hp / 2,
        "drained": body.sheet_hp - body.max_hp,
        "conscious": body.hp > 0 and not (body.dead or body.asleep),
    }


def tracks(c, rules, game):
    worst = max([0, *(w["level"] for w in c["wounds"])])
    tn = int(["6", *rules["wound-tn"].split(",")][worst])
    tn = tn + c["fatigue"] if rules["fatigue-stacks"] == "yes" else max(tn, 6 + c["fatigue"])
    bled_out = c["blood_lost"] >= int(rules["blood-pool"])
    blood = "stanched" if c["blood_lost"] else "none"
    blood = "bled-out" if bled_out else "bleeding" if bleeding(c) or c["health"] == 4 else blood
    blacksad = {f: c[f] for f in ("endurance", "resistance", "drive")}
    blacksad |= {"resistance_cap": cap(c, rules), "health": HEALTH[c["health"]]}
    blacksad["auto_failures"] = [0, 0, 1, 2, 2][c["health"]]
    bastards = {f: c[f] for f in ("fatigue", "blood_lost")} | {"wounds": copy.deepcopy(c["wounds"])}
    bastards |= {"base_tn": min(10, tn), "bleeding": bleeding(c)}
    bastards["impact"] = sum(dice for dice, *_ in c["impacts"])
    due = sum(dice for dice, _, is_due in c["impacts"] if is_due)
    pool = bastards["combat_pool"] = c["combat_pool"]
    bastards["pool_left"] = None if pool is None else max(0, pool - due)
    bastards["dice_spent"] = None if pool is None else c["dice_spent"]
    return {
        **(dict.fromkeys(blacksad) if game == "bastards" else blacksad),
        **(dict.fromkeys(bastards) if game == "blacksad" else bastards),
        "blood": blood,
        "conscious": not (c["dead"] or bled_out or (game != "bastards" and not c["resistance"])),
    }


def body(record):
    return json.loads(record.body)


def brought(merge):
    return {n for n in body(merge)["numbers"] if n > merge.number}


def out_of_force(records):
    """What is undone, and the part of that which an undone merge brought. The last word holds."""
    last_word, masked = {}, set()
    for r in reversed(records):
        if r.kind in ("undo", "redo") and r.number not in masked:
            for n in body(r)["events"]:
                if last_word.setdefault(n, r.kind) == "undo" and records[n - 1].kind == "merge":
                    masked |= brought(records[n - 1])
    return {n for n, word in last_word.items() if word == "undo"} | masked, masked


def in_force(records, *kinds):
    undone, _ = out_of_force(records)
    return [(r, body(r)) for r in records if r.kind in kinds and r.number not in undone]


def landing(r):
    """What an event places, and the event that those go before, or else after."""
    if r.kind == "move":
        return body(r)["events"], body(r).get("before"), body(r).get("after")
    if r.kind == "unite" and "played" in body(r):
        return [body(r)["into"]], body(r)["duplicate"], None
    return [] if r.kind in PLACELESS else [r.number], r.placed_before, r.placed_after


def placings(records):
    return {n: r.number for r, _ in in_force(records, "move", "unite") for n in landing(r)[0]}


def slots(records):
    """Every place that there has ever been, in order, as (what made it, the event it is for)."""
    found = []
    for r in records:
        events, before, after = landing(r)
        at = len(found)
        if beside := before or after:
            by = placings(records[: r.number - 1]).get(beside, beside)
            at = found.index((by, beside)) + bool(after)
        found[at:at] = [(r.number, n) for n in events]
    return found


def story(records):
    """The story events in order, as (number, kind, fields, whether it is undone)."""
    undone, placed = out_of_force(records)[0], placings(records)
    fields = {r.number: body(r) | {"played": r.played} for r in records}
    for r in (r for r in records if r.kind in RULES_CHANGED and r.version == 1):
        fields[r.number]["old_rules"] = True
    for r, e in in_force(records, "amend", "move", "unite"):
        if r.kind == "amend":
            for n in (e["event"], *e.get("also", ())):
                fields[n].update(e["fields"])
        for n in landing(r)[0]:
            fields[n]["played"] = e["played"]
    # Two merged copies may each have united one duplicate. The latest holds, as for a field.
    unions = {}
    for _, e in in_force(records, "unite"):
        for n in e["events"]:
            unions.pop((n, e["duplicate"]), None)
            unions[n, e["duplicate"]] = e["into"]
    for (n, duplicate), into in unions.items():
        own = records[n - 1].kind in ("add", "set", "rename", "retire", "return")
        if own and fields[n].get("character", n) == duplicate:
            undone.add(n)
        fields[n] |= {f: into for f in WHO if fields[n].get(f) == duplicate}
    order = [n for by, n in slots(records) if placed.get(n, n) == by]
    given = {n: {f: v for f, v in fields[n].items() if v is not None} for n in order}
    return [(n, records[n - 1].kind, given[n], n in undone) for n in order]


def circumstances(kind, e, turns, in_combat):
    """What the ledger once stored in the event, and now works out."""
    if "old_rules" in e:
        return {}
    if kind == "condition" and e.keys() & {"rounds", "lasts"}:
        return {"turn": turns[-1]} if turns else {}
    if kind == "condition":
        return {"acted": True} if e.get("until", e.get("through")) in turns else {}
    return {"clears": kind == "combat-end" or in_combat} if kind.startswith("combat") else {}


def tick(id, c, kind, e, number, rules, game):
    out, old_rules = c["dead"] or c["retired"], "old_rules" in e
    if e.get("clears") and not (c["retired"] and old_rules):
        end_combat(c, rules, old_rules)
    if kind == "pass":
        pass_days(c, e, number, rules, game)
    if kind == "turn" and not (out and old_rules):
        take_turn(id, c, e["character"])
    if kind == "round" and not (out and old_rules):
        next_round(c)
    if game != "5e" and not out:
        pass_time(c, kind, rules)


def replay(records):
    """For every event number, everyone's sheet and the stranded events, as `--at` gives them."""
    init = json.loads(records[0].body)
    rules, game, table, stranded, found = init["rules"], init["game"], {}, [], {}
    turns, in_combat = [], False
    for number, kind, e, undone in story(records):
        e |= circumstances(kind, e, turns, in_combat)
        if undone:
            pass
        elif kind == "add":
            table[number] = added(e)
        elif kind == "rule":
            rules[e["key"]] = e["value"]
        elif kind in (*ACTS, *OF_5E):
            id = e["character"]
            try:
                table[id] = act(table.get(id), kind, e, number, rules, game)
            except No:
                stranded.append(number)
        else:
            for id, c in table.items():
                tick(id, c, kind, e, number, rules, game)
            if kind in ("turn", "round", "combat-start", "combat-end"):
                turns = [*turns, e["character"]] if kind == "turn" else []
                in_combat = kind == "combat-start" or (in_combat and kind != "combat-end")
        sheets = [sheet(id, table[id], rules, game) for id in sorted(table)]
        found[None] = found[number] = (sheets, sorted(stranded))
    # A correction's number means where the last appended event began, even if that has moved on.
    placed, at_slot, appended = placings(records), {}, 1
    for by, n in slots(records):
        at_slot[by, n] = found[n] if placed.get(n, n) == by else [*at_slot.values()][-1]
    for r in records:
        if r.kind in PLACELESS:
            found[r.number] = at_slot[appended, appended]
        elif not (r.placed_before or r.placed_after):
            appended = r.number
    return found


def plain(status):
    """A Status, with only the keys that `sheet` gives."""
    characters = json.loads(msgspec.json.encode(status.characters))
    for character in characters:
        for field in NOT_ON_THE_SHEET:
            character.pop(field, None)
    return characters, status.stranded
