"""The URLs that the operator named: each is a node to start from, or a plain SPARQL endpoint."""

import hashlib
import logging
import time
from urllib.parse import urljoin, urlsplit

from node.errors import EdumeshError
from node.network.directory import Contact, Directory
from node.network.liveness import Liveness
from node.network.peer import Peer, PeerFailure, Reply
from node.network.transport import Transport, complaint, decoded, is_redirect
from node.network.trust import host_of
from node.settings import is_loopback
from node.sources.addresses import Zone, operator_zones
from protocols.errors import ProtocolError
from protocols.peer import ROOT
from protocols.peer.cards import SignedCard

MAX_REDIRECTS = 3
_PAUSE_SECONDS = 60
_PING = [("query", "ASK {}")]
_RESULTS = {"Accept": "application/sparql-results+json, application/sparql-results+xml;q=0.9"}

log = logging.getLogger(__name__)


def seed_url(given: str) -> str:
    url = given if "://" in given else f"http://{given}"
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    except ValueError:
        pass
    raise EdumeshError(f"{given!r} cannot be a peer; write it like https://edumesh.example.edu")


def seed_id(given: str) -> str:
    return hashlib.sha256(given.encode(errors="replace")).hexdigest()[:32]


def without_secrets(given: str) -> str:
    """An endpoint's URL may hold a password or an API key."""
    parts = urlsplit(seed_url(given))
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


async def fetch_card(transport: Transport, url: str) -> SignedCard:
    reply = await transport.exchange("GET", f"{url.rstrip('/')}{ROOT}/card")
    if reply.status != 200:
        raise PeerFailure(complaint(reply))
    return decoded(reply, SignedCard)


class Seed:
    """Until it is known as a node, it stands in the list of peers itself, so that answers are flagged."""

    def __init__(self, given: str, directory: Directory, transport: Transport) -> None:
        self.id = seed_id(given)
        self.url = seed_url(given)  # may hold a password
        self.plain = False
        self.last_contact = 0.0
        self.latency_seconds: float | None = None
        self._given, self._directory, self._transport = given, directory, transport
        self._node_id: str | None = None
        self.refusal = ""
        self.liveness = Liveness(
            self._probe, lambda: self.peer.url if self.listed else None, lambda: _PAUSE_SECONDS
        )

    @property
    def contact(self) -> Contact | None:
        contacts = self._directory.contacts
        if self._node_id:
            return contacts.get(self._node_id)
        return next((contact for contact in contacts.values() if contact.known.seed == self._given), None)

    @property
    def listed(self) -> bool:
        return not self.refusal and not self._node_id and not self.contact

    @property
    def peer(self) -> Peer:
        url, up = without_secrets(self._given), self.plain and self.liveness.up
        return Peer(self.id, urlsplit(url).netloc, url, f"urn:edumesh:{self.id}", self.plain, up)

    async def _probe(self) -> None:
        started = time.monotonic()
        self._directory.zones |= await operator_zones(seed_url(self._given))
        if self.plain:
            await self._ping()
        else:
            await self._identify()
        self.last_contact, self.latency_seconds = time.time(), time.monotonic() - started

    async def _identify(self) -> None:
        start = seed_url(self._given)
        _, reply = await self._follow(f"{start.rstrip('/')}{ROOT}/card", [])
        try:
            signed = decoded(reply, SignedCard)
        except PeerFailure:
            if self.contact:  # a proxy's error page, say
                raise PeerFailure(complaint(reply)) from None
            await self._ping()
            self.plain = True
        else:
            await self._admit(signed)

    async def _ping(self) -> None:
        url, reply = await self._follow(self.url, _PING)
        if reply.status != 200 or reply.headers.get("Content-Type", "").startswith("text/html"):
            cause = complaint(reply) if reply.status != 200 else "it answers with a web page"
            raise PeerFailure(cause if self.plain else f"it is neither a node nor a SPARQL endpoint; {cause}")
        if url != self.url:
            self.url = url.partition("query=")[0].rstrip("?&")

    async def _follow(self, url: str, params: list[tuple[str, str]]) -> tuple[str, Reply]:
        """The transport checks the address of each step."""
        for _ in range(MAX_REDIRECTS + 1):
            reply = await self._transport.exchange(
                "GET", url, params=[] if "query=" in url else params, headers=_RESULTS
            )
            if not is_redirect(reply):
                return url, reply
            try:
                url = urljoin(url, reply.headers.get("Location", ""))
            except ValueError:
                raise PeerFailure(complaint(reply)) from None
        raise PeerFailure(f"it redirects more than {MAX_REDIRECTS} times")

    async def _admit(self, signed: SignedCard) -> None:
        directory = self._directory
        try:
            card = signed.unchecked()
            if card.id != directory.key.id:  # one list of seeds may serve every node
                if is_loopback(host_of(self.url)):  # it is on this machine, whichever interface it names
                    directory.zones |= {Zone.PRIVATE} if card.reachable else set()
                directory.admit(signed, seed=self._given)
            self._node_id, self.refusal = card.id, ""
        except ProtocolError as refusal:
            if self.refusal != str(refusal):
                log.warning("%s is not taken as a peer: %s", self.peer.url, refusal)
            self.refusal = str(refusal)
