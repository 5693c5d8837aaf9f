"""What each command stores, the fingerprint of its retry, and its JSON.

Run as a script by a release's own Python, it prints the file that pins that release.
"""

import contextlib
import io
import json
import os
import re
import shlex
import sqlite3
import tempfile

from ledger import Campaign
from ledger.cli.app import main

BLACKSAD = """
add "José Díaz" --endurance 4 --drive 3 --note "a sleuth"
add Vera --endurance 3 --protection 1 --max-resistance 11 --drive 2
add Thug --count 2 --endurance 3 --note "from the docks"
add Boss Cat --npc --hidden --endurance 6 --note waiting
combat start Bar fight
hit jose 9 --by thug 2 --location arm --type Cutting --note "a bottle"
hit t1 t2 7 vera 2 --ignore-protection
roll vera --successes 2 --for luck
round
drive jose
drive vera --for luck
drive vera --gain 1
hit vera 13 --by boss
rules set Dying-Rounds 3
tempo
bandage vera --failed --by jose
bandage vera
die t2
overrule t2 --alive --health "Badly injured" --resistance 2 --reason mercy
rename thug 2 Boris
reveal boss
combat end --clear
bleed
rest --all
heal vera --steps 2
heal jose --fully
set vera --endurance 4 --drive 4
return boris
retire boris boss
amend 8 3 --unset type --reason misread
amend 9 --target vera --played "2026-03-14 21:30"
amend 15 --gain 1
undo 10 11 --reason "never happened"
redo 11
hit jose 2 --before 14
undo
redo
"""
BASTARDS = """
add Otto
add Wolf --count 2
combat start
hit otto 4 --by w1 --bleed 3 --type blunt
hit w1 --level 2
roll otto --dice 7,6,10 --tn 7
fatigue otto 2
round
bandage otto --wound 6 --amount 1
bleed
overrule otto --blood-lost 1 --reason tonic
heal otto --wound 6
rules set wound-tn 7 7 8 9 10
amend 6 3
amend 8 --dice 1,2
amend 9 --level 1
rest otto
"""
ENDING = """
session start The docks --played 2026-03-14
note Stands as played --about 2 --secret --played 2026-03-15
session end --played 2026-03-15
"""
REPORTS = """status --all
status --player --at 9
why @2 --all
audit --all
audit --player
log --all --recorded
stats
stats --player
timeline @2
diff 2 12
show 6
sessions
combats
rules"""
CALLS = [
    lambda c: c.hit(target=2, amount=1, by=2, key="p1"),
    lambda c: c.hit([2, "@2"], 0, location="leg", ignore_protection=False, key="p2"),
    lambda c: c.rest(2, "@2", key="p3"),
    lambda c: c.rename(who=2, new="Zed", key="p4"),
    lambda c: c.note(text="so", about=2, secret=False, key="p5"),
    lambda c: c.amend(event=2, hidden=False, unset=["note"], key="p6"),
    lambda c: c.start_combat(name="Roof", key="p7"),
    lambda c: c.end_combat(clear=False, key="p8"),
    lambda c: c.undo(key="p9"),
]
# Wording for people may change, and these differ from run to run.
LOOSE = {"text", "brief", "what", "effect", "label", "warnings", "cause", "verdict"}
LOOSE |= {"played", "recorded", "hash", "receipt", "markdown"}


def _firm(value):
    if isinstance(value, dict):
        value = value | {"id": None} if "hash_version" in value else value
        return {key: None if key in LOOSE else _firm(item) for key, item in value.items()}
    return [*map(_firm, value)] if isinstance(value, list) else value


def _answer(line, *more):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        assert main(["--json", *more, *shlex.split(line)]) == 0, line
    return _firm(json.loads(out.getvalue()))


def play(game):
    """In the current folder, as author gm, in UTC."""
    script = [f"init --game {game}", *(BASTARDS if game == "bastards" else BLACKSAD).splitlines()]
    lines = list(filter(None, [*script, *ENDING.splitlines()]))
    answers = [_answer(f"{line} --key k{n}") for n, line in enumerate(lines)]
    answers += map(_answer, REPORTS.splitlines())
    with Campaign.open(author="gm") as campaign:
        for call in CALLS:
            call(campaign)
    with contextlib.closing(sqlite3.connect("campaign.db")) as db:
        rows = db.execute("SELECT operation, kind, version, body, request FROM events").fetchall()
    stored = [[*row[:3], re.sub(r'"id":"\w+"', '"id":""', row[3]), row[4]] for row in rows]
    return {"stored": stored, "answers": answers}


if __name__ == "__main__":
    os.environ["LEDGER_AUTHOR"] = "gm"
    for game in ("combined", "blacksad", "bastards"):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            print(json.dumps({"game": game, **play(game)}, separators=(",", ":")))
