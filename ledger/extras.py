"""What to say when an optional part is not installed."""

import sys

from ledger.text import typed


def hint(extra: str) -> str:
    """pip reads the extra from the copy that is installed, so it doesn't matter where that came
    from. It is this Python's pip, since another would look for the name in its index."""
    return f'Run: {typed(sys.executable, "python")} -m pip install "campaign-ledger[{extra}]"'
