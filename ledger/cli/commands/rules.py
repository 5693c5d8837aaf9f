from typing import Annotated

from ledger.campaign.api import Campaign
from ledger.cli import completion
from ledger.cli import options as o
from ledger.cli.catalogue import command
from ledger.cli.record import record
from ledger.cli.render import lists
from ledger.cli.run import Run
from ledger.cli.sheets import print_structs
from ledger.reports.rulebook import Listed, rulebook
from ledger.rules.house import OPTIONS


@command("rules", "rules")
def rules(run: Run, at: o.At = None, known_at: o.KnownAt = None, csv: o.Csv = False) -> None:
    """Show each rule with its value and its mark, or `set` a house rule."""
    book = rulebook(run.lens(at, known_at))
    if csv:
        return print_structs(run, book.view, Listed, book.rules)
    return run.answer(book, lists.rules(book))


@command("rules set", "rules set dying-rounds 3", o.TELLS)
def rules_set(
    run: Run,
    rule: Annotated[str, o.argument("KEY", "The rule.", autocompletion=completion.among(OPTIONS))],
    value: Annotated[list[str], o.argument("VALUE", "Its value from here on.")],
) -> None:
    """Change a house rule from this point of the story on."""
    record(run, Campaign.set_rule, rule, " ".join(value))
