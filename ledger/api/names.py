"""Where each public name lives."""
# ruff: noqa: F401

from ledger.api.campaign import Campaign
from ledger.api.reading import Status
from ledger.commands.reply import Reply
from ledger.errors import LedgerError, Refused, StoreError, UsageError
from ledger.games.blacksad_bastards.state import Character, Wound
from ledger.games.state import Change, RollResult
from ledger.reports.audit import Audit
from ledger.reports.check import Check
from ledger.reports.consequences import Consequence
from ledger.reports.diff import Diff
from ledger.reports.disputes import Dispute
from ledger.reports.lines import Line
from ledger.reports.log import Listed
from ledger.reports.outcome import Outcome
from ledger.reports.periods import Period
from ledger.reports.recap import Recap
from ledger.reports.show import Shown
from ledger.reports.since import Since
from ledger.reports.stats import Stats
from ledger.reports.timeline import Timeline
from ledger.reports.why import Why
from ledger.store.query import Rows
