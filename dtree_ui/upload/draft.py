"""What the Upload page has on screen, and the reading of a new file in the background."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from dtree_core.errors import Cancelled, DataError
from dtree_ui.session import jobs
from dtree_ui.session.housekeeping import release_memory
from dtree_ui.upload.choice import Choice, Source, choose


@dataclass
class Draft:
    """It replaces the current table only once a model could learn from it."""

    choice: Choice
    adopted: Choice
    adopt: Callable[[Choice], None]
    #: Part of the widgets' keys, so that they start again from each new draft.
    version: int
    #: A file that waits for `finish_reading`.
    pending: Source | None = None
    #: A file that could not be read, and why.
    unread: tuple[Source, str] | None = None

    @property
    def fault(self) -> str | None:
        try:
            self.choice.check()
        except DataError as error:
            return str(error)
        return None

    def propose(self, choice: Choice) -> None:
        self.choice, self.unread = choice, None
        if not self.fault:
            self.adopted = choice
            self.adopt(choice)

    def edit(self, choice: Choice) -> None:
        self.version += 1
        self.propose(choice)

    def read(self, source: Source) -> None:
        self.pending = source


def draft_of(current: Choice, adopt: Callable[[Choice], None]) -> Draft:
    draft = st.session_state.get("upload_draft")
    if draft is None or draft.adopted is not current:
        version = draft.version + 1 if draft else 0
        draft = st.session_state["upload_draft"] = Draft(current, current, adopt, version)
    return draft


def finish_reading() -> bool:
    """Wait for a file that is being read, so that no page shows the table before it.

    False if it has just failed to replace that table. The Upload page then says why.
    """
    slot = st.empty()  # Always there, so that the elements below keep their places.
    draft = st.session_state.get("upload_draft")
    if draft is None or (source := draft.pending) is None:
        return True
    job = jobs.start("reading", source, partial(choose, source, draft.choice))
    try:
        with slot.container():
            choice = jobs.result(job, "reading", "Reading the table")
        draft.propose(choice)
    except (Cancelled, DataError) as error:
        draft.unread = source, str(error) or "The reading was cancelled."
    draft.pending = None
    draft.version += 1
    jobs.forget("reading")
    slot.empty()
    release_memory()
    return not draft.unread and not draft.fault
