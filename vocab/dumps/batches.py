"""Cuts a dump into batches that can be sent to other processes or machines.

A multistream dump is cut between its bzip2 streams, so that workers decompress it. Any other is read here.
"""

import bz2
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from vocab.dumps.pages import Page, decompressed, read_pages, reading
from vocab.dumps.site import Site
from vocab.errors import DumpError

COMPRESSED_BATCH_BYTES = 1 << 20
BATCH_CHARACTERS = 6 << 20
_LONGEST_STREAM_BYTES = 1 << 26
_LARGEST_BATCH_BYTES = 1 << 28  # a stream holds 100 pages, and a page at most 2 MB
_CHARACTERS_A_PAGE = 200  # so that a batch of redirects is bounded too
_STREAM_START = re.compile(rb"BZh[1-9]1AY&SY")


@dataclass(frozen=True)
class Batch:
    dump: str
    site: Site
    content: bytes | list[Page]
    """Whole bzip2 streams of <page> elements, or pages already read."""
    end: int
    """How many bytes of the file have been read with this batch."""
    is_last: bool = False

    def pages(self) -> Iterator[Page]:
        if isinstance(self.content, list):
            yield from self.content
            return
        with reading(self.dump):
            xml = bz2.BZ2File(io.BytesIO(self.content)).read(_LARGEST_BATCH_BYTES + 1)
            if len(xml) > _LARGEST_BATCH_BYTES:
                raise _oversized(self.dump)
            closing = b"" if self.is_last else b"</mediawiki>"
            yield from read_pages(io.BytesIO(b"<mediawiki>%b%b" % (xml, closing)), self.site)


def read_batches(dump: Path, site: Site) -> Iterator[Batch]:
    with reading(str(dump)), dump.open("rb") as file:
        if start := _after_header_stream(file):
            file.seek(start)
            yield from _cut_streams(file, str(dump), site)
        else:
            file.seek(0)
            yield from _gather_pages(file, str(dump), site)


def _after_header_stream(file: io.BufferedReader) -> int | None:
    """Wikimedia's multistream dumps start with a stream that holds the header alone."""
    start = file.read(1 << 16)
    if not _STREAM_START.match(start):
        return None
    stream = bz2.BZ2Decompressor()
    header = stream.decompress(start, 1 << 20)
    is_header = stream.eof and header.rstrip().endswith(b"</siteinfo>")
    return len(start) - len(stream.unused_data) if is_header else None


def _cut_streams(file: io.BufferedReader, dump: str, site: Site) -> Iterator[Batch]:
    held = bytearray()
    while more := file.read(COMPRESSED_BATCH_BYTES):
        searched = max(len(held) - 10, COMPRESSED_BATCH_BYTES)
        held += more
        while cut := _STREAM_START.search(held, searched):
            content, searched = bytes(held[: cut.start()]), COMPRESSED_BATCH_BYTES
            del held[: cut.start()]
            yield Batch(dump, site, content, file.tell() - len(held))
        if len(held) > _LONGEST_STREAM_BYTES:
            raise _oversized(dump)
    yield Batch(dump, site, bytes(held), file.tell(), is_last=True)


def _oversized(dump: str) -> DumpError:
    return DumpError(
        f"{dump}: its bzip2 streams are far larger than a multistream dump's; decompress it first"
    )


def _gather_pages(file: io.BufferedReader, dump: str, site: Site) -> Iterator[Batch]:
    pages, size = [], 0
    for page in read_pages(decompressed(file), site):
        pages.append(page)
        size += len(page.text) + _CHARACTERS_A_PAGE
        if size >= BATCH_CHARACTERS:
            yield Batch(dump, site, pages, file.tell())
            pages, size = [], 0
    yield Batch(dump, site, pages, file.tell(), is_last=True)
