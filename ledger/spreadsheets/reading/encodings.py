"""A text file's encoding: the one that it shows, the one given, or a guess that is owned up to."""

import codecs
import re
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ledger.errors import Refused, UsageError, quoted
from ledger.files import user_files

ASSUMED = "windows-1252"
_OTHERS = ("windows-1250", "windows-1251", "windows-1253", "shift-jis", "gbk", "euc-kr")
_WORD = re.compile(rb"[A-Za-z\x80-\xff]+")
_ACCENTED = re.compile(rb"[\x81\x83\x86-\x90\x98\x9d\xc0-\xff]")
_FOREIGN = re.compile(
    rb"^[\x80-\xff]{3,}$|[\xa1-\xff]{4}"  # No Western word is all accents, or has four in a row.
    rb"|[\x81\x83\x86-\x89\x98].|[\x82\x8b\x8d-\x90].*[\x82\x8b\x8d-\x90]"  # Marks amid letters.
)


class Decoded(NamedTuple):
    text: str
    former: str | None
    """As it reads with no help, if that differs: rows may have been imported so."""
    assumed: str | None


def read(path: Path, data: bytes, encoding: str | None) -> Decoded:
    wide, assumed = user_files.wide_encoding(data), None
    narrow = data.rstrip(b"\0").removeprefix(codecs.BOM_UTF8)
    text = unaided = data.decode(wide, "replace") if wide else user_files.decoded(narrow)
    if encoding is not None:
        text = _as_told(path, data, encoding)
    if "\0" in text:
        raise Refused(
            f"{path} is not a CSV, TSV, xlsx or ods file",
            "Save it as one of those. To use a ledger's database, pass it as --db.",
        )
    if encoding is None and not wide and not _is_utf8(narrow):
        # A file that two programs wrote to may be UTF-8 in some lines only.
        lines, assumed = narrow.splitlines(keepends=True), ASSUMED
        _check_script(path, b"".join(line for line in lines if not _is_utf8(line))[:200_000])
        text = "".join(map(user_files.decoded, lines))
    return Decoded(text, None if text == unaided else unaided, assumed)


def _is_utf8(data: bytes) -> bool:
    with suppress(UnicodeDecodeError):
        data.decode()
        return True
    return False


def _as_told(path: Path, data: bytes, encoding: str) -> str:
    try:
        if codecs.lookup(encoding).name in ("idna", "punycode"):  # For host names, and very slow.
            raise LookupError(encoding)
        if data.startswith(codecs.BOM_UTF8):
            encoding = "utf-8"
        return data.decode(encoding).rstrip("\0")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Refused(
            f"Line {line} of {path} is not {quoted(encoding)} text",
            "Try another --encoding, or save the file as UTF-8.",
        ) from None
    except (LookupError, ValueError):
        raise UsageError(
            f"There is no encoding {quoted(encoding)}",
            f"Give one such as utf-8, {', '.join(_OTHERS)}.",
        ) from None


def _check_script(path: Path, data: bytes) -> None:
    words = [word[:40] for word in _WORD.findall(data) if _ACCENTED.search(word)]
    foreign = [word for word in words if _FOREIGN.search(word)]
    if 2 * len(foreign) <= len(words):
        return
    readings = []
    for encoding in _OTHERS:
        with suppress(UnicodeDecodeError):
            readings.append(f"{encoding} gives {quoted(foreign[0].decode(encoding))}")
    raise Refused(
        f"{path} is not UTF-8, and as {ASSUMED} it has words such as"
        f" {quoted(user_files.decoded(foreign[0]))}",
        f"Save it as UTF-8, or name its encoding with --encoding{': ' * bool(readings)}"
        f"{', '.join(readings)}.",
    )
