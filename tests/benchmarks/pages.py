"""What each page of the web app costs in a long campaign, against a short one."""

import json
import time
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

from ledger import Campaign
from tests.benchmarks.timing import against, medians, ms, row, table
from tests.support.cli import Ledger

SIZES = (3_000, 30_000)
TOTALS = ("/stats", "/stats?by=combat", "/timeline")
PAGES = (
    *("/", "/?at={middle}", "/log", "/log?who=ada", "/log?session={session}", "/why/2"),
    *("/event/{hit}", "/reports", "/jump", "/audit", "/audit/{combat}", "/recap/{session}"),
    *("/stats?session={session}", "/disputes", "/rules", "/prepare", "/seats", *TOTALS),
)
FOR_THE_GM = ("/prepare", "/seats")


@contextmanager
def served(path):
    """With a settled dispute for each fight. The places that it gives are alike at every size."""
    with Campaign.open(path, author="gm") as campaign, campaign.batch():
        campaign.seat("Kim", "ada")
        for combat in campaign.combats():
            raised = campaign.run(f"dispute {combat.first_event} Why", player="Kim")
            campaign.settle(*raised.data["events"], "Because")
        places = {
            "middle": campaign.combats()[len(campaign.combats()) // 2].first_event,
            "combat": len(campaign.combats()),
            "session": len(campaign.sessions()) - 1,
            "hit": campaign.log(kind="hit", limit=1).events[0].number,
        }
    player = Ledger(path).json("invite Kim")["token"]
    options = ("--author", "gm", "--json", "table", "--no-browser", "--port", "0")
    with Ledger(path).start(*options, stderr=None) as process:
        try:
            said = json.loads(process.stdout.readline())
            yield urlsplit(said["url"]).port, {"GM": said["token"], "player": player}, places
        finally:
            process.terminate()


def fetch(port, token, address, body=None):
    with closing(HTTPConnection("127.0.0.1", port, timeout=300)) as connection:
        headers = {"Authorization": f"Bearer {token}"}
        connection.request("POST" if body else "GET", address, body, headers)
        response = connection.getresponse()
        assert response.status == 200, address
        return len(response.read())


def compare(paths, repeats):
    few, many = (f"{size:,} events" for size in SIZES)
    table(
        "Pages", "Page", *(f"{who}: {n}" for who in ("GM", "Player") for n in (few, many)), "Size"
    )
    with ExitStack() as stack:
        servers = [stack.enter_context(served(path)) for path in paths]
        for page in PAGES:
            cells, sizes, goal = [], {}, 15 if page in TOTALS else 1.5

            def once(server, who, page=page, sizes=sizes):
                port, tokens, places = server
                # Something is recorded first, so that nothing of the page has been made yet.
                fetch(port, tokens["GM"], "/api/run", json.dumps({"line": "seat Lee --off"}))
                time.sleep(0.05)
                start = time.perf_counter()
                sizes[port] = fetch(port, tokens[who], page.format(**places))
                return time.perf_counter() - start

            for who in ("GM", "player"):
                if who == "player" and page in FOR_THE_GM:
                    cells += ["", ""]
                    continue
                small, large = medians([lambda s=s, w=who: once(s, w) for s in servers], repeats)
                cells += [ms(small), against(large / small, goal)]
            small, large = sizes.values()
            row(f"`{page}`", *cells, against(large / small, goal))
