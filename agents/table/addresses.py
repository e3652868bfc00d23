"""Where the table listens, and the address that its links give."""

import errno
import ipaddress
import re
import socket
from urllib.parse import urlsplit

import psutil

from general_env.errors import UserError, quoted

LOOPBACK = "127.0.0.1"
_HOME_NETWORKS = ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12")  # The last is mostly that of virtual machines.
_VIRTUAL = re.compile(
    r"virtual|vmware|vbox|vmnet|vnic|virbr|veth|docker|podman|lx[cd]br|^br-|^bridge|^u?tun|^tap|^wg|^zt|vpn",
    re.IGNORECASE,
)


def listen(port: int, address: str = LOOPBACK) -> socket.socket:
    """Open the server's socket. Port 0 takes any free port."""
    try:
        return socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:
            raise UserError(f"{address} is not an address of this machine") from None
        cause = "is already in use" if error.errno == errno.EADDRINUSE else f"cannot be used ({error.strerror})"
        raise UserError(f"port {port} {cause}. Choose another with --port") from None


def address_to_share(typed: str | None) -> str:
    try:
        return str(ipaddress.ip_address(typed)) if typed else local_address()
    except UserError:
        raise
    except ValueError:
        raise UserError(
            f"--share takes an address of this machine, such as 192.168.1.20, not {quoted(typed)}"
        ) from None


def local_address() -> str:
    """This machine's address in the local network, and not in that of its virtual machines or of a tunnel."""
    running = [name for name, interface in psutil.net_if_stats().items() if interface.isup]
    candidates = []
    for name, own in psutil.net_if_addrs().items():
        for address in (one.address for one in own if one.family == socket.AF_INET and name in running):
            for place, network in enumerate(map(ipaddress.ip_network, _HOME_NETWORKS)):
                if ipaddress.ip_address(address) in network:
                    # A machine is the first host of the networks that it makes itself. In others, the router is.
                    candidates.append((bool(_VIRTUAL.search(name)), address.endswith(".1"), place, address))
    if not candidates:
        raise UserError("this machine has no address in a local network. Name the one to listen on: --share ADDRESS")
    return min(candidates, key=lambda candidate: candidate[:3])[3]


def url_of(listener: socket.socket, public_url: str | None = None) -> str:
    """Without a slash at its end."""
    if public_url is None:
        address, port = listener.getsockname()[:2]
        address = local_address() if ipaddress.ip_address(address).is_unspecified else address
        return f"http://{f'[{address}]' if ':' in address else address}:{port}"
    parts = urlsplit(public_url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query or parts.fragment:
        raise UserError(f"--public-url looks like https://table.example.org, unlike {quoted(public_url)}")
    usual_port = ":443" if parts.scheme == "https" else ":80"  # A browser leaves it out of its Origin.
    return f"{parts.scheme}://{parts.netloc.lower().removesuffix(usual_port)}{parts.path.rstrip('/')}"
