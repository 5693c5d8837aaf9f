"""The routes. All of them only read."""

from collections.abc import Callable
from functools import lru_cache
from importlib.resources import files

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from ledger.errors import LedgerError, Refused, StoreError
from ledger.reports import html
from ledger.reports.audit import audit
from ledger.reports.reader import Reader
from ledger.reports.table import table_view
from ledger.reports.why import why
from ledger.store.log import Log
from ledger.store.story import Story

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; connect-src 'self';"
    " style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def _page(template: str, status: int = 200, **values: object) -> Response:
    text = html.environment("ledger.web").get_template(template).render(**values)
    return HTMLResponse(text, status)


def _place(request: Request) -> int | None:
    if (text := request.query_params.get("place")) is None:
        return None
    if not (text.isdecimal() and len(text) < 10):
        raise Refused("That is not a place in the story", "Use the slider.")
    return int(text)


class _Pages:
    def __init__(self, log: Log, *, gm: bool) -> None:
        self._log, self._gm = log, gm
        # Every open page asks twice a second, so count the story only when the log grows.
        self._length = lru_cache(1)(lambda head: Story(log, head.number).length())

    def _reader(self, request: Request) -> Reader:
        return Reader.on(self._log, request.query_params.get("at"), player=not self._gm)

    def _table(self, template: str, request: Request) -> Response:
        reader = Reader.on(self._log, player=not self._gm)
        place, last = _place(request), self._length(self._log.receipt(reader.story.known)) - 1
        return _page(template, table=table_view(reader, place), last=last, place=place)

    def home(self, request: Request) -> Response:
        return self._table("table.html", request)

    def state(self, request: Request) -> Response:
        return self._table("state.html", request)

    def head(self, request: Request) -> Response:
        head = self._log.receipt(self._log.length())
        last = self._length(head) - 1
        return JSONResponse({"known": head.number, "last": last}, headers={"ETag": f'"{head}"'})

    def why(self, request: Request) -> Response:
        reader = self._reader(request)
        found = why(reader, [f"@{request.path_params['id']}"])
        return _page("why.html", why=found, limits=reader.story.rules(reader.at))

    def audit(self, request: Request) -> Response:
        found = audit(self._reader(request), request.path_params["combat"])
        return HTMLResponse(html.report(found, home="/"))

    def script(self, request: Request) -> Response:
        return Response(
            files("ledger.web").joinpath("table.js").read_bytes(), media_type="text/javascript"
        )


def make(log: Log, *, gm: bool, is_ours: Callable[[str], bool]) -> Starlette:
    """`is_ours` judges the Host header, which stops another site from reading the page."""

    def route(path: str, page: Callable[[Request], Response]) -> Route:
        def answer(request: Request) -> Response:
            try:
                if is_ours(request.headers.get("host", "")):
                    response = page(request)
                else:
                    response = Response(
                        "Unknown host. See `serve --allow-host`.", 400, media_type="text/plain"
                    )
            except StoreError:
                # Its own words name the GM's files.
                sorry = LedgerError("The campaign can't be read just now", "Try again shortly.")
                response = _page("error.html", 503, error=sorry)
            except LedgerError as error:
                response = _page("error.html", 404, error=error)
            response.headers.update(_HEADERS)
            return response

        return Route(path, answer, methods=["GET"])

    pages = _Pages(log, gm=gm)
    return Starlette(
        routes=[
            route("/", pages.home),
            route("/state", pages.state),
            route("/head", pages.head),
            route("/why/{id}", pages.why),
            route("/audit/{combat}", pages.audit),
            route("/table.js", pages.script),
        ]
    )
