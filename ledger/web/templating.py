"""The web table's templates."""

from functools import cache

from jinja2 import Environment
from markupsafe import Markup

from ledger.hosting.viewer import Viewing
from ledger.reports.describe.phrases import person
from ledger.reports.render import html


@cache
def environment() -> Environment:
    templates = html.environment("ledger.web")
    templates.auto_reload = False
    templates.filters["person"] = person
    return templates


def render(template: str, **values: object) -> Markup:
    return Markup(environment().get_template(template).render(**values))


def render_for(viewing: Viewing, template: str, **values: object) -> Markup:
    return render(template, viewer=viewing.viewer, game=viewing.game, **values)
