"""Offer files for download. None is made until it is asked for, and a large one shows progress."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from dtree_core.errors import Cancelled
from dtree_core.io.write import Download
from dtree_ui.runtime import jobs
from dtree_ui.text import md

#: A file of more cells takes seconds to write, and so is prepared first.
MOST_CELLS_AT_ONCE = 200_000


def offer_file(
    label: str,
    name: str,
    make: Callable[[], bytes | str],
    *,
    what: str = "",
    n_cells: int = 0,
    key: object = None,
    **look: Any,
) -> None:
    """Show a button that downloads what `make` returns.

    `what` names the file in a sentence, and `key` changes whenever its content would.
    """
    slot, made = st.empty(), None
    if n_cells > MOST_CELLS_AT_ONCE and (made := jobs.finished(what, key)) is None:
        if not jobs.running(what):
            if not slot.button(f"Prepare {what}", **look):
                return
            jobs.forget(what)
        try:
            with slot.container(horizontal=True, vertical_alignment="center", width=380):
                made = jobs.result(
                    jobs.start(what, key, lambda: _encoded(make())), what, f"Preparing {what}"
                )
        except Cancelled:
            jobs.forget(what)
            st.rerun()
    data = make if made is None else lambda: made
    slot.download_button(label, data, name, icon=":material/download:", on_click="ignore", **look)


def _encoded(content: bytes | str) -> bytes:
    """Return the content as bytes, so that Streamlit holds these same bytes and not a copy."""
    return content.encode() if isinstance(content, str) else content


def offer_download(label: str, download: Download, stem: str, what: str, **look: Any) -> None:
    """Offer the user's own file, with columns added."""
    name, n_cells = stem + download.suffix, download.n_cells
    offer_file(label, name, download.write, what=what, n_cells=n_cells, key=download, **look)


def show_download_notes(download: Download) -> None:
    if download.notes:
        st.caption(md(" ".join(map(str, download.notes))))
