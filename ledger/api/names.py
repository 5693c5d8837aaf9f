"""Where each public name lives."""

from ledger.api.campaign import (
    BastardsCampaign,
    BlacksadCampaign,
    Campaign,
    CombinedCampaign,
    FifthEditionCampaign,
)
from ledger.commands.reply import Reply
from ledger.errors import LedgerError, Refused, StoreError, UsageError
from ledger.games.blacksad_bastards.state import Character, Wound
from ledger.games.fifth_edition.state import Character as FifthEditionCharacter
from ledger.games.state import Change, RollResult, Vitals
from ledger.reports.audit.audit import Audit
from ledger.reports.audit.recap import Recap
from ledger.reports.describe.consequences import Consequence
from ledger.reports.describe.lines import Line
from ledger.reports.outcome import Outcome
from ledger.reports.queries.check import Check
from ledger.reports.queries.diff import Diff
from ledger.reports.queries.disputes import Dispute
from ledger.reports.queries.log import Listed
from ledger.reports.queries.periods import Period
from ledger.reports.queries.prepared import Encounter
from ledger.reports.queries.show import Shown
from ledger.reports.queries.since import Since
from ledger.reports.queries.status import Status
from ledger.reports.queries.why import Why
from ledger.reports.stats.party import Party
from ledger.reports.stats.stats import Stats
from ledger.reports.stats.timeline import Timeline
from ledger.store.user_sql import Rows

__all__ = [
    "Audit",
    "BastardsCampaign",
    "BlacksadCampaign",
    "Campaign",
    "Change",
    "Character",
    "Check",
    "CombinedCampaign",
    "Consequence",
    "Diff",
    "Dispute",
    "Encounter",
    "FifthEditionCampaign",
    "FifthEditionCharacter",
    "LedgerError",
    "Line",
    "Listed",
    "Outcome",
    "Party",
    "Period",
    "Recap",
    "Refused",
    "Reply",
    "RollResult",
    "Rows",
    "Shown",
    "Since",
    "Stats",
    "Status",
    "StoreError",
    "Timeline",
    "UsageError",
    "Vitals",
    "Why",
    "Wound",
]
