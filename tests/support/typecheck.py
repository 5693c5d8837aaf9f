"""`python -m tests.support.typecheck PYTHON` checks the manual's programs against the ledger that
is installed for that Python."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.cli import ROOT

OPENING = """\
from ledger import Campaign, CombinedCampaign, FifthEditionCampaign
noir, fifth = CombinedCampaign.open(), FifthEditionCampaign.open()
fifth.hit("ada", 3, type="fire")
points: int | None = fifth.character("ada").hp
"""
MISTAKES = [
    "Campaign.open().staus()",
    "noir.character('ada').nmae",
    "noir.hit('ada', 3, locaton='arm')",
    "noir.hit('ada', 3.5)",
    "noir.save('ada', 10)",
    "fifth.drive('ada')",
    "fifth.character('ada').resistance",
    "name: str = fifth.status().characters[0].hp",
    "fifth.save('ada', 10).evnts",
]


def check(python):
    programs = re.findall(
        r"(?s)```python\n(.*?)```", (ROOT / "docs/reference/python.md").read_text("utf-8")
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "manual.py").write_text("\n".join(programs), "utf-8")
        Path(folder, "wrong.py").write_text(OPENING + "\n".join(MISTAKES), "utf-8")
        mypy = [sys.executable, "-m", "mypy", "--strict", "--python-executable", python, "."]
        said = subprocess.run(mypy, cwd=folder, capture_output=True, text=True).stdout
    first = OPENING.count("\n") + 1
    expected = {f"wrong.py:{first + index}" for index in range(len(MISTAKES))}
    assert {*re.findall(r"(?m)^(\S+): error", said)} == expected, said


if __name__ == "__main__":
    check(sys.argv[1])
