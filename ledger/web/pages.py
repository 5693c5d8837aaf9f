"""What each page holds. They only read, and each is the same for a whole audience."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, NamedTuple

from markupsafe import Markup

from ledger.errors import Refused
from ledger.events import Foe
from ledger.fields import TEXT
from ledger.history.names import key
from ledger.history.positions import START
from ledger.hosting.filled import Filled, filled_in
from ledger.hosting.viewer import Viewer, Viewing, address_number
from ledger.reading import entries
from ledger.reports.audit.audit import audit_of
from ledger.reports.describe.phrases import foe, sheet_in_words
from ledger.reports.layouts import audit as layouts
from ledger.reports.layouts import stats_tables
from ledger.reports.queries import disputes, table_view
from ledger.reports.queries.contents import contents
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
    at: str | None = None
    """The moment that it shows, if not the present."""


def moment(asked: Asked, viewing: Viewing) -> TableState:
    """`near` is a slider's place."""
    reader, at = viewing.reader(), asked.get("at")
    if "near" in asked:
        mark = address_number(asked["near"])
        at = str(table_view.stop_near(reader, mark)) if mark < reader.known else None
    return table_state(viewing, viewing.reader(at))


def why_(asked: Asked, viewing: Viewing) -> Page:
    who, at, track = address_number(asked["id"]), asked.get("at"), asked.get("field")
    report = viewing.ask("why", words=[who], all="all" in asked, at=at)
    topics = {**SHARED_TOPICS, **viewing.game.topics}
    if topic := next((k for k, t in topics.items() if track in (k, *t.aliases)), None):
        first = viewing.ask("why", words=[who, topic], all="all" in asked, at=at).reasons
        report.reasons = first + [reason for reason in report.reasons if reason.field != topic]
    limits = status(viewing.reader(at), [who], alerts=False)
    body = render_for(viewing, "why.html", why=report, limits=limits, at=at, topic=topic)
    return Page(report.character.name, body, at=at)


def audit_(asked: Asked, viewing: Viewing) -> Page:
    """The whole campaign's comes a stretch at a time."""
    if which := asked.get("combat"):
        report, earlier = viewing.ask("audit", combat=which, at=asked.get("at")), None
    else:
        reader = viewing.reader(asked.get("at"))
        *some, earlier = [*islice(table_view.before(reader), _AUDITED + 1)]
        if len(some) < _AUDITED:
            earlier = None
        report = audit_of(reader, None, some[-1].position if earlier else START)
    body = html.body(layouts.audit(report))
    if earlier or ("at" in asked and not which):
        body = render_for(viewing, "stretch.html", audit=report, earlier=earlier, body=body)
    return Page(report.title, _with_download(viewing, body, combat=which), "reports")


def _with_download(viewing: Viewing, body: Markup, **which: str | None) -> Markup:
    return render_for(viewing, "download.html", which=dict(filter(all, which.items()))) + body


def recap_(asked: Asked, viewing: Viewing) -> Page:
    report = viewing.ask(
        "recap", session=asked["session"], **{"gm" if viewing.viewer.gm else "player": True}
    )
    body = html.body(layouts.recap(report))
    return Page(
        report.story.title, _with_download(viewing, body, session=asked["session"]), "reports"
    )


def reports(asked: Asked, viewing: Viewing) -> Page:
    periods, earlier = contents(reader := viewing.reader(asked.get("at")), rounds=False)
    # A long campaign's picture takes a while, so its page asks for that afterwards.
    party = viewing.ask("timeline", party=True) if reader.known <= _DRAWN_AT_ONCE else None
    body = render_for(viewing, "reports.html", entries=periods, earlier=earlier, party=party)
    return Page("Reports", body, "reports")


def handout(asked: Asked, viewing: Viewing) -> tuple[str, str]:
    """The players' copy of an audit or a recap: its file name, and a page that needs no network."""
    public = Viewing(viewing.call.unit, Viewer(False))
    if session := asked.get("session"):
        recap = public.ask("recap", session=session)
        title, document = f"recap of {recap.story.title}", layouts.recap(recap)
    else:
        audit = public.ask("audit", combat=asked.get("combat"), all="combat" not in asked)
        title, document = f"audit of {audit.title}", layouts.audit(audit)
    name = re.sub(r"[^\w,'()]+", " ", f"{viewing.log.name}, {title}").strip()
    return f"{name[:120]}.html", html.page(document)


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
    within = {sort: asked[sort] for sort in ("session", "combat") if asked.get(sort)}
    names = [asked["who"]] if asked.get("who") else []
    report = viewing.ask("stats", names=names, by=asked.get("by"), **within)
    given = within | ({"who": names[0]} if names else {})
    body = render_for(
        viewing,
        "stats.html",
        stats=report,
        tables=stats_tables.tables(report),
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
    boxes = {"character": forms.Input("who", "Who", "text", value=asked.get("who", ""))}
    kinds = sorted(
        kind for kind, cls in viewing.game.events.items() if viewing.game.plays(cls.book)
    )
    for param in viewing.commands()["log"].params:
        if not (param.positional or param.name in _NOT_FILTERS) and viewing.game.plays(
            param.field.book
        ):
            name, box = param.option.lstrip("-"), forms.input_for(param)
            box = replace(box, name=name, value=asked.get(name, ""), several=False)
            if name == "kind":
                box = replace(box, sort="choice", choices=kinds)
            boxes[param.name] = replace(box, sort="text") if box.sort == "person" else box
    return boxes


def log(asked: Asked, viewing: Viewing) -> Page:
    filters, problem, report = _filters(asked, viewing), None, None
    filled: Filled = {name: box.value for name, box in filters.items() if box.value}
    for name in ("text", "character"):
        if re.fullmatch(r"[#\d, ]+", words := str(filled.get(name))):
            filled = {"character": [f"#{number}" for number in re.findall(r"\d+", words)]}
    filled |= {"undone": True} if viewing.viewer.gm else {}
    try:
        report = viewing.ask("log", limit=_PAGE, **filled_in(viewing, "log", filled).spellings[0])
    except Refused as refusal:  # The form stays, to be mended.
        problem = forms.in_page_words(viewing, "log", refusal.plain)
    given = {box.name: box.value for box in filters.values() if box.value}
    body = render_for(
        viewing, "log.html", found=report, filters=filters.values(), given=given, problem=problem
    )
    return Page("Story", body, "story")


def disputes_(asked: Asked, viewing: Viewing) -> Page:
    """The open ones, and then the latest of the settled ones."""
    reader, before = viewing.reader(), address_number(asked.get("before", "0"))
    waiting = [] if before else disputes.every(reader, only_open=True)
    ruled = (pair for pair in entries.disputes(reader, before=before or None) if pair[1])
    settled = disputes.described(reader, islice(ruled, _SETTLED))
    body = render_for(
        viewing,
        "disputes.html",
        disputes=[*waiting, *settled],
        facts={dispute.event: events.facts(reader, dispute.event) for dispute in waiting},
        earlier=settled[-1].event if next(ruled, None) else None,
    )
    return Page("Disputes", body, "disputes")


def prepare(asked: Asked, viewing: Viewing) -> Page:
    foes = viewing.ask("bestiary", text=(text := asked.get("text", "")))["bestiary"]
    prepared = entries.prepared(viewing.reader())
    body = render_for(
        viewing,
        "prepare.html",
        text=text,
        bestiary=[
            (
                sheet.pop("name"),
                ", ".join(sheet_in_words(sheet)),
                {k: TEXT.typed(v) for k, v in sheet.items()},
            )
            for sheet in foes[:_PAGE]
        ],
        more=len(foes[_PAGE:]),
        encounters={
            some[0].encounter: [_foe_row(some, one, prepared.sheet(one)) for one in some]
            for some in prepared.encounters.values()
        },
    )
    return Page("Prepare", body, "prepare")


def _foe_row(encounter: list[Foe], one: Foe, sheet: dict[str, Any]) -> dict[str, object]:
    """Change and Drop go by name, so only a foe with a name of its own can be changed."""
    alike = sum(key(other.name or "") == key(one.name or "") for other in encounter)
    given = {name: TEXT.typed(v) for name, v in (one.options | {"count": one.count}).items()}
    which = {"title": one.encounter, "name": one.name}
    return {
        "name": one.name,
        "words": foe(one.name or "", one.count, sheet),
        "drop": which,
        "change": alike == 1 and given | which | {"replace": "on"},
    }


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
        invites.every(viewing.log).values(), key=lambda link: link.used or "", reverse=True
    )
    for invite in every:
        person = people.setdefault(invite.player.casefold(), Person(invite.player))
        person.gm |= bool(invite.gm)
        person.links += not invite.path
        if invite.used:
            person.devices.append(invite)
    ordered = [people[name] for name in sorted(people, key=lambda name: (not name, name))]
    return Page("Seats", render_for(viewing, "seats.html", people=ordered), "seats")
