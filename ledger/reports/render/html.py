"""A document as HTML, and the templates' environment, which the web table shares."""

from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from ledger.games.tracks import bound
from ledger.history import times
from ledger.reports.describe.standing import standing, status_word
from ledger.reports.document import (
    Block,
    Document,
    Drawing,
    Heading,
    Item,
    Items,
    Paragraph,
    Section,
    Table,
    Title,
)
from ledger.reports.queries.status import clock_in_words
from ledger.reports.render import chart
from ledger.text import capital, event_numbers, visible

_TAGS = {"strong": "b", "notable": "b", "aside": "em", "code": "code"}


def _finalize(value: object) -> object:
    if value is None:
        return ""
    return visible(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def environment(*packages: str) -> Environment:
    loaders = [PackageLoader(package) for package in (*packages, "ledger.reports.render")]
    templates = Environment(
        loader=ChoiceLoader(loaders),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finalize,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(chart=chart, bound=bound, standing=standing, status_word=status_word)
    filters = capital, clock_in_words, event_numbers, times.local
    templates.filters.update({function.__name__: function for function in filters})
    return templates


def template(name: str, **values: object) -> Markup:
    return Markup(environment().get_template(name).render(**values))


def _tag(name: str, *inner: str, **attributes: str) -> Markup:
    """Whatever is not Markup already is escaped. `class_` is the attribute `class`."""
    given = (Markup(' {}="{}"').format(k.rstrip("_"), v) for k, v in attributes.items() if v)
    content = Markup("").join(part if isinstance(part, Markup) else visible(part) for part in inner)
    return Markup("<{0}{1}>{2}</{0}>").format(name, Markup("").join(given), content)


def _inline(paragraph: Paragraph) -> list[str]:
    runs = [
        _tag(_TAGS.get(tone, "span"), words, class_=tone) if tone else words
        for words, tone in paragraph.runs
        if words
    ]
    return [_tag("a", *runs, href=f"#e{paragraph.event}")] if paragraph.event else runs


def _list(items: list[Item]) -> Markup:
    if not any(item.label for item in items):
        return _tag("ul", *(_tag("li", body(item.body)) for item in items))
    rows = (
        _tag(
            "tr",
            _tag("th", str(item.label), scope="row"),
            _tag("td", body(item.body)),
            id=f"e{item.event}" if item.event else "",
            class_="flagged" if item.flagged else "",
        )
        for item in items
    )
    return _tag("table", *rows, class_="items")


def _block(block: Block) -> Markup:
    match block:
        case Paragraph():
            return _tag("p", *runs) if (runs := _inline(block)) else Markup()
        case Title(view=view):
            about = (view.campaign, block.played and f"played {block.played}", view.label)
            label = _tag("p", " · ".join(filter(None, about)), class_="soft sums")
            secret = Markup() if view.player else _tag("p", block.gm_copy, class_="secret")
            return _tag("h1", block.text) + label + secret
        case Heading():
            return _tag("h2", block.text)
        case Items():
            rest = block.items[block.most :] if block.most else []
            more = _tag("details", _tag("summary", f"{len(rest):,} more"), _list(rest))
            return _list(block.items[: block.most]) + (more if rest else Markup())
        case Table():
            head = _tag(
                "tr", *(_tag("th", title.lstrip(">"), scope="col") for title in block.columns)
            )
            cells = (("" if cell is None else str(cell) for cell in row) for row in block.rows)
            return _tag(
                "table", head, *(_tag("tr", *(_tag("td", c) for c in row)) for row in cells)
            )
        case Section() if block.folded:
            return _tag("details", _tag("summary", block.folded), body(block.blocks))
        case Section():
            return _tag("section", body(block.blocks), class_=block.name)
        case Drawing():
            return (
                Markup(block.html())
                if block.html
                else body(block.in_words() if block.in_words else ())
            )
    raise AssertionError(block)


def body(document: Document) -> Markup:
    return Markup("\n").join(map(_block, document))


def page(document: Document) -> str:
    """One file that needs no network and no script."""
    title, *_ = blocks = [*document]
    assert isinstance(title, Title)
    return template("page.html", title=title, body=body(blocks))
