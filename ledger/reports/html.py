"""Reports as HTML. The table view shares these templates."""

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ledger.games.tracks import bound
from ledger.history import times
from ledger.reports import chart
from ledger.reports.audit import Audit
from ledger.reports.recap import Recap
from ledger.reports.standing import standing, status_word
from ledger.reports.status import clock_in_words
from ledger.text import capital, event_numbers, visible


def _finalize(value: object) -> object:
    if value is None:
        return ""
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def environment(*packages: str) -> Environment:
    made = Environment(
        loader=ChoiceLoader([PackageLoader(package) for package in (*packages, "ledger.reports")]),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finalize,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.globals.update(chart=chart, bound=bound, standing=standing, status_word=status_word)
    helpers = (
        capital,
        clock_in_words,
        event_numbers,
        times.local,
    )
    made.filters.update({helper.__name__: helper for helper in helpers})
    return made


def report(found: Audit | Recap, *, home: str | None = None) -> str:
    """`home` is the address of a page to go back to."""
    audit, table = (found.story, found.standing) if isinstance(found, Recap) else (found, None)
    return environment().get_template("report.html").render(audit=audit, table=table, home=home)
