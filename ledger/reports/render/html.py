"""Reports as HTML. The table view shares these templates."""

from functools import cache
from itertools import groupby

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ledger.games.tracks import bound
from ledger.history import times
from ledger.reports.audit.audit import Audit, Section
from ledger.reports.audit.recap import Recap
from ledger.reports.audit.summary import NOTHING
from ledger.reports.describe.standing import standing, status_word
from ledger.reports.queries.status import clock_in_words
from ledger.reports.render import chart
from ledger.reports.stats.party import Party
from ledger.text import capital, event_numbers, visible


def stretches(rounds: list[Section]) -> list[list[Section]]:
    """Each combat's rounds together."""
    return [list(some) for _, some in groupby(rounds, lambda section: section.combat)]


def _finalize(value: object) -> object:
    if value is None:
        return ""
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def environment(*packages: str) -> Environment:
    made = Environment(
        loader=ChoiceLoader(
            [PackageLoader(package) for package in (*packages, "ledger.reports.render")]
        ),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finalize,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    made.globals.update(
        chart=chart, NOTHING=NOTHING, bound=bound, standing=standing, status_word=status_word
    )
    helpers = (
        capital,
        clock_in_words,
        event_numbers,
        stretches,
        times.local,
    )
    made.filters.update({helper.__name__: helper for helper in helpers})
    return made


def report(found: Audit | Recap, *, brief: bool = False) -> str:
    recap = found if isinstance(found, Recap) else None
    shown = (
        {"audit": recap.story, "table": recap.standing}
        if recap
        else {"audit": found, "table": None}
    )
    return environment().get_template("report.html").render(**shown, recap=recap, brief=brief)


def picture(found: Party) -> str:
    return environment().get_template("timeline.html").render(party=found)
