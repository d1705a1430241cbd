"""Users' text kept literal, and numbers made readable."""

import html
import re

from dtree_core.data.phrases import share_text
from dtree_core.data.schema import Task
from dtree_core.impurity import CRITERION_NAMES
from dtree_core.models.wording import number_text
from dtree_core.selection.scores import Score


def md(text: str) -> str:
    """For an element that reads Markdown. Backslashes alone leave links, emoji codes and `<=`.

    The invisible joiner that stops those spoils copying, so prefer `st.text` where it fits.
    """
    return re.sub(r"([!-/:-@\[-`{-~])", "\u2060\\\\\\1", " ".join(text.split()))


def plotly_text(text: str, most: int | None = None) -> str:
    """For a chart, which would read tags, entities, `%{}` and `$`."""
    text = shortened(text, most) if most else text
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%", "&#37;")


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def score_text(value: float, score: Score) -> str:
    return share_text(value, 1) if score.is_share else _figure(value, score)


def _figure(value: float, score: Score) -> str:
    return f"{value:.3f}" if score.task is Task.CLASSIFICATION else number_text(value, 4)


def gap_text(value: float, score: Score) -> str:
    """A difference between two scores."""
    if not score.is_share:
        return number_text(value, 2)
    return "under 0.1 points" if 1e-12 < value < 0.0005 else f"{100 * value:.1f} points"


def in_sentence(label: str) -> str:
    """A score's or criterion's name in the middle of a sentence."""
    return label if label.isupper() or label == CRITERION_NAMES["gini"] else label.lower()


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
