"""Which IP addresses belong to the public internet."""

import socket
from contextlib import suppress
from ipaddress import IPv6Address, ip_address, ip_network

GLOBAL_UNICAST = ip_network("2000::/3")
NAT64 = ip_network("64:ff9b::/96")
LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".home.arpa")


def is_public(address: str) -> bool:
    """An IPv6 address that wraps an IPv4 one is judged by the address it leads to."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        wrapped = ip_address(ip.packed[-4:]) if ip in NAT64 else ip.ipv4_mapped or ip.sixtofour
        if wrapped is None:
            return ip in GLOBAL_UNICAST and ip.is_global
        ip = wrapped
    return ip.is_global and not ip.is_multicast


def is_plainly_private(host: str) -> bool:
    """What can be told without a look-up. Any other name must still be checked on connecting."""
    host = host.lower().strip("[]").rstrip(".")
    with suppress(ValueError):
        return not is_public(host)
    with suppress(OSError, ValueError):
        return not is_public(socket.inet_ntoa(socket.inet_aton(host)))  # such as 127.1 or 0x7f000001
    return "." not in host or host.endswith(LOCAL_SUFFIXES)
