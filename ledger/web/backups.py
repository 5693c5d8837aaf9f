"""Downloading a backup, and restoring one of the ledger's own copies or an upload."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from starlette.background import BackgroundTask
from starlette.responses import FileResponse, JSONResponse, Response

from ledger.errors import Refused
from ledger.hosting.connections import Lane
from ledger.hosting.viewer import Viewing
from ledger.maintenance import copies
from ledger.maintenance.backup import backup_of
from ledger.maintenance.restore import restore_file
from ledger.store.db.address import Address
from ledger.text import counted, listed, visible
from ledger.web import rate_limits
from ledger.web.access import Visit, receive
from ledger.web.pages import Asked, Page
from ledger.web.templating import render_for


async def download(visit: Visit) -> Response:
    folder = TemporaryDirectory(prefix="ledger-")
    path = Path(folder.name, "backup.db")
    name = await visit.work(Lane.LONG, partial(_back_up, path))
    return FileResponse(path, filename=name, background=BackgroundTask(folder.cleanup))


def _back_up(path: Path, viewing: Viewing) -> str:
    backup_of(viewing.log, path)
    return f"{viewing.log.name}, event {viewing.log.length()}.db"


def page(asked: Asked, viewing: Viewing) -> Page:
    log, place = viewing.log, copies.folder(viewing.log.db.address)
    own = [copy for copy in copies.every(place) if log.uid in copy.ids]
    body = render_for(
        viewing,
        "backups.html",
        copies=own,
        only=[log.uid],
        name=log.name,
        postgres=log.db.postgres,
        kept=bool(place),
    )
    return Page("Backups", body, "reports")


async def restore(visit: Visit) -> Response:
    """In a campaign it restores only that one. From the owner's list, all that the file holds."""
    asked, connections = visit.asked, visit.feed.connections
    everything = visit.viewer.owner and "all" in asked
    with TemporaryDirectory(prefix="ledger-") as folder:
        if not (made := asked.get("copy")):
            await receive(visit.request, Path(folder, "The file"), rate_limits.UPLOAD)
        only = None if everything else visit.feed.pulse.campaign
        work = partial(
            _restore, connections.address, Path(folder, "The file"), made, only, "force" in asked
        )
        return JSONResponse(await connections.apart(work))


def _restore(
    address: Address, upload: Path, made: str | None, only: str | None, force: bool
) -> dict[str, Any]:
    paths = (Path(copy.path) for copy in copies.every(copies.folder(address)) if copy.made == made)
    path = next(paths, None) if made else upload
    try:
        if path is None:
            raise Refused("That copy is no longer kept", "")
        done = restore_file(address, path, uid=only, force=force)
    except Refused as refusal:
        text = refusal.message.replace(str(path), "That copy" if made else "That file")
        return {"ok": False, "error": visible(text), "dropped": refusal.details.get("dropped", 0)}
    each = [
        f"{restored_campaign.campaign} ({counted(restored_campaign.events, 'event')})"
        for restored_campaign in done.restored
    ]
    return {"ok": True, "said": visible(" ".join([f"Restored {listed(each)}.", *done.warnings]))}
