"""Ask for settings, four to a row. What is typed stays until it is trained with."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dtree_core.models.monotone import monotone_columns, outcome_text, toward_outcome
from dtree_core.recipes.settings import Choice, Costs, Directions, Number, Setting, Switch
from dtree_core.schema import Schema
from dtree_ui.session import state
from dtree_ui.text import md
from dtree_ui.widgets.costs import edit_costs
from dtree_ui.widgets.inputs import ask_number, bound

_NUMBER = "number"


class Form:
    def __init__(self, name: str, start: Mapping[str, Any], class_names: list[str]) -> None:
        """Start a form. `start` holds each setting's value for as long as no other is typed."""
        self._name, self._class_names = name, class_names
        self._typed = state.workspace().typed.setdefault(name, {})
        for key in [key for key, value in self._typed.items() if value == start[key]]:
            del self._typed[key]
        self.values = {**start, **self._typed}
        if len(self.values.get("costs") or class_names) != len(class_names):
            self.values["costs"] = None  # A reading option has changed the classes.
        self._slots: list[DeltaGenerator] = []

    def ask(self, settings: Mapping[str, Setting], **options: Any) -> None:
        for name, setting in settings.items():
            if not setting.applies(self.values):
                continue
            key, value = f"form_{self._name}_{name}", self.values[name]
            keep = partial(self._typed.__setitem__, name)
            if isinstance(setting, Number):
                if not setting.words or self._ask_word(setting, key, value, keep):
                    with self._slot():
                        ask_number(setting, key, value, keep, **options)
            elif isinstance(setting, Choice):
                self._ask_choice(setting.label, setting.options, setting.help, key, value, keep)
            elif isinstance(setting, Switch):
                self._ask_switch(setting, key, value, keep)
            elif isinstance(setting, Costs):
                self._ask_costs(key, value, keep)

    def ask_directions(self, settings: Mapping[str, Setting], schema: Schema) -> None:
        """Ask which columns are monotone, if that is one of the settings and any column can be."""
        names = [column.name for column in monotone_columns(schema)]
        for name, setting in settings.items():
            if isinstance(setting, Directions):
                given = self.values[name] or {}
                self.values[name] = {c: way for c, way in given.items() if c in names} or None
                if names:
                    self._ask_monotone(name, setting, names, schema)

    def _ask_monotone(self, name: str, setting: Setting, names: list[str], schema: Schema) -> None:
        chosen = self.values[name] or {}

        def keep(way: int, columns: list[str]) -> None:
            others = {column: own for column, own in chosen.items() if own != way}
            self._typed[name] = others | dict.fromkeys(columns, way) or None

        ways = {"higher": -toward_outcome(schema), "lower": toward_outcome(schema)}
        for slot, (word, way) in zip(st.columns(2), ways.items(), strict=True):
            own = [column for column in chosen if chosen[column] == way]
            slot.multiselect(
                md(f"More of these never means a {word} {outcome_text(schema)}"),
                names,
                placeholder="No monotone column",
                help=setting.help,
                **bound(f"form_{self._name}_{name}_{word}", own, partial(keep, way)),
            )

    def _slot(self) -> DeltaGenerator:
        self._slots = self._slots or list(st.columns(4, vertical_alignment="bottom"))
        return self._slots.pop(0)

    def _ask_choice(
        self, label: str, labels: Mapping[str, str], meaning: str | None, *binding: Any
    ) -> None:
        self._slot().selectbox(
            label, list(labels), format_func=labels.__getitem__, help=meaning, **bound(*binding)
        )

    def _ask_word(self, setting: Number, key: str, value: Any, keep: Any) -> bool:
        """Ask for one of the setting's named values, and return True if a number is wanted."""
        assert setting.words
        words = setting.words
        chosen = value if value in words.options else _NUMBER
        self._ask_choice(
            words.label,
            {**words.options, _NUMBER: f"Set by {setting.label.lower()}"},
            words.help,
            f"{key}_word",
            chosen,
            lambda word: keep(setting.default if word == _NUMBER else word),
        )
        return chosen == _NUMBER

    def _ask_switch(self, setting: Switch, key: str, value: Any, keep: Any) -> None:
        binding = bound(key, value == setting.values[1], lambda on: keep(setting.values[on]))
        self._slot().checkbox(setting.label, help=setting.help, **binding)

    def _ask_costs(self, key: str, costs: list[list[float]] | None, keep: Any) -> None:
        names = self._class_names
        usual = (1 - np.eye(len(names))).tolist()
        switch = Switch(label="Some errors cost more", values=(None, costs or usual))
        self._ask_switch(switch, key, costs, keep)
        if costs is not None:
            edit_costs(f"{key}_table", costs, names, keep)
