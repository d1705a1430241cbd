"""Offering the user's file back, with columns added."""

from typing import Literal

import streamlit as st

from dtree_core.export.download import Download
from dtree_ui.text import md


def download_button(
    label: str, download: Download, stem: str, kind: Literal["primary", "secondary"] = "secondary"
) -> None:
    st.download_button(
        label,
        download.write,
        stem + download.suffix,
        type=kind,
        icon=":material/download:",
        on_click="ignore",
    )


def download_notes(download: Download) -> None:
    if download.notes:
        st.caption(md(" ".join(map(str, download.notes))))
