"""Users' text kept literal, and numbers made readable."""

import html
import re

from dtree_core.data.phrases import shortened
from dtree_core.selection.wording import gap_text as gap_text
from dtree_core.selection.wording import in_sentence as in_sentence
from dtree_core.selection.wording import score_text as score_text


def md(text: str) -> str:
    """For an element that reads Markdown. Backslashes alone leave links, emoji codes and `<=`.

    The invisible joiner that stops those spoils copying, so prefer `st.text` where it fits.
    """
    return re.sub(r"([!-/:-@\[-`{-~])", "\u2060\\\\\\1", " ".join(text.split()))


def plotly_text(text: str, most: int | None = None) -> str:
    """For a chart, which would read tags, entities, `%{}` and `$`."""
    text = shortened(text, most) if most else text
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%", "&#37;")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
