"""The whole log as JSON Lines: a header, then each event exactly as it is stored."""

import io
import json
import os
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

from ledger.errors import Refused, StoreError, newer_release
from ledger.fields import Name
from ledger.files import user_files
from ledger.history.chain import Receipt, Record, checked
from ledger.maintenance.copy_log import destination, restore
from ledger.progress import Progress, tracked
from ledger.store.log import Log, founding, opening_rules

FORMAT, VERSION = "campaign-ledger", 4
_LONGEST_LINE = 20_000_000


class Header(msgspec.Struct):
    format: str
    version: int
    campaign: str = ""
    events: int = 0
    hash: str = ""
    """The last event's, so that a file cut at the end of a line is still found out."""


class Restored(msgspec.Struct):
    campaign: str
    added: int
    total: int
    receipt: str


def export(log: Log, path: Path, progress: Progress | None = None) -> int:
    length, encode = log.length(projected=False), msgspec.json.Encoder().encode
    with path.open("wb") as file:
        file.write(encode(Header(FORMAT, VERSION, log.name, length, log.record(length).hash)))
        for record in tracked(log.onward(1, length), length, progress):
            file.write(b"\n" + encode(record))
        file.write(b"\n")
    return length


def is_export(path: Path) -> bool:
    with user_files.reading(path) as file:
        start = file.read(200).replace(b"\0", b"")
    return path.suffix.lower() in (".jsonl", ".ndjson") or FORMAT.encode() + b'",' in start


def _damaged(path: Path, problem: str) -> Refused:
    return Refused(f"{path} is damaged: {problem}", "Nothing was imported. Export it again.")


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    with user_files.reading(path) as file:
        # A wrong byte needs no error of its own: it breaks its event's hash.
        text = io.TextIOWrapper(file, json.detect_encoding(file.peek(4)), "replace")
        numbered = user_files.lines(text, _LONGEST_LINE)
        yield from ((number, line) for number, line in numbered if not line.isspace())


def _header(path: Path) -> Header:
    try:
        header = msgspec.json.decode(next(_lines(path), (0, ""))[1], type=Header)
    except (msgspec.DecodeError, RecursionError):
        header = None
    if header is None or header.format != FORMAT:
        raise Refused(
            f"{path} is not an export of a campaign, or its first line is damaged",
            "`export FILE.jsonl` makes one.",
        )
    if header.version > VERSION:
        raise newer_release(str(path))
    if header.campaign:
        Name().check("The campaign's name", header.campaign)
    return header


def _records(path: Path) -> Iterator[Record]:
    decode = msgspec.json.Decoder(Record).decode
    for number, line in islice(_lines(path), 1, None):
        try:
            yield decode(line)
        except (msgspec.DecodeError, RecursionError):
            raise _damaged(path, f"line {number} can't be read") from None


def _whole(path: Path, header: Header) -> Iterator[Record]:
    last = None
    try:
        for last in checked(_records(path)):
            yield last
    except StoreError as error:
        raise _damaged(path, error.message) from None
    if last is None or (last.number, last.hash) != (header.events, header.hash):
        length = last.number if last else 0
        raise _damaged(path, f"it holds {length:,} events, and its header is for {header.events:,}")


def import_(
    db: str | os.PathLike[str], path: Path, *, dry_run: bool, progress: Progress | None = None
) -> Restored:
    """Founds the campaign, or adds the events that it lacks."""
    header = _header(path)
    first = next(records := _whole(path, header))
    opening_rules(founding(first))
    with destination(db, dry_run=dry_run) as database:
        every = chain([first], records)
        log, added = restore(
            database, every, header.events, progress, keep=not dry_run, name=header.campaign
        )
    last = replace(first, number=header.events, hash=header.hash)
    return Restored(log.name, added, header.events, str(Receipt.of(log.uid, last)))
