"""Slows down a visitor who searches faster than a person does, since each search asks the whole network."""

import ipaddress
import time
from collections import OrderedDict

from aiohttp import web

MAX_VISITORS = 50_000


class RateLimit:
    """A bucket for each visitor, which holds a minute's allowance and refills evenly."""

    def __init__(self, per_minute: int) -> None:
        self._per_minute = per_minute
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def wait_for(self, visitor: str, now: float | None = None) -> float:
        """0 if the search may go ahead, or else the seconds until it may."""
        if not self._per_minute:
            return 0
        now, per_second = time.monotonic() if now is None else now, self._per_minute / 60
        left, then = self._buckets.pop(visitor, (self._per_minute, now))
        left = min(left + (now - then) * per_second, self._per_minute)
        self._buckets[visitor] = (left - 1 if left >= 1 else left, now)
        if len(self._buckets) > MAX_VISITORS:
            self._buckets.popitem(last=False)
        return max(0, (1 - left) / per_second)


def visitor_of(request: web.Request, behind_proxy: bool) -> str:
    """Only a proxy nearby is believed, and only for the address that it added itself, which is the last."""
    address = _address(request.remote or "")
    if address and (address.is_loopback or (behind_proxy and address.is_private)):
        forwarded = ",".join(request.headers.getall("X-Forwarded-For", []))
        address = _address(forwarded.rpartition(",")[2]) or address
    if isinstance(address, ipaddress.IPv6Address):
        return address.packed[:8].hex()  # one household has a whole /64
    return str(address)


def _address(text: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(text.strip())
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address
