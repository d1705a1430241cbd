"""Make every button act on what is on screen, even if it was typed a moment ago.

A held click is dropped if the value is refused or the button has gone. No link waits for a long
job, and Cancel is never held.
"""

from pathlib import Path

import streamlit as st

_SCRIPT = Path(__file__).with_suffix(".js").read_text("utf-8")
_KEY = "held_clicks"


def hold_early_clicks() -> None:
    """Send the script's latest token back, which tells it that this run has what was typed."""
    if not st.context.url:  # No browser is drawing the page.
        return
    st.components.v2.component(_KEY, js=_SCRIPT)(
        key=_KEY,
        data={"token": st.session_state.get(_KEY, {}).get("token")},
        on_token_change=lambda: None,
    )
