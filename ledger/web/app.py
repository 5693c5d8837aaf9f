"""The routes of `serve`, which only read, and those that `table` adds."""

from collections.abc import AsyncIterator, Callable, Sequence
from functools import cache, partial
from hashlib import sha256
from importlib.resources import files
from urllib.parse import quote

import msgspec
from markupsafe import Markup
from sse_starlette import EventSourceResponse, ServerSentEvent
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import BaseRoute, Mount, Route

from ledger.errors import Refused
from ledger.hosting.connections import Connections, Lane
from ledger.hosting.viewer import Viewer, Viewing
from ledger.store import catalog
from ledger.store.log import Log
from ledger.web import api, backups, events, forms, importing, joining, pages
from ledger.web.access import ERA, Access, Handler, Visit, Who, explained
from ledger.web.feeds import Feeds
from ledger.web.guests import Guests
from ledger.web.pages import Asked, Page
from ledger.web.rate_limits import Denied
from ledger.web.table_state import TableState
from ledger.web.templating import render, render_for

_BEAT = 5
"""Seconds between signs of life, by which a page tells a quiet table from a lost connection."""


def _sheets(viewing: Viewing) -> Markup:
    """Every form comes with the page, so that a tap needs no network until it is confirmed."""
    every = {form.key: form for form in forms.every(viewing)}
    return render_for(viewing, "sheets.html", forms=every)


async def _framed(
    visit: Visit, page: Page, status: int = 200, then: TableState | None = None
) -> Response:
    """`then` is the moment that the page shows, if not the present."""
    viewer, feed = visit.viewer, visit.feed
    wanted = viewer.name is not None and ERA not in visit.request.headers
    text = render(
        "app.html",
        page=page,
        then=then,
        era=feed.era(viewer),
        stamp=visit.stamp,
        campaign=feed.pulse.campaign,
        base=visit.base,
        sheets=await visit.shared("sheets", _sheets) if wanted else "",
        **(await feed.table_state(viewer)).values(viewer),
    )
    return HTMLResponse(visit.rebased(text), status)


async def _mistaken(visit: Visit, refusal: Refused) -> Response:
    """It follows the game like any page, since a correction may make the address right."""
    status, message, hint = explained(refusal)
    body = render("error.html", message=message, hint=hint)
    return await _framed(visit, Page(message, body), status)


def _page(
    make: Callable[[Asked, Viewing], Page], *, long: bool = False, fresh: bool = False
) -> Handler:
    """A `fresh` page depends on more than the log, so it is made anew each time."""

    async def handler(visit: Visit) -> Response:
        asked = visit.asked
        try:
            what = object() if fresh else (make, *asked.items())
            page = await visit.shared(what, partial(make, asked), long=long)
        except Refused as refusal:
            return await _mistaken(visit, refusal)
        then = (
            await visit.shared(("at", page.at), partial(pages.moment, asked)) if page.at else None
        )
        return await _framed(visit, page, then=then)

    return handler


async def _home(visit: Visit) -> Response:
    asked, shown = visit.asked, await visit.feed.table_state(visit.viewer)
    try:
        if asked.keys() & {"at", "near"}:
            shown = await visit.shared((*asked.items(),), partial(pages.moment, asked))
    except Refused as refusal:
        return await _mistaken(visit, refusal)
    page = Page("", render("table.html", **shown.values(visit.viewer)), "table")
    return await _framed(visit, page, then=shown)


async def _events(feeds: Feeds, guests: Guests | None, visit: Visit) -> Response:
    async def messages() -> AsyncIterator[bytes]:
        async for push in visit.feed.stream(visit.viewer, whole="table" in visit.asked):
            if guests:
                guests.note(visit.invite)
            push["html"] = visit.rebased(push["html"])
            # JSON has no line breaks, so the library needn't search each push for them.
            yield b"data: %b\r\n\r\n" % msgspec.json.encode(push)

    feeds.watch(visit.feed, visit.viewer)
    return EventSourceResponse(
        messages(), ping=_BEAT, ping_message_factory=lambda: ServerSentEvent("1", event="beat")
    )


async def _handout(visit: Visit) -> Response:
    name, page = await visit.work(Lane.LONG, partial(pages.handout, visit.asked))
    disposition = f"attachment; filename*=utf-8''{quote(name)}"
    return HTMLResponse(page, headers={"Content-Disposition": disposition})


async def _here(visit: Visit) -> Response:
    """A page whose stream has failed asks this, to learn whether it is still welcome."""
    return JSONResponse({"ok": True})


async def _event(visit: Visit) -> Response:
    sheet = await visit.work(visit.viewer.lane, partial(events.sheet, visit.asked["number"]))
    return HTMLResponse(visit.rebased(sheet))


@cache
def _assets() -> dict[str, bytes]:
    contents = {
        traversable.name: traversable.read_bytes()
        for traversable in (files("ledger.web") / "static").iterdir()
    }
    return contents | {"report.css": render("style.css").encode()}


async def _static(request: Request) -> Response:
    if (data := _assets().get(name := request.path_params["name"])) is None:
        raise Denied(404, "There is no such file", "Check the address.")
    headers = {"ETag": f'"{sha256(data).hexdigest()[:16]}"', "Cache-Control": "no-cache"}
    if request.headers.get("if-none-match", "").removeprefix("W/") == headers["ETag"]:
        return Response(None, 304, headers)
    sort = {"js": "text/javascript", "css": "text/css"}.get(name.rpartition(".")[2], "text/plain")
    return Response(data, 200, headers, sort)


async def _join(request: Request) -> Response:
    return HTMLResponse(
        render("door.html", message="Taking your seat…", hint="", retry=False, shut=False)
    )


async def _nowhere(request: Request) -> Response:
    raise Denied(404, "There is no such page", "Check the address.")


def _pages(access: Access) -> list[Route]:
    return [
        access.route("/api/here", _here),
        access.route("/why/{id}", _page(pages.why_)),
        access.route("/audit", _page(pages.audit_, long=True)),
        access.route("/audit/{combat}", _page(pages.audit_, long=True)),
        access.route("/recap/{session}", _page(pages.recap_, long=True)),
        access.route("/handout", _handout),
        access.route("/stats", _page(pages.stats, long=True)),
        access.route("/log", _page(pages.log)),
        access.route("/reports", _page(pages.reports)),
        access.route("/timeline", _page(pages.timeline, long=True)),
        access.route("/jump", _page(pages.jump)),
        access.route("/rules", _page(pages.rules)),
        access.route("/disputes", _page(pages.disputes_)),
    ]


def _app(access: Access, routes: Sequence[BaseRoute]) -> Starlette:
    async def lost(request: Request, error: Exception) -> Response:
        response: Response = await access.open("/", _nowhere).endpoint(request)
        return response

    return Starlette(
        routes=[*routes, access.open("/static/{name}", _static)],
        middleware=[Middleware(GZipMiddleware, compresslevel=3)],
        exception_handlers={404: lost},
    )


def make(
    log: Log, *, gm: bool, is_ours: Callable[[str], bool], campaign: str | None = None
) -> Starlette:
    """The spectators' app. `campaign` names what to serve if the database is replaced."""
    feeds = Feeds(Connections(log.db.address, partial(catalog.find, name=campaign)))
    access = Access(is_ours, spectator=(Viewer(gm), feeds[log.uid]))
    own = access.route("/", _home), access.route("/events", partial(_events, feeds, None))
    return _app(access, [*own, *_pages(access)])


def make_table(guests: Guests, is_ours: Callable[[str], bool]) -> Starlette:
    """Each route is there twice: for a token, and under a device's path for its cookie."""
    access, lobby = Access(is_ours, guests), partial(joining.lobby, guests)
    routes = [
        access.route("/", lambda v: _home(v) if v.feed.pulse.campaign else lobby(v), lobby=True),
        access.route("/events", partial(_events, guests.feeds, guests)),
        *_pages(access),
        access.route("/api/run", api.run, "POST", Who.SEATED),
        access.route("/api/stored", api.stored, who=Who.SEATED),
        access.route("/api/complete", api.complete, who=Who.SEATED),
        access.route("/api/since", api.since, who=Who.SEATED),
        access.route("/event/{number}", _event, who=Who.SEATED),
        access.route("/api/invite", partial(joining.invite, guests), "POST", Who.GM),
        access.route("/prepare", _page(pages.prepare), who=Who.GM),
        access.route("/import", _page(importing.page), who=Who.GM),
        access.route("/api/import", importing.upload, "POST", Who.GM),
        access.route("/seats", _page(pages.seats, fresh=True), who=Who.GM),
        access.route("/backup", backups.download, who=Who.GM),
        access.route("/backups", _page(backups.page, fresh=True), who=Who.GM),
        access.route("/api/restore", backups.restore, "POST", Who.GM, lobby=True),
        access.route("/api/remove", partial(joining.remove, guests), "POST", Who.GM),
        access.route("/campaigns", lobby, who=Who.OWNER, lobby=True),
        access.route("/api/start", partial(joining.choose, guests), "POST", Who.OWNER, lobby=True),
    ]
    doors = access.open("/join", _join), access.door("/api/join", partial(joining.join, guests))
    return _app(access, [*routes, *doors, Mount("/t/{device}", routes=routes)])
