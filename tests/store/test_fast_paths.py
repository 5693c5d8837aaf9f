"""What is done for speed must not show."""

import random
import shutil
from contextlib import closing, nullcontext, suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from rich.console import Console

from ledger import Campaign, Refused, StoreError, games
from ledger.history.table import Table
from ledger.reports.document import labelled, say
from ledger.reports.render.terminal import as_text
from ledger.reports.render.terminal import text as rich_text
from ledger.store import opening
from ledger.store.db import schema
from tests.support import chance


def test_an_open_campaign_numbers_its_combats_as_a_fresh_one_does():
    with Campaign.create("campaign.db") as kept:
        shutil.copy("campaign.db", "empty.db")

        def agree():
            with Campaign.open("campaign.db") as fresh:
                for line in ("status --at 2", "status"):
                    assert kept.run(line).text == fresh.run(line).text

        start = "combat start"
        for line in (
            start,
            start,
            "round",
            "undo",
            start,
            "undo 2",
            "redo 2",
            f"{start} --after 2",
            "amend 3 --note late",
            "move 3 --before 2",
            "undo",
        ):
            assert kept.run(line).ok
            agree()
        with Campaign.open("empty.db") as other:
            for line in ["note elsewhere"] * 9 + [start]:
                other.run(line)
        shutil.copy("empty.db", "campaign.db")
        agree()


def test_the_guards_hold_for_rows_that_are_sent_in_bulk(any_ledger):
    any_ledger("init")
    with closing(opening.connect(any_ledger.db)) as db:
        (first,) = db.rows(schema.events.select())
        with pytest.raises(StoreError), db.transaction(1):
            db.insert(schema.events, [(1, n, *first[2:]) for n in (*range(2, 30), 31)])
        assert len(db.rows(schema.events.select())) == 1


@pytest.mark.parametrize("game", chance.GAMES)
def test_a_call_in_a_batch_records_and_answers_as_it_does_alone(game):
    def played(path, around):
        rng, outcomes = random.Random(3), []
        with Campaign.create(path, game=game) as campaign:
            campaign.start_session(played="2020-03-14")
            chance.play(rng, campaign, 0)
            for _ in range(100):
                with suppress(Refused), around(campaign):
                    outcomes.append(chance.tell(rng, campaign))
            log = chance.records(campaign)[1:]
            return [*map(repr, outcomes)], [(r.operation, r.body, r.played[:4]) for r in log]

    answers, stored = played("batched.db", Campaign.batch)
    assert (answers, stored) == played("alone.db", nullcontext)
    assert "None" in answers and len(stored) > 50 and stored[1][2] == "2020"


def test_a_clock_event_with_fields_of_its_own_reaches_those_whom_the_last_left_alone():
    class Wait(games.ClockEvent, frozen=True):
        kind = "wait"
        days: int

    class Winter(games.Game):
        kinds = (games.Kind(Wait, lambda state, wait, *_: replace(state, dead=wait.days > 30)),)

    table = Table(games.Rules(game=Winter()), {2: games.State("Ada")})
    assert [len(table.play(3, Wait(days), 0)) for days in (1, 1, 40)] == [0, 0, 1]


@given(st.text("ab  →界-", min_size=60, max_size=200), st.integers(1, 30))
def test_text_wraps_where_rich_would_wrap_it(text, margin):
    theirs = rich_text(text).wrap(Console(), 79 - margin, overflow="fold")
    ours = as_text([labelled([(say(""), say(text))], margin)]).splitlines()
    assert [line[margin + 1 :] for line in ours] == [line.plain.rstrip() for line in theirs]
