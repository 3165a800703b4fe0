"""What a site's robots.txt allows (RFC 9309)."""

from protego import Protego
from w3lib.encoding import html_to_unicode
from yarl import URL

from node.sources.fetch import PRODUCT, Fetcher, FetchError, ServerBusy

MAX_ROBOTS_BYTES = 512 * 2**10
MAX_CRAWL_DELAY_SECONDS = 120


class Robots:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._rules: dict[URL, Protego | FetchError] = {}

    async def allow(self, url: str) -> bool:
        return bool((await self._rules_for(url)).can_fetch(url, PRODUCT))

    async def sitemaps(self, url: str) -> list[str]:
        return list((await self._rules_for(url)).sitemaps)

    async def _rules_for(self, url: str) -> Protego:
        origin = URL(url).origin()
        if origin not in self._rules:
            try:
                self._rules[origin] = await self._fetch(f"{origin}/robots.txt")
            except FetchError as error:
                self._rules[origin] = error
        if isinstance(rules := self._rules[origin], FetchError):
            raise rules
        return rules

    async def _fetch(self, url: str) -> Protego:
        """A robots.txt that is not there allows everything, and one that cannot be had allows nothing."""
        try:
            answer = await self._fetcher.get(url, max_bytes=MAX_ROBOTS_BYTES, truncate=True)
        except ServerBusy:
            raise
        except FetchError as error:
            if error.status and error.status < 500:
                return Protego.parse("")
            cause = f"robots.txt cannot be read, so nothing may be fetched: {error.cause}"
            raise FetchError(url, cause if error.status else error.cause) from error
        rules = Protego.parse(html_to_unicode(answer.content_type, answer.body)[1])
        delay = rules.crawl_delay(PRODUCT) or 0
        if delay > MAX_CRAWL_DELAY_SECONDS:
            raise ServerBusy(url, f"robots.txt asks for {delay:,.0f} seconds between requests")
        self._fetcher.pause = max(self._fetcher.pause, delay)
        return rules
