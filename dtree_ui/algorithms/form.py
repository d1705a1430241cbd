"""Widgets for an estimator's parameters, four to a row."""

from collections.abc import Mapping
from typing import Any

import streamlit as st
from sklearn.base import clone
from streamlit.delta_generator import DeltaGenerator

from dtree_core.estimators.base import Estimator


class Form:
    """Each method draws one widget, which starts from the estimator's value."""

    def __init__(self, start: Estimator, prefix: str) -> None:
        self._start, self._prefix = start, prefix
        self.old = start.get_params()
        self.new: dict[str, Any] = {}
        self._slots: list[DeltaGenerator] = []

    def estimator(self) -> Estimator:
        return clone(self._start).set_params(**{k: v for k, v in self.new.items() if k in self.old})

    def key(self, name: str) -> str:
        return f"{self._prefix}_{name}"

    def _ask(self, widget: str, name: str, label: str, start: Any, **options: Any) -> Any:
        self._slots = self._slots or list(st.columns(4, vertical_alignment="bottom"))
        # Set through the session, since a value passed to a widget stops users from clearing it.
        st.session_state.setdefault(self.key(name), start)
        ask = getattr(self._slots.pop(0), widget)
        self.new[name] = ask(label, key=self.key(name), persist_state="session", **options)
        return self.new[name]

    def whole(
        self, name: str, label: str, least: int, most: int | None = None, **options: Any
    ) -> int:
        start = int(self.old[name])
        return self._ask(
            "number_input", name, label, start, min_value=least, max_value=most, **options
        )

    def optional(
        self, name: str, label: str, empty: str, most: int | None = None, **options: Any
    ) -> None:
        """A whole number from 1, or None, for which `empty` stands."""
        options |= {"min_value": 1, "max_value": most, "value": None, "placeholder": empty}
        self._ask("number_input", name, label, self.old[name], **options)

    def real(
        self, name: str, label: str, least: float, most: float | None, step: float, **options: Any
    ) -> None:
        start = least if isinstance(self.old[name], str) else float(self.old[name])
        options |= {"min_value": least, "max_value": most, "step": step, "format": "%g"}
        self._ask("number_input", name, label, start, **options)

    def switch(self, name: str, label: str, start: bool | None = None, **options: Any) -> bool:
        return self._ask(
            "checkbox", name, label, self.old[name] if start is None else start, **options
        )

    def choice(
        self, name: str, label: str, labels: Mapping[str, str], start: str = "", **options: Any
    ) -> str:
        options |= {"options": list(labels), "format_func": labels.__getitem__}
        return self._ask("selectbox", name, label, start or self.old[name], **options)
