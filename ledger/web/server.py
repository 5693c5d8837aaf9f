"""Where the web app listens, and for whom."""

import re
import socket
import sys
from collections.abc import Sequence
from contextlib import suppress

import uvicorn
from starlette.applications import Starlette

from ledger.errors import Refused, quoted
from ledger.fields import Number
from ledger.web import join_links

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+?)\.?)(?::\d+)?")


class Server:
    def __init__(self, host: str, port: int, names: Sequence[str], *, gm: bool = False) -> None:
        """With `gm` it shows the secrets to whoever comes."""
        Number(high=65_535).check("The port", port)
        host = host.lower().strip("[]") or "0.0.0.0"
        self._private = join_links.is_loopback(host)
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
        everywhere = host in ("0.0.0.0", "::")
        nearest = "::1" if ":" in host else "127.0.0.1"
        # An IPv6 socket takes no IPv4, and a phone has no better way to it than the name.
        reachable = [f"{socket.gethostname()}.local"] if ":" in host else join_links.lan_addresses()
        hosts = (reachable or [nearest]) if everywhere else [host]
        self.url, *self.other_urls = map(self._url, hosts)
        self.local_url = self._url(nearest if everywhere else host)

    def _url(self, host: str) -> str:
        return f"http://{f'[{host}]' if ':' in host else host}:{self._socket.getsockname()[1]}/"

    def is_ours(self, header: str) -> bool:
        """Another site can point its own name at this computer, but can't pose as an address."""
        match = _HOST.fullmatch(header.lower())
        host = (match[1] or match[2]) if match else ""
        by_address = (
            join_links.is_loopback(host) if self._private else join_links.address(host) is not None
        )
        return by_address or host in self._names

    def run(self, app: Starlette) -> None:
        # A hit gives up the interpreter at each query. Behind a busy thread it would wait 5 ms
        # for it every time.
        sys.setswitchinterval(0.0002)
        config = uvicorn.Config(
            app,
            log_level="error",
            lifespan="off",
            server_header=False,
            timeout_keep_alive=60,
            timeout_graceful_shutdown=5,
        )
        with self._socket, suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([self._socket])
