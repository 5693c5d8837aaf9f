"""What must be accepted, and what it must store, by the naive model alone.

Each function gives the fields of the event, or raises `No`.
"""

import copy
import json
from functools import partial

from tests.support import naive
from tests.support.naive import ASIDES, PLACELESS, body, need

REFERENCES = (*naive.WHO, "wound", "about", "event", "before", "after", "duplicate", "into")


def _merges(log):
    return [r for r in log if r.kind == "merge"]


def known(log, number):
    """The log up to the end of the command that recorded an event."""
    for merge in _merges(log):
        if number in {merge.number, *naive.brought(merge)}:
            return log[: max({merge.number, *naive.brought(merge)})]
    return [r for r in log if r.operation <= log[number - 1].operation]


def latest(log, author):
    """What a bare `undo` takes back."""
    undone, theirs = naive.out_of_force(log)[0], set().union(*map(naive.brought, _merges(log)))
    live = [
        r
        for r in log[1:]
        if r.author == author and r.kind not in ("undo", "redo") and r.number not in undone | theirs
        if r.kind not in ("amend", "move")
        or {*body(r).get("events", [body(r).get("event")])} - undone
    ]
    return [r.number for r in live if r.operation == live[-1].operation]


def period(log, name, whole=True):
    """With `whole`, a combat that was never ended must not run on past its session."""
    sort, which = name.split(":")
    told = [(n, None if out else kind) for n, kind, _, out in naive.story(log)]
    starts = [i for i, (_, kind) in enumerate(told) if kind == f"{sort}-start"]
    need(int(which) <= len(starts))
    found = []
    for n, kind in told[starts[int(which) - 1] : [*starts, None][int(which)]]:
        found.append(n)
        if kind == f"{sort}-end":
            return found
    kinds = {kind for n, kind in told if n in found}
    need(sort == "session" or not whole or kinds.isdisjoint(("session-start", "session-end")))
    return found


def _chosen(log, given, applies):
    found = set()
    for one in given:
        if isinstance(one, int):
            need(one in applies)
            found.add(one)
        elif ":" in one:
            found |= applies & {*period(log, one)}
        else:
            first, last = map(int, one.split("-"))
            found |= applies & {r.number for r in log[first - 1 : last] if r.kind not in ASIDES}
    need(found)
    return sorted(found)


def undo(log, *given):
    undoable = {r.number for r in log[1:] if r.kind not in ("undo", "redo")}
    return {"events": _chosen(log, given, undoable - naive.out_of_force(log)[0])}


def redo(log, *given):
    undone, masked = naive.out_of_force(log)
    events = set(_chosen(log, given, undone - masked))
    undos = [r for r in log if r.kind == "undo"]
    latest = {n: r.number for r in undos for n in body(r)["events"]}
    for r in (r for r in undos if r.number in map(latest.get, {*events})):
        if undone & {*body(r)["events"]} <= events:
            events -= {n for n in body(r).get("already", ()) if latest[n] < r.number} - {*given}
    return {"events": sorted(events)}


def _beside(log, side, beside):
    if isinstance(beside, str):
        beside = period(log, beside, side == "after")[0 if side == "before" else -1]
    need(log[beside - 1].kind not in PLACELESS and (side, beside) != ("before", 1))
    return beside


def move(log, *given, **place):
    ((side, beside),), story = place.items(), naive.story(log)
    beside = _beside(log, side, beside)
    chosen = _chosen(log, given, {n for n, *_, out in story[1:] if not out})
    need(beside not in chosen)
    played = next(fields["played"] for n, _, fields, _ in story if n == beside)
    return {"events": [n for n, *_ in story if n in chosen], side: beside, "played": played}


def _late(kind, log, character, **place):
    ((side, beside),), number = place.items(), len(log) + 1
    entry = copy.copy(log[0])
    entry.number, entry.kind, entry.body = number, kind, json.dumps({"character": character})
    setattr(entry, f"placed_{side}", _beside(log, side, beside))
    need(number not in naive.replay([*log, entry])[None][1])
    return {"character": character}


rest, bandage, retire = (partial(_late, kind) for kind in ("rest", "bandage", "retire"))


def unite(log, duplicate, into):
    story, everyone = naive.story(log), naive.replay(log)[None][0]
    hidden = [who["hidden"] for who in everyone if who["id"] in (duplicate, into)]
    unions, whom = {e["duplicate"]: e["into"] for _, e in naive.in_force(log, "unite")}, duplicate
    while whom in unions:
        whom = unions.pop(whom)
    named = {fields.get(f) for _, _, fields, out in story for f in naive.WHO if not out}
    again = whom == into != duplicate and duplicate in named and hidden
    need(again or hidden in ([True, True], [False, False]))
    npc = {
        n: bool(f.keys() & {"npc", "extra", "hidden"}) for n, kind, f, _ in story if kind == "add"
    }
    need(again or npc[into] or not npc[duplicate])
    first, _, sheet, _ = next(told for told in story if told[0] in (duplicate, into))
    played = sheet["played"] if first == duplicate else None
    return {"duplicate": duplicate, "into": into, "played": played}


def _renumbered(fields, ours):
    return {
        **fields,
        **{f: ours[fields[f]] for f in REFERENCES if fields.get(f)},
        **{
            f: [ours[n] for n in fields[f]]
            for f in ("events", "already", "characters")
            if f in fields
        },
        **({"fields": _renumbered(fields["fields"], ours)} if "fields" in fields else {}),
    }


def essence(r):
    """What a merge must carry over."""
    fields = sorted(naive.brought(r)) if r.kind == "merge" else body(r)
    return r.kind, fields, r.author, r.played, r.operation, r.placed_before, r.placed_after


def is_trunk(log, marks, other, their_marks):
    """Whether a merge has to go on from the other's log."""
    pairs = enumerate(zip(marks, their_marks, strict=False))
    if (fork := next((i for i, (one, two) in pairs if one is not two), None)) is None:
        return False

    def claim(log, marks, others):
        rebased = any(body(r).get("rebased") for r in _merges(log[fork:]))
        return others[fork] in marks or rebased, {*others} <= {*marks}, log[fork].hash

    theirs = claim(other, their_marks, marks)
    return theirs[0] and theirs > claim(log, marks, their_marks)


def merge(log, marks, other, their_marks, before):
    """`marks` tell each event from every other, whatever its number in either copy.
    Gives the marks afterwards, and the essence of each event that comes in."""
    before = before and _beside(log, "before", before)
    if marks == their_marks[: len(marks)]:
        return their_marks, [essence(r) for r in other[len(log) :]]
    fork = next(
        (i for i, pair in enumerate(zip(marks, their_marks, strict=False)) if len({*pair}) > 1),
        None,
    )
    masked = {marks[n - 1] for n in naive.out_of_force(log)[1]}
    masked -= {their_marks[n - 1] for n in naive.out_of_force(other)[1]}
    need(fork is None or not masked & {*their_marks[fork:]})
    if not (new := [mark for mark in their_marks if mark not in marks]):
        return marks, []
    marks = [*marks, object(), *new]
    ours = {None: None} | {n: marks.index(mark) + 1 for n, mark in enumerate(their_marks, 1)}
    found = []
    for r in (r for r in other if ours[r.number] > len(log)):
        kind, fields, author, played, operation, *place = essence(r)
        if kind == "merge":
            fields = [ours[n] for n in fields if ours[n] > ours[r.number]]
        else:
            fields = _renumbered(fields, ours)
        place = [ours[n] for n in place]
        if kind not in PLACELESS and not any(place):
            place = [before, None]
        found.append((kind, fields, author, played, ours[operation], *place))
    return marks, found
