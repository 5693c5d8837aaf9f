"""A relay in front of PostgreSQL that counts round trips, and can make each one slow."""

import socket
import threading
import time
from contextlib import contextmanager, suppress

from sqlalchemy import make_url

from ledger import Campaign

LINES = {
    "`hit`": ("hit p1 1", None, 12),
    "`next`": ("next", None, 12),
    "`status`": ("status", None, 12),
    "A player's `status`": ("status", "Kim", 12),
    "A player's `hit`": ("hit t1 1 --by p0", "Kim", 20),
}
"""Each with who types it, and the most round trips that it may take."""


class Relay:
    def __init__(self, listener, database_url):
        self._listener, self._target = listener, make_url(database_url)
        near = self._target.set(host="127.0.0.1", port=listener.getsockname()[1])
        self.url = near.render_as_string(hide_password=False)
        self.trips, self.delay = 0, 0.0

    def serve(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._connect, args=[client], daemon=True).start()

    def _connect(self, client):
        """A round trip starts whenever the client speaks after the server has."""
        answered = threading.Event()
        answered.set()

        def answers():
            with suppress(OSError):
                while data := server.recv(65_536):
                    answered.set()
                    client.sendall(data)

        address = self._target.host, self._target.port or 5432
        with suppress(OSError), client, socket.create_connection(address) as server:
            for end in (client, server):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=answers, daemon=True).start()
            while data := client.recv(65_536):
                if answered.is_set():
                    answered.clear()
                    self.trips += 1
                    time.sleep(self.delay)
                server.sendall(data)
            server.shutdown(socket.SHUT_RDWR)


@contextmanager
def relayed(database_url):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        relay = Relay(listener, database_url)
        threading.Thread(target=relay.serve, daemon=True).start()
        yield relay


@contextmanager
def in_mid_fight(url):
    """An open campaign of ten characters. Kim plays P0, and has looked at the table once."""
    with Campaign.create(url, game="5e", author="gm") as campaign:
        for line in (
            *(f"add P{n} --hp 500 --initiative {20 - n}" for n in range(5)),
            *("add Thug --count 5 --hp 500 --initiative 3", "seat Kim p0", "session start"),
            *("combat start", "condition p1 --is prone --rounds 3", "next", "hit p1 3", "status"),
        ):
            assert campaign.run(line).ok
        assert campaign.run("status", player="Kim").ok
        yield campaign


def cost(relay, campaign, line, player):
    """Round trips and seconds, straight after another event in P0's turn."""
    delay, relay.delay = relay.delay, 0.0
    status = campaign.status()
    if status.clock.turn != status.clock.order[0]:
        assert campaign.run("next p0").ok
    assert campaign.run("hit p2 1").ok
    relay.trips, relay.delay, start = 0, delay, time.perf_counter()
    reply = campaign.run(line, player=player)
    assert reply.ok, reply.text
    return relay.trips, time.perf_counter() - start
