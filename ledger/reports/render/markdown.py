"""A document as text for a chat, which shows lists but not tables."""

from collections.abc import Iterator
from dataclasses import dataclass

from ledger.reports.document import (
    Block,
    Document,
    Drawing,
    Heading,
    Items,
    Paragraph,
    Section,
    Title,
)
from ledger.reports.render.terminal import as_text
from ledger.text import capital, escaped

MESSAGE = 2_000
"""The most that one message holds in Discord."""
_EMPHASIS = {"strong": "**", "alert": "**", "code": "`"}


def fenced(text: str) -> str:
    # The joiner keeps users' text from closing the block, or from mentioning everyone.
    return "```\n" + text.replace("``", "`\u200d`\u200d").replace("@", "@\u200d") + "```"


@dataclass
class _Writer:
    most: int | None = None
    """Items in a list."""
    longest: int | None = None
    """Letters in a run of text."""

    def inline(self, paragraph: Paragraph) -> str:
        def run(words: str, sign: str) -> str:
            if self.longest and len(words) > self.longest and sign != "`":
                words = f"{words[: self.longest]}…"
            core = words.strip()
            marked = f"{sign}{core if sign == '`' else escaped(core)}{sign}"
            return words.replace(core, marked, 1) if core else words

        return "".join(
            run(words, _EMPHASIS.get(tone, "")) for words, tone in paragraph.runs
        ).strip()

    def items(self, block: Items, indent: str = "") -> Iterator[str]:
        shown = block.items[: self.most]
        for item in shown:
            label = f"**{escaped(str(item.label).strip())}** " if item.label else ""
            first, *rest = item.body
            if isinstance(first, Items):
                first, rest = Paragraph([]), item.body
            yield f"{indent}- {label}{self.inline(first)}".rstrip()
            for part in rest:
                if isinstance(part, Items):
                    yield from self.items(part, f"{indent}  ")
                else:
                    yield f"{indent}  - {self.inline(part)}"
        if left_out := len(block.items) - len(shown):
            yield f"{indent}- And {left_out:,} more."

    def lines(self, block: Block) -> Iterator[str]:
        match block:
            case Paragraph():
                yield f"{words}  " if (words := self.inline(block)) else ""
            case Title(view=view):
                campaign = "" if block.text == view.campaign else f"Campaign: {view.campaign}"
                about = capital(", ".join(filter(None, (campaign, block.played or block.more))))
                yield from (
                    f"# {escaped(block.text)}",
                    "",
                    escaped(f"{about} ({view.label})".strip()),
                    "",
                )
                yield from () if view.player else (f"**{block.gm_copy}**", "")
            case Heading():
                yield from ("", f"## {escaped(block.text)}", "")
            case Items():
                yield from (*self.items(block), "")
            case Section():
                for inner in (
                    [Heading(block.folded), *block.blocks] if block.folded else block.blocks
                ):
                    yield from self.lines(inner)
            case Drawing() if block.in_words:
                yield from (line for inner in block.in_words() for line in self.lines(inner))
            case _:
                yield from [fenced(drawn)] if (drawn := as_text([block])) else ()

    def write(self, document: Document) -> str:
        lines = [""]
        for line in (line for block in document for line in self.lines(block)):
            if not line:  # Two spaces end a line, but are not needed before a gap.
                lines[-1] = lines[-1].rstrip()
            if line or lines[-1]:
                lines.append(line)
        return "\n".join(lines).strip() + "\n"


def write(document: Document) -> str:
    return _Writer().write(document)


def one_message(document: Document) -> str:
    """Cuts lists down, and then their items, until the text fits one message in a chat."""
    blocks = [*document]
    for most, longest in ((12, None), (12, 200), (6, 140), (3, 100), (2, 70), (1, 40), (0, 40)):
        text = _Writer(most, longest).write(blocks)
        if len(text.encode("utf-16-le")) <= 2 * MESSAGE:
            break
    return text
