"""Where the table view listens, and for whom."""

import ipaddress
import re
import socket
from collections.abc import Sequence
from contextlib import suppress

import uvicorn

from ledger.errors import Refused, quoted
from ledger.fields import Number
from ledger.store.log import Log
from ledger.web import app

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+?)\.?)(?::\d+)?")


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    with suppress(ValueError):
        return ipaddress.ip_address(text)
    return None


def _is_loopback(host: str) -> bool:
    address = _address(host)
    return address.is_loopback if address else host == "localhost"


class Server:
    def __init__(self, log: Log, host: str, port: int, names: Sequence[str], *, gm: bool) -> None:
        Number(high=65_535).check("The port", port)
        host = host.lower().strip("[]") or "0.0.0.0"
        self._private = _is_loopback(host)
        if gm and (names or not self._private):
            raise Refused(
                "--gm shows the secrets, so it is only for this computer",
                "Leave out --host and --allow-host, or leave out --gm.",
            )
        self._names = {host, "localhost", *(name.lower() for name in names)}
        if not self._private:
            own = socket.gethostname().lower()
            self._names |= {own, f"{own}.local"}
        try:
            family = socket.AF_INET6 if ":" in host else socket.AF_INET
            self._socket = socket.create_server((host, port), family=family)
        except (OSError, ValueError, TypeError) as error:
            raise Refused(
                f"Can't listen on {quoted(host)}, port {port}: {getattr(error, 'strerror', error)}",
                "Choose another with --port or --host.",
            ) from None
        shown = socket.gethostname() if host in ("0.0.0.0", "::") else host
        shown = f"[{shown}]" if ":" in shown else shown
        self.url = f"http://{shown}:{self._socket.getsockname()[1]}/"
        self._app = app.make(log, gm=gm, is_ours=self.is_ours)

    def is_ours(self, header: str) -> bool:
        """Another site can point its own name at this computer, but can't pose as an address."""
        found = _HOST.fullmatch(header.lower())
        host = (found[1] or found[2]) if found else ""
        by_address = _is_loopback(host) if self._private else _address(host) is not None
        return by_address or host in self._names

    def run(self) -> None:
        config = uvicorn.Config(self._app, log_level="error", lifespan="off", server_header=False)
        with self._socket, suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([self._socket])
