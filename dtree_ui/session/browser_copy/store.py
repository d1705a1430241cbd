"""Track what the browser has stored, and write the orders that keep it up to date."""

import hashlib
import time
from dataclasses import dataclass, field

from dtree_core.errors import DataError
from dtree_core.project.packing import pack
from dtree_core.project.parts import CONTENTS
from dtree_core.project.project import Project
from dtree_ui.session import links
from dtree_ui.session.browser_copy.incoming import Incoming
from dtree_ui.session.browser_copy.protocol import Answer, Keep, Listed, Order, Tab, encode
from dtree_ui.session.copy_status import StorageFailure, new_id
from dtree_ui.session.state import Workspace


def stamped_parts(project: Project) -> tuple[str, dict[str, bytes]]:
    """Return a project's stamp, and its parts as the browser names them. Raises `DataError`."""
    parts = pack(project)
    stamp = hashlib.sha256(parts[CONTENTS]).hexdigest()
    parts[stamp] = parts.pop(CONTENTS)
    return stamp, parts


def listing_of(space: Workspace, stamp: str = "") -> Listed:
    """Return a workspace's entry in the browser's list of copies."""
    project, copy = space.project, space.copy
    source, model = project.source, project.result.title if project.result else ""
    name, link = source.name.encode(errors="replace").decode(), links.link_of(project)
    return Listed(
        copy.id,
        stamp,
        name,
        model,
        source.digest,
        copy.origin,
        link,
        used=copy.used,
        has_new_rows=space.has_new_rows,
    )


@dataclass
class BrowserStore:
    #: The digest of the command line's file, if there is one.
    file: str
    most_bytes: int
    most_piece_bytes: int
    session: str = field(default_factory=new_id)
    began: float = field(default_factory=time.monotonic)
    #: The browser's first answer, and the copies in its latest.
    greeting: Answer | None = None
    copies: list[Listed] = field(default_factory=list)
    incoming: Incoming | None = None
    #: The ids of the copies that could not be opened, or that the user would not wait for.
    unreadable: set[str] = field(default_factory=set)
    #: For each old copy that is being split, the ids of the projects that take its place.
    replaced: dict[str, list[str]] = field(default_factory=dict)
    #: Digests of tables and ids of copies, until the browser has removed them.
    to_forget: set[str] = field(default_factory=set)
    #: The parts that the browser is taken to have, and the stamp last sent for each copy.
    sent: set[str] = field(default_factory=set)
    stamps: dict[str, str] = field(default_factory=dict)
    #: The id of the project that would have opened but for a link, until the notice is dismissed.
    set_aside: str | None = None
    n_runs: int = 0
    #: Whether an answer has changed what the page should show.
    has_news: bool = False

    @property
    def listed(self) -> list[Listed]:
        """Return the copies, less those that are on their way out."""
        gone = self.to_forget | self.replaced.keys()
        return [copy for copy in self.copies if not {copy.id, copy.table} & gone]

    def fetch(self, copy: Listed) -> None:
        self.incoming = Incoming(copy, self.most_bytes, self.most_piece_bytes)

    def order(self, spaces: list[Workspace], *, is_waiting: bool) -> bytes:
        """Return this run's order. `spaces` are the session's projects, the current one first."""
        known = sorted(copy.id for copy in self.copies) if self.greeting else None
        order = Order(self.session, self.n_runs, known)
        if is_waiting:
            order.fetch = self.incoming.next_fetch() if self.incoming else None
            return encode(order, {})
        order.tab = Tab(spaces[0].copy.id, links.link_of(spaces[0].project), self.file)
        order.forget = sorted(self.to_forget)
        parts: dict[str, bytes] = {}
        for space in spaces:
            if space.has_work and space.copy.failure in (None, StorageFailure.TOO_LARGE):
                parts |= self._add_keep(order, space)
        unsent = {digest: raw for digest, raw in parts.items() if digest not in self.sent}
        self.sent = set(parts)
        return encode(order, unsent)

    def _add_keep(self, order: Order, space: Workspace) -> dict[str, bytes]:
        copy = space.copy
        try:
            stamp, parts = stamped_parts(space.project)
        except DataError:  # It is past a limit on what could be opened again.
            stamp, parts = "", {}
        if not parts or sum(map(len, parts.values())) > self.most_bytes:
            copy.failure = StorageFailure.TOO_LARGE
            return {}
        copy.failure, self.stamps[copy.id] = None, stamp
        order.keep.append(Keep(listing_of(space, stamp), list(parts), copy.base, copy.is_stored))
        return parts

    def take(self, answer: Answer, spaces: list[Workspace]) -> list[Workspace]:
        """Record the browser's answer, and return the projects whose stored copy is current."""
        if answer.session != self.session:
            return []
        before = self._shown(spaces)
        self.greeting, self.copies = self.greeting or answer, answer.copies
        if self.incoming and answer.piece:
            self.incoming.add(answer.piece)
        self.sent -= set(answer.missing)
        self.to_forget -= set(answer.forgotten)
        for copy in (space.copy for space in spaces):
            if copy.id in answer.changed_elsewhere:  # Each tab's work is kept.
                copy.id, copy.base, copy.is_stored = new_id(), "", False
            if answer.forgotten and copy.failure is StorageFailure.FULL:
                copy.failure = None
            copy.is_stored |= copy.id in answer.stored
            copy.failure = answer.failed.get(copy.id, copy.failure)
        held = {space.copy.id for space in spaces if not space.copy.is_stored}
        stored = {copy.id for copy in self.copies}
        self.to_forget |= {
            old for old, new in self.replaced.items() if old in stored and held.isdisjoint(new)
        }
        self.has_news |= self._shown(spaces) != before
        return [
            space
            for space in spaces
            if answer.stored.get(space.copy.id, "") == self.stamps.get(space.copy.id)
        ]

    def _shown(self, spaces: list[Workspace]) -> object:
        """Return all that a page shows of the store. The page runs again if it changes."""
        return (
            self.greeting is None,
            bool(self.incoming and self.incoming.is_over),
            {copy.id for copy in self.listed} | {space.copy.id for space in spaces},
            [space.copy.failure for space in spaces],
        )
