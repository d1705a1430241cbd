"""Run the Trust page's slow jobs. Cancelling one leaves the rest of the page in use."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

import streamlit as st

from dtree_core.errors import Cancelled
from dtree_core.training.fit import Fit
from dtree_core.trust.refitting import before_edits
from dtree_ui.runtime import jobs

T = TypeVar("T")


@dataclass
class TrustJob(Generic[T]):
    """A background job, and whether this run of the page has waited for it."""

    name: str
    fit: Fit
    work: Callable[[Fit], T | None]
    message: str
    is_awaited: bool = False
    is_cancelled: bool = False

    def finished(self) -> T | None:
        """Return the result if it is ready, or else None."""
        return jobs.finished(self.name, self.fit.model.unnamed)

    def wait(self) -> T | None:
        """Return the result after waiting, or None if cancelled. The first call shows progress."""
        if not self.is_awaited:
            self.is_awaited = True
            job = jobs.start(self.name, self.fit.model.unnamed, partial(self.work, self.fit))
            try:
                jobs.result(job, self.name, self.message)
            except Cancelled:
                self.is_cancelled = True
                with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                    st.info(f"{self.message} was cancelled, so the verdict leaves it out.")
                    again = partial(jobs.forget, self.name)
                    st.button("Start again", key=f"again_{self.name}", on_click=again)
        return self.finished()


def edits_text(fit: Fit) -> str:
    """Return a note that refits leave out edits by hand, or an empty text if there are none."""
    if not fit.recipe.is_edited:
        return ""
    return (
        "Edits by hand cannot be repeated on other rows, so the refits are of the model before "
        f"them: {before_edits(fit.recipe).title}."
    )
