"""The whole dashboard under AppTest."""

import json
import os
from itertools import count
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from streamlit.testing.v1 import AppTest

from dtree_core.text.notes import Note
from dtree_ui.export.audiences import AUDIENCES
from dtree_ui.widgets.pages import PAGES
from tests.notes import sentences

SCRIPT = Path(__file__).parents[2] / "streamlit_app.py"
N_TURNS = 3
#: The label of each form on Export, and that of its audience.
FORMS = {form: audience for audience, forms in AUDIENCES.values() for form, _ in forms.values()}


def _record_notes(at):
    """Return `{sentence: note}`, to which each run adds the notes that it writes out."""
    written, run, write = {}, at._run, Note.__str__

    def recording(note):
        sentence = write(note)
        written[" ".join(sentence.split())] = note
        return sentence

    at._run = patch.object(Note, "__str__", recording)(run)
    return written


class App:
    def __init__(self, page="upload", browser_copy=False, **query):
        """AppTest runs no JavaScript, so a test that wants the copy must play the browser."""
        self.at = AppTest.from_file(SCRIPT, default_timeout=180)
        self.at.query_params.update(query)
        self._written = _record_notes(self.at)
        with patch.dict(os.environ, DTREE_BROWSER_COPY=str(int(browser_copy))):
            self.go(page)

    @property
    def space(self):
        return self.at.session_state["workspace"]

    @property
    def project(self):
        return self.space.project

    @property
    def fit(self):
        return self.project.fit

    @property
    def sidebar(self):
        return " ".join(element.value for element in self.at.sidebar.text)

    @property
    def text(self):
        kinds = (
            self.at.text,
            self.at.caption,
            self.at.markdown,
            self.at.info,
            self.at.warning,
            self.at.error,
            self.at.subheader,
        )
        words = " ".join(element.value for kind in kinds for element in kind)
        return words.replace("\u2060\\", "")

    def notes(self, code, kind=None):
        """Return the values of each note of this code whose sentence is on the page.

        With a `kind`, such as "warning", only the elements of that kind count.
        """
        assert code in sentences() or code in sentences("dtree_ui"), f"No note is called {code}."
        shown = " ".join(each.value for each in getattr(self.at, kind)) if kind else self.text
        shown = " ".join(shown.replace("\u2060\\", "").split())
        written = self._written.items()
        return [note.values for text, note in written if note.code == code and text in shown]

    @property
    def tree(self):
        views = (e for e in self.at.get("bidi_component") if e.proto.component_name == "tree_view")
        return json.loads(next(views).proto.json)

    def rule_table(self, name, part="values"):
        """The "values" or the "texts" in the page's "leaves", "rules" or "segments"."""
        sent = (json.loads(each.proto.json) for each in self.at.get("bidi_component"))
        columns = next(data["columns"] for data in sent if data.get("name") == name)
        return pd.DataFrame({key: column[part] for key, column in columns.items()})

    @property
    def leaves(self):
        return self.rule_table("leaves")

    def run(self):
        self.at.run()
        assert not self.at.exception, self.at.exception[0].stack_trace
        return self

    def go(self, page):
        self.at.switch_page(f"pages/{page}.py")
        return self.run()

    def widget(self, label):
        kinds = (
            "button",
            "selectbox",
            "number_input",
            "text_input",
            "text_area",
            "checkbox",
            "toggle",
            "slider",
            "select_slider",
            "button_group",
            "radio",
            "multiselect",
        )
        return next(w for kind in kinds for w in self.at.get(kind) if w.label == label)

    def click(self, label):
        self.widget(label).click()
        return self.run()

    def set(self, label, value):
        if label in ("Group", "Time", "Weight"):
            return self._give_role(label.lower(), value)
        if label == "Method" and value not in self.widget(label).options:
            label = "Other methods"
            value = self._value_of(self.widget(label), value)
        widget = self.widget(label)
        if widget.type in ("button_group", "radio") and value in widget.options:
            value = self._value_of(widget, value)
        widget.set_value(str(value) if widget.type == "text_input" else value)
        return self.run()

    def submit(self, label, value, button):
        """Fill in a field of a form, which sends nothing until its button is pressed."""
        self.widget(label).set_value(value)
        return self.click(button)

    def column(self, name, action=None):
        """Choose a column on Upload, and one of the things to do with it."""
        self.set("Column to work on", name)
        return self.set("What to do with it", action) if action else self

    def _give_role(self, role, name):
        if name is None:
            return self.column(self.project.problem.roles[role]).set("Role", "feature")
        return self.column(name).set("Role", role)

    def order(self, name, levels):
        self.column(name, "Categories").set("What to do with its categories", "Put in order")
        return self.set("Pick its categories, lowest first", levels).click("Use this order")

    def _value_of(self, widget, label):
        """Options are chosen by their labels, as a user would."""
        metadata = self.at._session_state._state._get_widget_metadata(widget.id)
        return metadata.deserializer([label] if widget.type == "button_group" else label)

    def _controls(self, label):
        """Pruning's methods are shared between its buttons and a menu."""
        menus = [w for w in self.at.selectbox if (label, w.label) == ("Method", "Other methods")]
        return [self.widget(label), *menus]

    def _other_options(self, label):
        widgets = self._controls(label)
        return [each for w in widgets for each in w.options if self._value_of(w, each) != w.value]

    def each(self, label):
        """Choose every option of a control in turn."""
        for option in [each for widget in self._controls(label) for each in widget.options]:
            yield self.set(label, option)

    def upload(self, raw, name="table.csv", box=0):
        self.at.file_uploader[box].upload(name, raw.encode() if isinstance(raw, str) else raw)
        return self.run()

    def edit(self, cells):
        """Change the page's first editable table: `{row: {column: value}}`."""
        edits = {"edited_rows": cells, "added_rows": [], "deleted_rows": []}
        return self._send(self.at.data_editor[0], edits)

    @property
    def columns(self):
        """Upload's table of columns, with what is ticked."""
        shown = next(each for each in self.at.dataframe if "spread" in each.value)
        table = shown.value.reset_index(drop=True)
        key = f"upload_columns_{self.at.session_state['widget_versions']['upload_columns']}"
        return table.assign(use=table.index.isin(self.at.session_state[key]["selection"]["rows"]))

    def untick(self, row):
        rows = [each for each in self.columns.query("use").index if each != row]
        table = next(each for each in self.at.dataframe if "spread" in each.value)
        return self._send(table, {"selection": {"rows": rows, "columns": [], "cells": []}})

    def _send(self, table, value):
        states = self.at._tree.get_widget_states()
        states.widgets.add(id=table.proto.id, string_value=json.dumps(value))
        self.at._run(states)
        assert not self.at.exception, self.at.exception[0].stack_trace
        return self

    def train(self, algorithm, costs=None, **settings):
        self.go("train").set("Algorithm", algorithm)
        if costs:
            by_actual = enumerate(zip(*costs, strict=True))
            cells = {i: {f"k{k}": cost for k, cost in enumerate(row)} for i, row in by_actual}
            self.set("Some errors cost more", True).edit(cells)
        for label, value in settings.items():
            self.set(label.replace("_", " "), value)
        return self.click("Train")

    def prune_by_reduced_error(self):
        self.go("pruning").set("Method", "Reduced error")
        return self.set("Stage", 1).click("Use this tree")

    def export(self, form):
        """Open a form on Export, by way of its audience."""
        self.go("export").set("Who is it for?", FORMS[form])
        return self.set("Form", form) if list(FORMS.values()).count(FORMS[form]) > 1 else self

    def inspect(self, node, tab):
        self.space.selected = node
        self.at.session_state["inspector_True"] = tab
        return self.go("tree")

    def tour(self, turn=None):
        """Open every page, and each of its other views. None may fail.

        With a `turn`, take a third of the other views: three turns in a row take them all.
        """
        places = count(turn or 0)

        def taken(views):
            return [view for view in views if turn is None or next(places) % N_TURNS == 0]

        def check(page):
            title = "Decision Tree Lab" if page == "upload" else PAGES[page].title
            assert self.at.title[0].value == title
            assert not self.at.error, (page, self.at.error[0].value)

        controls = {
            "pruning": "Method",
            "predict": "Predict for",
            "trust": "Evidence",
        }
        for page in PAGES:
            self.go(page)
            if self.project.opened and page in (
                "train",
                "impurity",
                "pruning",
                "compare",
                "decide",
                "trust",
            ):
                assert "A saved model is open" in self.text
                continue
            check(page)
            if page in controls:
                for view in taken(self._other_options(controls[page])):
                    self.set(controls[page], view)
                    check(page)
        for form in taken(list(FORMS)[1:]):
            self.export(form)
            check("export")
        for tab in taken(("About", "Splits", "Rows", "Edit")):
            self.inspect(0, tab)
        for overview in taken(("Node sizes", "Decision regions", "Leaves")):
            self.at.session_state["overview"] = overview
            self.go("tree")
