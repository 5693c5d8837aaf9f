"""Putting campaigns back as a backup or an export has them."""

import shutil
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from ledger.errors import Damaged, Refused, StoreError, quoted
from ledger.files import user_files
from ledger.files.drafts import COMPANIONS, unused
from ledger.history.chain import Receipt
from ledger.maintenance import copies, jsonl, repair
from ledger.maintenance.copy_log import copy, erase, lacking
from ledger.maintenance.salvage import Salvage
from ledger.progress import Progress
from ledger.store import catalog, opening
from ledger.store.db.address import Address, Target
from ledger.store.db.database import WHOLE_DATABASE, Database
from ledger.store.log import Log
from ledger.store.projection.rebuild import check_not_cut, rebuild_all, whole
from ledger.text import counted, listed


class RestoredCampaign(msgspec.Struct):
    campaign: str
    events: int
    dropped: int | None
    """How many events it had that the file lacks. None if it was too damaged to tell."""
    receipt: str


class Recovery(msgspec.Struct):
    restored: list[RestoredCampaign]
    kept: list[str]
    """The files that hold what was replaced."""
    warnings: list[str] = []


def restore_file(
    target: Target,
    path: Path,
    campaign: str | None = None,
    *,
    uid: str | None = None,
    force: bool = False,
    progress: Progress | None = None,
) -> Recovery:
    """Replaces the campaigns that the file holds, or only the one with that name or id."""
    address = Address.of(target)
    if user_files.same(path, address.path):
        raise Refused(f"{path} is the campaign's own database", "Give a backup or an export.")
    with checked(path, campaign, progress) as sources:
        if uid is not None and not (sources := [log for log in sources if log.uid == uid]):
            raise Refused(f"{path} doesn't hold this campaign", "Nothing was changed.")
        copies.keep(address, copies.BEFORE_RESTORE, if_sound=True)
        try:
            with repair.opened(target, create=True) as db:
                done = _in_place(db, path, sources, force, progress)
        except Damaged:
            if not address.path:
                raise
            with user_files.named(address.path), Salvage(target) as salvage:
                done = _in_new_file(salvage, path, sources, force, progress)
    # Or the newest copy would be of what was just thrown away.
    copies.keep(address, copies.AFTER_RESTORE, if_sound=True)
    return done


@contextmanager
def checked(
    path: Path, campaign: str | None, progress: Progress | None, verb: str = "restored"
) -> Iterator[list[Log]]:
    """The file's campaigns, in a copy: opening a database can roll it back or upgrade it."""
    with TemporaryDirectory(prefix="ledger-") as folder, ExitStack() as stack:
        spare = Path(folder, "copy.db")
        if user_files.is_database(path):
            for ending in COMPANIONS:
                with user_files.named(spare), suppress(FileNotFoundError):
                    shutil.copyfile(f"{path.resolve()}{ending}", f"{spare}{ending}")
        elif jsonl.is_export(path):
            jsonl.import_(spare, path, dry_run=False, progress=progress)
        else:
            raise Refused(
                f"{path} is neither a backup nor an export, or its start is damaged",
                "`backup FILE` and `export FILE.jsonl` make them. A spreadsheet needs `import`.",
            )
        try:
            db = stack.enter_context(closing(opening.connect(spare)))
            db.label = str(path)
            db.check_pages()
            logs = catalog.logs(db)
            if campaign is not None or not logs:
                logs = [catalog.find(db, campaign)]
            for log in logs:
                deque(whole(log, progress), maxlen=0)
                check_not_cut(log)
        except StoreError as error:
            raise Refused(
                f"{path} can't be {verb}: {error.message.replace(str(spare), 'it')}",
                "Nothing was changed. Try another backup or export, or a newer release.",
            ) from None
        yield logs


def _in_place(
    db: Database, path: Path, sources: list[Log], force: bool, progress: Progress | None
) -> Recovery:
    with ExitStack() as on_failure:
        with db.transaction(WHOLE_DATABASE):
            _, emptied = repair.mend(db)
            present = _counterparts(catalog.logs(db), sources)
            for log in present.values():
                db.lock(log.id)
            plan = [_replaced(s, lacking(present[s], s) if s in present else []) for s in sources]
            _refuse_loss(plan, path, force)
            kept = []
            for log in present.values():
                if log.head():
                    kept.append(set_aside(log, "replaced"))
                    on_failure.callback(kept[-1].unlink)
                erase(log)
            copied = [copy(source, db, progress) for source in sources]
            if emptied:
                done = {source.uid for source in sources}
                rebuild_all(log for log in catalog.logs(db) if log.uid not in done)
            on_failure.pop_all()  # Before the commit, which may take effect even if it fails.
        return _named(Recovery(plan, [str(file) for file in kept]), copied, present)


def _in_new_file(
    salvage: Salvage, path: Path, sources: list[Log], force: bool, progress: Progress | None
) -> Recovery:
    present, plan = _counterparts(salvage.logs, sources), []
    for source in sources:
        dropped: Sequence[int] | None = None if source in present or not salvage.logs else []
        if source in present:
            with suppress(StoreError):  # As good a count as the damage allows.
                ends = (log.length(projected=False) for log in (source, present[source]))
                dropped = range(*ends) or None
                dropped = lacking(present[source], source)
        plan.append(_replaced(source, dropped))
    _refuse_loss(plan, path, force)
    copied = [salvage.take(source, progress) for source in sources]
    salvage.take_the_rest(force=force)
    if any(restored_campaign.dropped is None for restored_campaign in plan):
        salvage.warnings.append(
            f"{salvage.old.label} was too damaged to tell whether it held more than {path}."
        )
    return _named(Recovery(plan, [salvage.swap()], salvage.warnings), copied, present)


def _counterparts(present: list[Log], sources: list[Log]) -> dict[Log, Log]:
    return {source: log for source, log in product(sources, present) if log.uid == source.uid}


def _named(done: Recovery, copied: list[Log], present: dict[Log, Log]) -> Recovery:
    """With the name that each campaign now has."""
    known = {log.uid for log in present}
    for restored, log in zip(done.restored, copied, strict=True):
        if restored.campaign != log.name and log.uid not in known:
            done.warnings.append(
                f"Another campaign here is named {quoted(restored.campaign)}, so this one is"
                f" {quoted(log.name)}. Either can be renamed or removed."
            )
        restored.campaign = log.name
    return done


def _replaced(source: Log, dropped: Sequence[int] | None) -> RestoredCampaign:
    last = source.record(source.length(projected=False))
    count = None if dropped is None else len(dropped)
    return RestoredCampaign(source.name, last.number, count, str(Receipt.of(source.uid, last)))


def _refuse_loss(plan: list[RestoredCampaign], path: Path, force: bool) -> None:
    losses = [f"{counted(c.dropped, 'event')} of {quoted(c.campaign)}" for c in plan if c.dropped]
    if losses and not force:
        raise Refused(
            f"{path} lacks {listed(losses)}",
            "Nothing was changed. With --force it is restored anyway, and the present log is kept"
            " in a file.",
            dropped=sum(restored_campaign.dropped or 0 for restored_campaign in plan),
        )


def set_aside(log: Log, why: str) -> Path:
    """An export, as it holds a log just as it is, even a broken one, and can be restored."""
    path = unused(log.db.path or Path(f"ledger-{log.uid[:8]}"), why, ".jsonl")
    with user_files.writing(path, force=False, database=log.db.path) as draft:
        jsonl.export(log, draft)
    return path
