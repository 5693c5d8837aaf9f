"""The web table's templates."""

from functools import cache

from jinja2 import Environment
from markupsafe import Markup

from ledger.hosting.viewer import Viewing
from ledger.reports.describe.phrases import person
from ledger.reports.render import html


def _beside(value: object, label: str) -> object:
    """Yes or no, for a value that would only repeat its label."""
    return {label.lower(): "yes", f"not {label.lower()}": "no"}.get(str(value).lower(), value)


@cache
def environment() -> Environment:
    templates = html.environment("ledger.web")
    templates.auto_reload = False
    templates.filters["person"] = person
    templates.filters["beside"] = _beside
    return templates


def render(template: str, **values: object) -> Markup:
    return Markup(environment().get_template(template).render(**values))


def render_for(viewing: Viewing, template: str, **values: object) -> Markup:
    return render(template, viewer=viewing.viewer, game=viewing.game, **values)
