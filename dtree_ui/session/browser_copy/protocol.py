"""Define what the server and `store.js` say to each other.

Each run of the page sends an order: a line of JSON, and then any parts of projects that have not
been sent before. The browser answers only if it has news, so a click costs no second run. An order
says all that should be true, so one that is lost is made good by the next. A part is named by its
SHA-256, and a copy's stamp is that of its `project.json`. Parts travel and are stored compressed.
"""

import zlib

import msgspec
from msgspec import Struct

from dtree_core.errors import DataError
from dtree_ui.session.copy_status import StorageFailure

#: Of a copy's record. A record without one may hold several tables.
RECORD_VERSION = 2
DAMAGED, OVERSIZED = "It is damaged.", "It is larger than this server accepts."


class Listed(Struct):
    """A stored copy's entry in the list: what finds it again, and what the menu calls it."""

    id: str
    stamp: str
    name: str
    model: str
    #: The digests of its table and of its project file, and for an example its link.
    table: str
    origin: str
    link: str
    version: int = RECORD_VERSION
    #: When it was last used: in milliseconds since 1970, and as the user would write it.
    used: float | None = None
    when: str = ""
    #: Whether a file of new rows went with it. Nothing of that file is stored.
    has_new_rows: bool = False


class Keep(Struct):
    """An order to store a copy, unless another tab has changed or removed it."""

    copy: Listed
    parts: list[str]
    base: str
    was_stored: bool


class Fetch(Struct):
    """An order to send `size` bytes of a copy's parts, laid end to end."""

    id: str
    offset: int
    size: int


class Tab(Struct):
    """What a tab shows. It remembers this through a reload."""

    id: str | None = None
    #: The link in the address, and the digest of the command line's file. Either may be empty.
    link: str = ""
    file: str = ""


class Order(Struct):
    #: Names the server's session. An answer repeats it.
    session: str
    #: The browser acts only on an order that differs from the last.
    number: int
    #: The ids of the copies that the server knows of, or None before the first answer.
    known: list[str] | None
    tab: Tab | None = None
    fetch: Fetch | None = None
    keep: list[Keep] = []
    #: Copies to remove: all those with these tables, or with these ids.
    forget: list[str] = []
    #: The digest and size of each part that follows.
    enclosed: list[tuple[str, int]] = []


class Piece(Struct):
    id: str
    #: Empty if there is no such copy.
    stamp: str
    sizes: list[tuple[str, int]]
    offset: int
    data: bytes


class Answer(Struct):
    session: str
    #: The latest first.
    copies: list[Listed] = []
    #: What the tab showed before this session, and whether it has done so without a reload.
    last: Tab | None = None
    has_reconnected: bool = False
    piece: Piece | None = None
    #: By id, what came of each `Keep`: its stamp if it was stored, or else why it was not.
    stored: dict[str, str] = {}
    failed: dict[str, StorageFailure] = {}
    changed_elsewhere: list[str] = []
    #: Parts without which some copy could not be stored.
    missing: list[str] = []
    forgotten: list[str] = []


def encode(order: Order, parts: dict[str, bytes]) -> bytes:
    """Return the order as a line of JSON, followed by the compressed parts."""
    parts = {digest: zlib.compress(raw, 1) for digest, raw in parts.items()}
    order.enclosed = [(digest, len(raw)) for digest, raw in parts.items()]
    return b"".join([msgspec.json.encode(order), b"\n", *parts.values()])


def decompressed(parts: dict[str, bytes], most_bytes: int) -> dict[str, bytes]:
    """Return the parts whole. Raises `DataError`."""
    whole, room = {}, most_bytes
    for digest, raw in parts.items():
        try:
            whole[digest] = zlib.decompressobj().decompress(raw, room + 1)
        except zlib.error as error:
            raise DataError(DAMAGED) from error
        if (room := room - len(whole[digest])) < 0:
            raise DataError(OVERSIZED)
    return whole
