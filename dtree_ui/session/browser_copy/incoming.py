"""Receive a copy from the browser, piece by piece. It is waited for, however long it takes."""

import hashlib
import io
import time
from dataclasses import dataclass, field

from dtree_core.errors import DataError
from dtree_core.project.parts import CONTENTS
from dtree_ui.session.browser_copy.protocol import (
    DAMAGED,
    OVERSIZED,
    Fetch,
    Listed,
    Piece,
    decompressed,
)

#: Pieces start small and grow while they come quickly, so that a slow line shows its progress.
FIRST_PIECE_BYTES = 250_000


@dataclass
class Incoming:
    copy: Listed
    #: The largest copy, and the most of it that one message from the browser carries.
    most_bytes: int
    most_piece_bytes: int
    piece_bytes: int = FIRST_PIECE_BYTES
    asked: float = field(default_factory=time.monotonic)
    stamp: str = ""
    sizes: list[tuple[str, int]] = field(default_factory=list)
    received: io.BytesIO = field(default_factory=io.BytesIO)
    is_over: bool = False

    @property
    def n_bytes(self) -> int:
        return sum(size for _, size in self.sizes)

    @property
    def share_received(self) -> float:
        return min(self.received.tell() / max(self.n_bytes, 1), 1.0)

    def next_fetch(self) -> Fetch:
        size = min(self.piece_bytes, self.most_piece_bytes)
        return Fetch(self.copy.id, self.received.tell(), size)

    def add(self, piece: Piece) -> None:
        if self.is_over or (piece.id, piece.offset) != (self.copy.id, self.received.tell()):
            return  # It was asked for twice.
        self.stamp, self.sizes = piece.stamp, piece.sizes
        self.received.write(piece.data)
        is_whole = self.received.tell() >= self.n_bytes
        self.is_over = is_whole or not piece.data or self.n_bytes > self.most_bytes
        if time.monotonic() - self.asked < 1:
            self.piece_bytes = min(6 * self.piece_bytes, self.most_piece_bytes)
        self.asked = time.monotonic()

    def parts(self) -> dict[str, bytes]:
        """Return the project's parts. Raises `DataError`."""
        if self.n_bytes > self.most_bytes:
            raise DataError(OVERSIZED)
        if not self.stamp:
            raise DataError("It has been removed.")
        self.received.seek(0)
        parts = {digest: self.received.read(size) for digest, size in self.sizes}
        parts = decompressed(parts, self.most_bytes)
        parts[CONTENTS] = parts.pop(self.stamp, b"")
        if hashlib.sha256(parts[CONTENTS]).hexdigest() != self.stamp:
            raise DataError(DAMAGED)
        return parts
