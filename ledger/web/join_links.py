"""Links that a phone can follow, and their QR codes."""

import io
import ipaddress
import re
import socket
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import ifaddr
import segno
import typer
from markupsafe import Markup

PORT = 8642
_VIRTUAL = re.compile(r"^(docker|br-|bridge|veth|virbr|vbox|vmnet)|virtual|vmware")
_VPN = re.compile(r"^(u?tun|tap|wg|ppp|zt)|vpn|wintun|wireguard|tailscale|zerotier|nordlynx")


def address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    with suppress(ValueError):
        return ipaddress.ip_address(text)
    return None


def is_loopback(host: str) -> bool:
    ip = address(host)
    return ip.is_loopback if ip else host == "localhost"


def is_local(url: str) -> bool:
    """Whether only this computer can follow it."""
    with suppress(ValueError):
        return is_loopback(urlsplit(url).hostname or "localhost")
    return True


def _default_address() -> str | None:
    """That of the default route. To connect by UDP only picks the route, and sends nothing."""
    with suppress(OSError), socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        probe.connect(("192.0.2.1", 9))  # An address that is kept for examples.
        return str(probe.getsockname()[0])
    return None


def lan_addresses() -> list[str]:
    """This computer's, with the likeliest to be on the table's Wi-Fi first: the default route's,
    unless a VPN has taken that over."""
    default = _default_address()
    ranked = [
        (bool(_VPN.search(name)), ip != default, bool(_VIRTUAL.search(name)), ip[:4] != "192.", ip)
        for name, ip in (
            (adapter.nice_name.lower(), assigned.ip)
            for adapter in ifaddr.get_adapters()
            for assigned in adapter.ips
        )
        if isinstance(ip, str) and not ip.startswith(("127.", "169.254."))
    ]
    return [ip for *_, ip in sorted(ranked)]


def link(url: str, token: str) -> str:
    """A browser sends what follows the # to nobody: not to a proxy's log, nor as a Referer."""
    return f"{url.rstrip('/')}/join#{token}"


def svg(link: str) -> Markup:
    code = segno.make(link, error="m")
    return Markup(code.svg_inline(omitsize=True, light="#fff", title="QR code of the link"))


def blocks(link: str) -> list[str]:
    """The code for a terminal, two rows to a line, to be drawn white on black."""
    segno.make(link, error="l").terminal(out := io.StringIO(), border=2, compact=True)
    return out.getvalue().splitlines()


def _note(campaign: str) -> Path:
    name = "".join(filter(str.isalnum, campaign))
    return Path(typer.get_app_dir("campaign-ledger"), f"table-{name}.url")


def remember(campaign: str, url: str) -> None:
    """So that `invite`, in another terminal, knows where the table is."""
    with suppress(OSError):
        _note(campaign).parent.mkdir(parents=True, exist_ok=True)
        _note(campaign).write_text(url, "utf-8")


def recall(campaign: str) -> str:
    with suppress(OSError):
        return _note(campaign).read_text("utf-8")
    return f"http://{[*lan_addresses(), '127.0.0.1'][0]}:{PORT}/"
