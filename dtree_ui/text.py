"""Escape users' text, so that it stays literal in Markdown and in charts."""

import html
import re

from dtree_core.text.phrases import shortened


def md(text: str) -> str:
    """Return text escaped for Markdown, where backslashes alone leave links, emoji codes and `<=`.

    The invisible joiner that stops those spoils copying, so prefer `st.text` where it fits.
    """
    return re.sub(r"([!-/:-@\[-`{-~])", "\u2060\\\\\\1", " ".join(text.split()))


def plotly_text(text: str, most: int | None = None) -> str:
    """Return text escaped for a chart, which would read tags, entities, `%{}` and `$`."""
    text = shortened(text, most) if most else text
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%", "&#37;")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
