"""What each page holds. They only read, and each is the same for a whole audience."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from markupsafe import Markup

from ledger import events as ev
from ledger.errors import Refused
from ledger.history.chain import Receipt
from ledger.history.positions import START, just_before
from ledger.history.steps import UNDONE
from ledger.reports.describe.edits import Edit, Edits
from ledger.reports.describe.lines import line, lines
from ledger.reports.describe.phrases import sheet_in_words
from ledger.reports.queries import disputes, table_view
from ledger.reports.queries.prepared import foes_in_words
from ledger.reports.queries.since import rewrites
from ledger.reports.queries.why import SHARED_TOPICS
from ledger.reports.reader import Reader
from ledger.store import invites
from ledger.store.story import receipts
from ledger.store.story.story import Story
from ledger.text import counted, visible
from ledger.web import forms
from ledger.web.table_state import TableState, roster, table_state
from ledger.web.viewer import Viewing

Asked = Mapping[str, str]
"""The parts of the address, from its path and its query."""

_PAGE, _NEIGHBOURS, _NOTICES = 60, 15, 30
_NOT_FILTERS = ("character", "limit", "all", "at", "player", "csv")


class Page(NamedTuple):
    title: str
    body: Markup
    tab: str = ""


def _number(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10):
        raise Refused("That is not a place in the story", "Use the slider.")
    return int(text)


def moment(asked: Asked, viewing: Viewing) -> TableState:
    """`near` is a slider's place."""
    reader, at = viewing.reader(), asked.get("at")
    if "near" in asked:
        mark = _number(asked["near"])
        at = str(table_view.stop_near(reader, mark)) if mark < reader.story.known else None
    return table_state(viewing, viewing.reader(at))


def why_(asked: Asked, viewing: Viewing) -> Page:
    who, at, field = _number(asked["id"]), asked.get("at"), asked.get("field")
    found = viewing.ask("why", words=[who], all="all" in asked, at=at)
    topics = {**SHARED_TOPICS, **viewing.game.topics}
    if topic := next((k for k, t in topics.items() if field in (k, *t.aliases)), None):
        first = viewing.ask("why", words=[who, topic], all="all" in asked, at=at).reasons
        found.reasons = first + [reason for reason in found.reasons if reason.field != topic]
    limits = viewing.ask("status", names=[who], at=at)
    body = viewing.render("why.html", why=found, limits=limits, at=at, topic=topic)
    return Page(found.character.name, body)


def audit_(asked: Asked, viewing: Viewing) -> Page:
    which = asked.get("combat")
    found = viewing.ask("audit", combat=which, all=which is None, at=asked.get("at"))
    return Page(found.title, viewing.render("audit.html", audit=found, table=None), "reports")


def recap_(asked: Asked, viewing: Viewing) -> Page:
    found = viewing.ask(
        "recap", session=asked["session"], **{"gm" if viewing.viewer.gm else "player": True}
    )
    body = viewing.render("audit.html", audit=found.story, table=found.standing, recap=found)
    return Page(found.story.title, body, "reports")


def reports(asked: Asked, viewing: Viewing) -> Page:
    story = viewing.reader().story
    combats, sessions = (
        story.tagged(start.kind, START, story.end) for start in (ev.CombatStart, ev.SessionStart)
    )
    return Page(
        "Reports", viewing.render("reports.html", combats=combats, sessions=sessions), "reports"
    )


def stats(asked: Asked, viewing: Viewing) -> Page:
    found = viewing.ask("stats", session=asked.get("session"), combat=asked.get("combat"))
    return Page("Stats", viewing.render("stats.html", stats=found), "reports")


def rules(asked: Asked, viewing: Viewing) -> Page:
    return Page("Rules", viewing.render("rules.html", rules=viewing.ask("rules").rules), "rules")


def _filters(asked: Asked, viewing: Viewing) -> dict[str, forms.Input]:
    """By parameter. In the address, each has its option's name."""
    found = {"character": forms.Input("who", "Who", "text", value=asked.get("who", ""))}
    kinds = sorted(
        kind for kind, cls in viewing.game.events.items() if viewing.game.plays(cls.book)
    )
    for param in viewing.commands()["log"].params:
        if not (param.positional or param.name in _NOT_FILTERS) and viewing.game.plays(
            param.field.book
        ):
            name, one = param.option.lstrip("-"), forms.input_for(param)
            one = replace(one, name=name, value=asked.get(name, ""), several=False)
            if name == "kind":
                one = replace(one, sort="choice", choices=kinds)
            found[param.name] = replace(one, sort="text") if one.sort == "person" else one
    return found


def log(asked: Asked, viewing: Viewing) -> Page:
    filters, problem, found = _filters(asked, viewing), None, None
    filled: forms.Filled = {name: one.value for name, one in filters.items() if one.value}
    try:
        found = viewing.ask(
            "log", limit=_PAGE, **forms.request(viewing, "log", filled).spellings[0]
        )
    except Refused as refusal:  # The form stays, to be mended.
        problem = refusal.plain
    given = {one.name: one.value for one in filters.values() if one.value}
    body = viewing.render(
        "log.html", found=found, filters=filters.values(), given=given, problem=problem
    )
    return Page("Story", body, "story")


def disputes_(asked: Asked, viewing: Viewing) -> Page:
    body = viewing.render("disputes.html", disputes=viewing.ask("disputes").disputes)
    return Page("Disputes", body, "disputes")


def prepare(asked: Asked, viewing: Viewing) -> Page:
    found = viewing.ask("bestiary", text=(text := asked.get("text", "")))["bestiary"]
    body = viewing.render(
        "prepare.html",
        text=text,
        bestiary=[(one.pop("name"), ", ".join(sheet_in_words(one))) for one in found[:_PAGE]],
        more=len(found[_PAGE:]),
        encounters=viewing.ask("encounters")["encounters"],
        foes_in_words=foes_in_words,
    )
    return Page("Prepare", body, "prepare")


def seats(asked: Asked, viewing: Viewing) -> Page:
    people = {
        seat["player"].casefold(): {
            **seat,
            "ids": [*map(str, seat["characters"])],
            "links": 0,
            "gm": False,
        }
        for seat in viewing.ask("seats")["seats"]
    }
    for invite in invites.every(viewing.log).values():
        unseated = {"player": invite.player, "ids": [], "names": [], "links": 0, "gm": False}
        person = people.setdefault(invite.player.casefold(), unseated)
        person["links"] += 1
        person["gm"] |= invite.gm
    ordered = [people[name] for name in sorted(people)]
    return Page("Seats", viewing.render("seats.html", people=ordered), "seats")


def event(asked: Asked, viewing: Viewing) -> Markup:
    """The GM's sheet for one event, with the forms that correct it."""
    reader = viewing.reader()
    record, story = reader.event(_number(asked["number"])), reader.story
    number = record.number
    values: dict[str, object] = {"line": None, "amend": None, "people": None}
    if record.kind not in ev.PLACELESS:
        step = story.step(number)
        earlier, here = reader.moved(just_before(step.position)), reader.moved(step.position)
        values |= {"line": lines(reader, [*reader.seen([step])])[0]}
        if number > 1:
            values |= {
                "amend": forms.amending(viewing.game, step),
                "people": roster(earlier.characters()),
                "earlier": _neighbours(earlier, backward=True),
                "later": _neighbours(here, backward=False),
            }
    return viewing.render(
        "event.html",
        record=record,
        what=disputes.subject(reader, Edits(reader), number),
        undone=number in story.corrections([number]).undone,
        reversible=number > 1 and record.kind not in ev.UNDO_REDO,
        edits=Edits(reader).all(n for n, *_ in story.links([number])),
        **values,
    )


def _neighbours(reader: Reader, *, backward: bool) -> list[tuple[int, str]]:
    told = table_view.before(reader) if backward else table_view.after(reader)
    some = [*islice((s for s in told if s.status != UNDONE and s.number > 1), _NEIGHBOURS)]
    return [(one.number, one.what) for one in lines(reader, some[:: -1 if backward else 1])]


def since(receipt: str, kept: str, viewing: Viewing) -> dict[str, object]:
    """Whether the log continues a phone's receipt; and, if anything has been rewritten since, its
    notices afresh. Those that it has `kept`, by number, may hold words that are now withdrawn."""
    story = (reader := viewing.reader()).story
    found: dict[str, object] = {"receipt": story.log.token(story.known), "continues": True}
    try:
        held = receipts.held(story.log, parsed := Receipt.parse(receipt), story.known)
    except Refused:
        return found | {"continues": False, "events": [], "news": []}
    renumbered = held.shared < parsed.number  # As a merge may do.
    if not ((new := rewrites(story, held)) or renumbered):
        return found
    old = (n for n in map(_number, filter(None, kept.split(","))) if 0 < n <= held.shared)
    edits = Edits(reader).all([*islice(old, _NOTICES), *new])
    news = [_notice(reader, edit) for edit in edits[-_NOTICES:]]
    if untold := edits[:-_NOTICES]:
        news.insert(0, f"{counted(len(untold), 'earlier correction')}: see the story.")
    return found | {"events": [edit.number for edit in edits[-_NOTICES:]], "news": news}


def _notice(reader: Reader, edit: Edit) -> str:
    then = reader.moved(reader.at, Story(reader.story.log, edit.number))
    named = () if edit.kind == ev.Merge.kind else then.story.concerned(edit.events[:3]).values()
    told = sorted(r.number for r in named if r.kind not in ev.PLACELESS and r.number <= edit.number)
    now = (line(then, seen) for seen in then.seen(map(then.story.step, told[:3])))
    reason = f": “{edit.reason}”" if edit.reason else "."
    said = (f"#{one.number} now: {one.brief or one.text}" for one in now)
    return " ".join(map(visible, [f"{edit.author} {edit.what}{reason}", *said]))
