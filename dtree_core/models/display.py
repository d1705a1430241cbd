"""The function that shows a model in a notebook. The package's top level registers it."""

from collections.abc import Callable
from typing import Any

_html_of: Callable[[Any], str]


def register_view(html_of: Callable[[Any], str]) -> None:
    """Make `html_of(model)` the way in which every model shows itself."""
    global _html_of
    _html_of = html_of


def model_html(model: Any) -> str:
    """Return the HTML that the registered view gives for the model."""
    return _html_of(model)
