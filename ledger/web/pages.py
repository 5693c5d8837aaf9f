"""What each page holds. They only read, and each is the same for a whole audience."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

from markupsafe import Markup

from ledger.errors import Refused
from ledger.fields import TEXT
from ledger.history.positions import START
from ledger.hosting.filled import Filled, filled_in
from ledger.hosting.viewer import Viewer, Viewing, address_number
from ledger.reading import entries
from ledger.reports.audit.audit import audit_of
from ledger.reports.describe.phrases import sheet_in_words
from ledger.reports.layouts import audit as layouts
from ledger.reports.layouts import stats_tables
from ledger.reports.queries import disputes, table_view
from ledger.reports.queries.contents import contents
from ledger.reports.queries.prepared import foes_in_words
from ledger.reports.queries.status import status
from ledger.reports.queries.why import SHARED_TOPICS
from ledger.reports.render import html
from ledger.store import invites
from ledger.store.invites import Invite
from ledger.web import events, forms
from ledger.web.table_state import TableState, table_state
from ledger.web.templating import render_for

Asked = Mapping[str, str]
"""The parts of the address, from its path and its query."""

_PAGE, _AUDITED, _SETTLED, _DRAWN_AT_ONCE = 60, 150, 20, 2_000
_NOT_FILTERS = ("character", "limit", "all", "at", "player", "csv", "undone")


class Page(NamedTuple):
    title: str
    body: Markup
    tab: str = ""


def moment(asked: Asked, viewing: Viewing) -> TableState:
    """`near` is a slider's place."""
    reader, at = viewing.reader(), asked.get("at")
    if "near" in asked:
        mark = address_number(asked["near"])
        at = str(table_view.stop_near(reader, mark)) if mark < reader.known else None
    return table_state(viewing, viewing.reader(at))


def why_(asked: Asked, viewing: Viewing) -> Page:
    who, at, track = address_number(asked["id"]), asked.get("at"), asked.get("field")
    found = viewing.ask("why", words=[who], all="all" in asked, at=at)
    topics = {**SHARED_TOPICS, **viewing.game.topics}
    if topic := next((k for k, t in topics.items() if track in (k, *t.aliases)), None):
        first = viewing.ask("why", words=[who, topic], all="all" in asked, at=at).reasons
        found.reasons = first + [reason for reason in found.reasons if reason.field != topic]
    limits = status(viewing.reader(at), [who], alerts=False)
    body = render_for(viewing, "why.html", why=found, limits=limits, at=at, topic=topic)
    return Page(found.character.name, body)


def audit_(asked: Asked, viewing: Viewing) -> Page:
    """The whole campaign's comes a stretch at a time."""
    if which := asked.get("combat"):
        found, earlier = viewing.ask("audit", combat=which, at=asked.get("at")), None
    else:
        reader = viewing.reader(asked.get("at"))
        *some, earlier = [*islice(table_view.before(reader), _AUDITED + 1)]
        if len(some) < _AUDITED:
            earlier = None
        found = audit_of(reader, None, some[-1].position if earlier else START)
    body = html.body(layouts.audit(found))
    if earlier or ("at" in asked and not which):
        body = render_for(viewing, "stretch.html", audit=found, earlier=earlier, body=body)
    return Page(found.title, body, "reports")


def recap_(asked: Asked, viewing: Viewing) -> Page:
    found = viewing.ask(
        "recap", session=asked["session"], **{"gm" if viewing.viewer.gm else "player": True}
    )
    body = html.body(layouts.recap(found))
    return Page(found.story.title, body, "reports")


def reports(asked: Asked, viewing: Viewing) -> Page:
    periods, earlier = contents(reader := viewing.reader(asked.get("at")), rounds=False)
    # A long campaign's picture takes a while, so its page asks for that afterwards.
    party = viewing.ask("timeline", party=True) if reader.known <= _DRAWN_AT_ONCE else None
    body = render_for(viewing, "reports.html", entries=periods, earlier=earlier, party=party)
    return Page("Reports", body, "reports")


def handout(asked: Asked, viewing: Viewing) -> str:
    """The players' copy of an audit or a recap, as one page that needs no network."""
    public = Viewing(viewing.call.unit, Viewer(False))
    if session := asked.get("session"):
        return html.page(layouts.recap(public.ask("recap", session=session)))
    audit = public.ask("audit", combat=asked.get("combat"), all="combat" not in asked)
    return html.page(layouts.audit(audit))


def timeline(asked: Asked, viewing: Viewing) -> Page:
    party = viewing.ask("timeline", party=True, session=asked.get("session"))
    return Page("The campaign", render_for(viewing, "party.html", party=party), "reports")


def jump(asked: Asked, viewing: Viewing) -> Page:
    session = asked.get("session")
    periods, earlier = contents(
        viewing.reader(f"session:{session}" if session else asked.get("at"))
    )
    return Page("Go back", render_for(viewing, "jump.html", entries=periods, earlier=earlier))


def stats(asked: Asked, viewing: Viewing) -> Page:
    within = {key: asked[key] for key in ("session", "combat") if asked.get(key)}
    names = [asked["who"]] if asked.get("who") else []
    found = viewing.ask("stats", names=names, by=asked.get("by"), **within)
    given = within | ({"who": names[0]} if names else {})
    body = render_for(
        viewing,
        "stats.html",
        stats=found,
        tables=stats_tables.tables(found),
        within=within,
        given=given,
    )
    return Page("Stats", body, "reports")


def rules(asked: Asked, viewing: Viewing) -> Page:
    return Page(
        "Rules", render_for(viewing, "rules.html", rules=viewing.ask("rules").rules), "rules"
    )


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
    filled: Filled = {name: one.value for name, one in filters.items() if one.value}
    for name in ("text", "character"):
        if re.fullmatch(r"[#\d, ]+", words := str(filled.get(name))):
            filled = {"character": [f"#{number}" for number in re.findall(r"\d+", words)]}
    filled |= {"undone": True} if viewing.viewer.gm else {}
    try:
        found = viewing.ask("log", limit=_PAGE, **filled_in(viewing, "log", filled).spellings[0])
    except Refused as refusal:  # The form stays, to be mended.
        problem = refusal.plain
    given = {one.name: one.value for one in filters.values() if one.value}
    body = render_for(
        viewing, "log.html", found=found, filters=filters.values(), given=given, problem=problem
    )
    return Page("Story", body, "story")


def disputes_(asked: Asked, viewing: Viewing) -> Page:
    """The open ones, and then the latest of the settled ones."""
    reader, before = viewing.reader(), address_number(asked.get("before", "0"))
    waiting = [] if before else disputes.every(reader, only_open=True)
    told = (pair for pair in entries.disputes(reader, before=before or None) if pair[1])
    settled = disputes.described(reader, islice(told, _SETTLED))
    body = render_for(
        viewing,
        "disputes.html",
        disputes=[*waiting, *settled],
        facts={one.event: events.facts(reader, one.event) for one in waiting},
        earlier=settled[-1].event if next(told, None) else None,
    )
    return Page("Disputes", body, "disputes")


def prepare(asked: Asked, viewing: Viewing) -> Page:
    found = viewing.ask("bestiary", text=(text := asked.get("text", "")))["bestiary"]
    body = render_for(
        viewing,
        "prepare.html",
        text=text,
        bestiary=[
            (
                one.pop("name"),
                ", ".join(sheet_in_words(one)),
                {k: TEXT.typed(v) for k, v in one.items()},
            )
            for one in found[:_PAGE]
        ],
        more=len(found[_PAGE:]),
        encounters=viewing.ask("encounters")["encounters"],
        foes_in_words=foes_in_words,
    )
    return Page("Prepare", body, "prepare")


@dataclass
class Person:
    player: str
    ids: list[str] = field(default_factory=list)
    names: list[str] = field(default_factory=list)
    gm: bool = False
    links: int = 0
    devices: list[Invite] = field(default_factory=list)
    """With the links that a program has used."""


def seats(asked: Asked, viewing: Viewing) -> Page:
    people = {
        seat["player"].casefold(): Person(
            seat["player"], [*map(str, seat["characters"])], seat["names"]
        )
        for seat in viewing.ask("seats")["seats"]
    }
    every = sorted(
        invites.every(viewing.log).values(), key=lambda one: one.used or "", reverse=True
    )
    for invite in every:
        person = people.setdefault(invite.player.casefold(), Person(invite.player))
        person.gm |= bool(invite.gm)
        person.links += not invite.path
        if invite.used:
            person.devices.append(invite)
    ordered = [people[name] for name in sorted(people, key=lambda name: (not name, name))]
    return Page("Seats", render_for(viewing, "seats.html", people=ordered), "seats")
