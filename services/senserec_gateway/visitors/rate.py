"""How often a visitor may call. Each gateway process counts by itself, so a read waits for none."""

import logging
import threading
from ipaddress import IPv6Address, ip_address
from math import ceil
from typing import Any

from cachetools import LRUCache
from throttled import Throttled, rate_limiter, store

from senserec.errors import Problem
from senserec_gateway.visitors.tokens import Visitor

log = logging.getLogger("senserec.gateway")

KEPT_VISITORS = 100_000  # the one that called longest ago is forgotten first
# An address may begin one visit an hour for each ten requests that it may make a minute. That is 60
# by default: a judgment of what is enough for an office, and little on a site that is worth gaming.
REQUESTS_PER_VISIT = 10
HOUSEHOLD_BYTES = 8  # one subscriber has a whole /64 of IPv6 addresses


class RateLimited(Problem):
    def __init__(self, seconds: float) -> None:
        self.retry_after = max(ceil(seconds), 1)
        detail = f"Too many requests. Try again in {self.retry_after} s."
        super().__init__("rate_limited", detail, 429)


def _network(address: str) -> str | bytes:
    if ":" not in address:
        return address
    try:
        parsed = ip_address(address)
    except ValueError:
        return _network(address.rpartition(":")[0].strip("[]"))  # some proxies add the port
    is_ipv6 = isinstance(parsed, IPv6Address) and not parsed.ipv4_mapped
    return parsed.packed[:HOUSEHOLD_BYTES] if is_ipv6 else address


def _warn_of_unknown_proxy(environ: dict[str, Any]) -> None:
    if "HTTP_X_FORWARDED_FOR" in environ and "werkzeug.proxy_fix.orig" not in environ:
        log.warning("visitors behind a proxy share one rate limit: set SENSEREC_PROXIES")


def _buckets(quota: rate_limiter.Quota) -> Throttled:
    memory = store.MemoryStore(options={"MAX_SIZE": KEPT_VISITORS})
    return Throttled(using="gcra", quota=quota, store=memory)


class RateLimit:
    def __init__(self, per_minute: int) -> None:
        self._buckets = _buckets(rate_limiter.per_min(per_minute))
        self._new_visits = _buckets(rate_limiter.per_hour(ceil(per_minute / REQUESTS_PER_VISIT)))
        self._visits: LRUCache[int, bool] = LRUCache(KEPT_VISITORS)
        self._lock = threading.Lock()

    def counts(self, visit: str, environ: dict[str, Any]) -> bool:
        """Whether a visit is taken for a person. A page can make up any number of them."""
        address = f"{_network(environ.get('REMOTE_ADDR', ''))!r:.64}"
        with self._lock:
            if not (is_counted := self._visits.get(hash(visit), False)):
                is_counted = not self._new_visits.limit(address).limited
            if is_counted:
                self._visits[hash(visit)] = True
        if not is_counted:
            _warn_of_unknown_proxy(environ)
        return is_counted

    def spend(self, visitor: Visitor, environ: dict[str, Any]) -> None:
        """Anonymous visitors may share a token, so they are told apart by their addresses."""
        is_shared = visitor.user is None
        address = _network(environ.get("REMOTE_ADDR", "")) if is_shared else ""
        result = self._buckets.limit(f"{visitor.name} {address!r:.64}")
        if result.limited:
            if is_shared:
                _warn_of_unknown_proxy(environ)
            raise RateLimited(result.state.retry_after)
