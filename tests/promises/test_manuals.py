"""A program that follows an earlier release's manual still works."""

import json
import re
import tarfile
from pathlib import Path

import pytest

from tests.promises.surface import PROMISES, surface
from tests.support import manual

# Each has its upgrade step in the changelog.
GONE = {(f"routes of {by}", path) for by in ("serve", "table") for path in ("/state", "/head")}


def pages():
    for archive in sorted(PROMISES.glob("*.manual.tar.gz")):
        with tarfile.open(archive) as opened:
            for page in opened:
                text = opened.extractfile(page).read().decode()
                if re.search(r"(?m)^```(console|python|sql)", text):
                    yield pytest.param(text, id=f"{archive.name.split('.')[0]}-{page.name}")


def refusals(text):
    """For each example, in order, its command and whether it is shown as an error."""
    return re.findall(r"(?m)^(\$ .*)\n(Error)?", text)


@pytest.mark.parametrize("text", [*pages()])
def test_its_examples_run_and_are_refused_only_where_they_were(text):
    Path("page.md").write_text(text, "utf-8")
    assert refusals(manual.rerun(Path("page.md"))) == refusals(text)


def test_every_name_that_it_showed_is_still_there():
    promised = {
        (group, name)
        for path in PROMISES.glob("*.surface.json")
        for group, names in json.loads(path.read_text("utf-8")).items()
        for name in names
        if not name.startswith("renumbered.")  # Those are event numbers.
    }
    assert promised - surface() == GONE
