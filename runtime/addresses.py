"""Which IP addresses belong to the public internet."""

from ipaddress import IPv6Address, ip_address, ip_network

GLOBAL_UNICAST = ip_network("2000::/3")
NAT64 = ip_network("64:ff9b::/96")


def is_public(address: str) -> bool:
    """An IPv6 address that wraps an IPv4 one is judged by the address it leads to."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        wrapped = ip_address(ip.packed[-4:]) if ip in NAT64 else ip.ipv4_mapped or ip.sixtofour
        if wrapped is None:
            return ip in GLOBAL_UNICAST and ip.is_global
        ip = wrapped
    return ip.is_global and not ip.is_multicast
