"""Checks a harvester's arguments, and packs the state of a list into its resumption token."""

import base64
import binascii
import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from protocols.errors import ProtocolError
from protocols.values import FORBIDDEN_IN_XML

TOKEN_VERSION = 1
MAX_ARGUMENT_CHARACTERS = 2_000

_LISTING = ({"metadataPrefix"}, {"from", "until", "set"})
# Each verb's required and optional arguments.
_VERBS: dict[str, tuple[set[str], set[str]]] = {
    "Identify": (set(), set()),
    "ListMetadataFormats": (set(), {"identifier"}),
    "ListSets": (set(), set()),
    "GetRecord": ({"identifier", "metadataPrefix"}, set()),
    "ListIdentifiers": _LISTING,
    "ListRecords": _LISTING,
}
_RESUMABLE = ("ListSets", "ListIdentifiers", "ListRecords")
_NAME = r"[A-Za-z0-9_.!~*'()-]+"
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9]{2}:[0-9]{2}:[0-9]{2}Z)?")
_SYNTAX = {
    "metadataPrefix": re.compile(_NAME),
    "set": re.compile(f"{_NAME}(:{_NAME})*"),
    "from": _DATE,
    "until": _DATE,
}

Count = Annotated[int, Meta(ge=0, lt=2**62)]


class OaiError(ProtocolError):
    """One of the protocol's own error conditions."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"the repository answers {self.code}" + (f": {self.message}" if self.message else "")


class Listing(Struct, frozen=True, array_like=True):
    """A list request and how far it has come. The server keeps nothing, so a token outlives a restart."""

    prefix: str
    set: str = ""
    start: Annotated[datetime, Meta(tz=True)] | None = None
    end: Annotated[datetime, Meta(tz=True)] | None = None  # included
    position: Count = 0
    cursor: Count = 0
    log: str = ""  # names the log that the position belongs to

    def includes(self, moment: datetime) -> bool:
        return (not self.start or self.start <= moment) and (not self.end or moment <= self.end)

    def token(self) -> str:
        packed = base64.urlsafe_b64encode(msgspec.msgpack.encode(self)).decode().rstrip("=")
        return f"{TOKEN_VERSION}.{packed}"


def checked_arguments(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    given = list(pairs)
    verbs = [value for name, value in given if name == "verb"]
    if len(verbs) != 1 or verbs[0] not in _VERBS:
        raise OaiError("badVerb", f"give one verb of {', '.join(_VERBS)}")
    arguments, verb = dict(given), verbs[0]
    if len(arguments) < len(given):
        raise OaiError("badArgument", "an argument is repeated")
    resumed = "resumptionToken" in arguments and verb in _RESUMABLE
    required, optional = ({"resumptionToken"}, set()) if resumed else _VERBS[verb]
    if arguments.keys() - required - optional - {"verb"}:
        allowed = ", ".join(sorted(required | optional)) or "no arguments"
        raise OaiError("badArgument", f"{verb} takes {allowed}" + (" alone" if resumed else ""))
    if missing := required - arguments.keys():
        raise OaiError("badArgument", f"{verb} needs {' and '.join(sorted(missing))}")
    for name, value in arguments.items():
        legal = 0 < len(value) <= MAX_ARGUMENT_CHARACTERS and not FORBIDDEN_IN_XML.search(value)
        if not legal or (name in _SYNTAX and not _SYNTAX[name].fullmatch(value)):
            raise OaiError("badArgument", f"the value of {name} is not of the form that OAI-PMH prescribes")
    return arguments


def listing_of(arguments: dict[str, str]) -> Listing:
    if token := arguments.get("resumptionToken"):
        return _resumed(token)
    since, until = arguments.get("from"), arguments.get("until")
    if since and until and (len(since) != len(until) or since > until):
        raise OaiError("badArgument", "from and until need the same granularity, and from must not be later")
    start, end = _moment(since), _moment(until)
    if end and "T" not in str(until):
        end += timedelta(days=1, seconds=-1)
    return Listing(arguments["metadataPrefix"], arguments.get("set", ""), start, end)


def _moment(text: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(text).replace(tzinfo=UTC) if text else None
    except ValueError:
        raise OaiError("badArgument", f"there is no such date as {text}") from None


def _resumed(token: str) -> Listing:
    version, _, packed = token.partition(".")
    try:
        if version == str(TOKEN_VERSION):
            return msgspec.msgpack.decode(base64.urlsafe_b64decode(packed + "=="), type=Listing)
    except (ValueError, binascii.Error, msgspec.MsgspecError, RecursionError):
        pass
    raise OaiError("badResumptionToken", "this repository did not give that token; start the list again")
