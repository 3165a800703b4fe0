"""Which URLs belong to a site, each in one spelling."""

import re
from pathlib import PurePosixPath
from urllib.parse import urljoin

from w3lib.url import safe_url_string
from yarl import URL

from node.catalog.entry import Source
from node.documents import is_document_name, is_hidden_or_lock
from node.documents.formats import HTML
from node.sources.patterns import Patterns

MAX_LINK_CHARACTERS = 2_000
_NOISE = re.compile(
    r"(utm_\w+|fbclid|gclid|(php|j|asp)?sess(ion)?_?id|sesskey)=|C=[NMSD](;O=[AD])?$|O=[AD]$", re.I
)
_NOT_DOCUMENTS = re.compile(
    r"\.(7z|avi|bmp|bz2|css|csv|dmg|docm?|eot|eps|exe|gif|gz|ico|ics|iso|jar|jpe?g|js|json|m4[av]|mat|mkv|mov"
    r"|mp[34]|npz|od[pst]|ogg|otf|png|ppt|ps|py|rar|rss|svg|tar|tgz|tiff?|ttf|wav|web[mp]|woff2?|xlsx?|xml|xz|zip)$",
    re.I,
)


def normal_url(target: str, base: str = "") -> str | None:
    """Without fragment, session or campaign. None for what a crawl never follows."""
    try:
        url = URL(safe_url_string(urljoin(base, target.strip())))
        if url.scheme not in ("http", "https") or not url.host or not url.port or url.user or url.password:
            return None
    except ValueError:
        return None
    path = re.sub(r"(?i);jsessionid=[^/]*", "", url.raw_path)
    query = "&".join(part for part in url.raw_query_string.split("&") if part and not _NOISE.match(part))
    spelt = f"{url.origin()}{path}{query and '?'}{query}"
    return spelt if len(spelt) <= MAX_LINK_CHARACTERS else None


def _host(url: URL) -> tuple[str, int | None]:
    """One site often answers with and without www, and on both schemes."""
    return (url.host or "").removeprefix("www."), None if url.is_default_port() else url.port


class Scope:
    """The pages below a source's URL, and the documents anywhere on its host that they link to."""

    def __init__(self, source: Source) -> None:
        self._host = _host(URL(source.location))
        self._patterns = Patterns(source)
        self._starts: set[str] = set()
        self._folders: list[str] = []
        self.widen(source.location)

    def widen(self, start: str) -> None:
        self._starts.add(start)
        folder, _, name = URL(start).path.rpartition("/")
        is_file = not name or re.search(r"\.[A-Za-z]{2,8}$", name) or name.lower() in ("index", "home")
        self._folders.append(f"{folder}/" if is_file else f"{folder}/{name}/")

    def on_host(self, url: str) -> bool:
        return _host(URL(url)) == self._host

    def is_below(self, url: str) -> bool:
        return self.on_host(url) and (
            url in self._starts or (URL(url).path + "/").startswith(tuple(self._folders))
        )

    def admits(self, url: str) -> bool:
        path = URL(url).path
        if not self.on_host(url) or _NOT_DOCUMENTS.search(path) or self.excludes(url):
            return False
        if is_document_name(path) and is_hidden_or_lock(PurePosixPath(path).name):
            return False
        is_page = not is_document_name(path) or PurePosixPath(path).suffix.lower() in HTML.extensions
        return self.is_below(url) or not is_page

    def excludes(self, url: str) -> bool:
        return self._patterns.excludes(self._relative(url))

    def keeps(self, url: str) -> bool:
        """Pages that `include` leaves out are still read for their links."""
        return self._patterns.takes(self._relative(url))

    def _relative(self, url: str) -> str:
        path = URL(url).path
        return path.removeprefix(next((f for f in reversed(self._folders) if path.startswith(f)), "/"))
