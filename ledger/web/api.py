"""The routes that take or give JSON. Whatever records goes through `perform`."""

from contextlib import suppress
from functools import partial
from typing import Any

import msgspec
from starlette.responses import JSONResponse, Response

from ledger.advice import Caution
from ledger.commands.reply import Reply
from ledger.commands.syntax import line, parser, tokens
from ledger.commands.syntax.line import Request
from ledger.errors import LedgerError
from ledger.events import AS_PLAYER
from ledger.hosting import notices
from ledger.hosting.connections import Connections, Lane
from ledger.hosting.filled import Filled, filled_in
from ledger.hosting.viewer import Viewing
from ledger.maintenance import copies
from ledger.reports.answer import Answer
from ledger.reports.layouts.answers import MOST_SHOWN, news
from ledger.reports.outcome import Outcome
from ledger.text import visible
from ledger.web import forms
from ledger.web.access import ERA, Visit, body
from ledger.web.rate_limits import Denied


class Posted(msgspec.Struct):
    """A typed line or its words; or else, from a form, a command and what its fields hold."""

    line: str | list[str] | None = None
    command: str = ""
    values: Filled = {}
    key: str | None = None


async def run(visit: Visit) -> Response:
    sent, paged = await body(visit.request, Posted), ERA in visit.request.headers
    if sent.line is None and not sent.command:
        raise Denied(400, "That request has no line", "Send a JSON object with one.")
    request, lane = await visit.work(Lane.WATCH, partial(_request, sent))
    data, ended_session = await visit.work(
        lane, partial(_answer_and_whether_ended, request, sent, paged)
    )
    if lane is Lane.RECORD and data.get("events"):
        with suppress(LedgerError):
            await visit.feed.look()
        if ended_session:
            await _keep_copy(visit.feed.connections, data)
    status = 503 if data.get("unavailable") else 200
    return Response(msgspec.json.encode(data), status, media_type="application/json")


async def _keep_copy(connections: Connections, data: dict[str, Any]) -> None:
    if copies.folder(address := connections.address):
        if failure := await connections.apart(partial(copies.keep, address, copies.SESSION_END)):
            data["warnings"].append(failure)
            data.get("said", []).append(f"! {failure}")


def _request(sent: Posted, viewing: Viewing) -> tuple[Request | LedgerError | None, Lane]:
    """What was asked, or why it can't be read; and the lane to answer it in."""
    try:
        if isinstance(sent.line, str) and line.is_blank(sent.line):
            return None, Lane.WATCH
        if sent.line is None:
            request = filled_in(viewing, sent.command, sent.values)
        elif isinstance(sent.line, str):
            request = line.parse_text(viewing.call, sent.line)
        else:
            request = line.parse(viewing.call, sent.line)
        if (command := parser.lookup(viewing.call, request.command)) and command.method:
            return request, Lane.RECORD
    except LedgerError as error:
        return error, Lane.WATCH
    return request, Lane.LONG if command and command.reads_all else viewing.viewer.lane


def _answer_and_whether_ended(
    request: Request | LedgerError | None, sent: Posted, paged: bool, viewing: Viewing
) -> tuple[dict[str, Any], bool]:
    return _answer(request, sent, paged, viewing), viewing.call.unit.ended_session


def _answer(
    request: Request | LedgerError | None, sent: Posted, paged: bool, viewing: Viewing
) -> dict[str, Any]:
    viewing.call.key = sent.key
    try:
        if isinstance(request, LedgerError):
            raise request
        result = line.run(viewing.call, request) if request else Reply.saying({})
        cautions = _news(result) if isinstance(result.value, Outcome) else []
    except LedgerError as error:
        refusal = line.as_told(viewing.call, error)
        said = forms.in_page_words(viewing, sent.command, refusal.plain)
        result, cautions = Reply.refusing(refusal), [Caution(said, refusal.advice)]
    if not paged:
        return result.data
    advice = (forms.button(viewing, caution.advice) for caution in cautions if caution.advice)
    page = {
        "said": [visible(caution.text).strip() for caution in cautions],
        "advice": [*filter(None, advice)],
    }
    return result.data | page | ({} if sent.line is None else {"printed": result.text})


def _news(result: Reply) -> list[Caution]:
    answer: Answer = result.value.answer
    # A page folds all but the first few lines away, so the gravest lead.
    cautions = [
        Caution(f"! {caution.text}", caution.advice) for caution in answer.cautions[:MOST_SHOWN]
    ]
    cautions += (
        Caution(str(paragraph))
        for paragraph in sorted(
            news(answer), key=lambda paragraph: paragraph.runs[0].tone != "past"
        )
    )
    if receipt := result.more.get("receipt"):
        cautions.insert(0, Caution(f"Receipt, for the players to keep: {receipt}"))
    return cautions


async def stored(visit: Visit) -> Response:
    """Whether an entry whose answer was lost did reach the log."""
    key, player = visit.asked.get("key", "").replace("\0", ""), visit.viewer.player

    def find(viewing: Viewing) -> bool:
        authors = [record.author.casefold() for record in viewing.log.with_key(key)]
        return f"{player}{AS_PLAYER}".casefold() in authors if player else bool(authors)

    return JSONResponse({"stored": await visit.work(visit.viewer.lane, find)})


async def complete(visit: Visit) -> Response:
    typed, who = visit.asked.get("line", ""), visit.viewer
    offers = await visit.work(who.lane, lambda d: d.complete(typed))
    return JSONResponse({"offers": [[offer, tokens.quote(offer)] for offer in offers[:40]]})


async def since(visit: Visit) -> Response:
    asked = visit.asked.get("receipt", ""), visit.asked.get("kept", "")
    since, viewer = (
        await visit.shared(("since", *asked), partial(notices.since, *asked)),
        visit.viewer,
    )
    mine = (await visit.feed.table_state(viewer)).mine(viewer) if since.notices else []
    return JSONResponse(since.told(viewer.name or "", mine))
