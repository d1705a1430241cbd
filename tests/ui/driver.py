"""The whole dashboard under AppTest."""

import json
from pathlib import Path

from streamlit.testing.v1 import AppTest

from dtree_ui.navigation import PAGES

SCRIPT = Path(__file__).parents[2] / "streamlit_app.py"


class App:
    def __init__(self, page="upload", **query):
        self.at = AppTest.from_file(SCRIPT, default_timeout=180)
        self.at.query_params.update(query)
        self.go(page)

    @property
    def space(self):
        return self.at.session_state["workspace"]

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

    @property
    def tree(self):
        return json.loads(self.at.get("bidi_component")[0].proto.json)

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
        self.widget(label).set_value(value)
        return self.run()

    def each(self, label):
        """Choose every option of a control in turn."""
        for option in self.widget(label).options:
            yield self.set(label, option)

    def upload(self, raw, name="table.csv", box=0):
        self.at.file_uploader[box].upload(name, raw.encode() if isinstance(raw, str) else raw)
        return self.run()

    def train(self, algorithm, **settings):
        self.go("train").set("Algorithm", algorithm)
        for label, value in settings.items():
            self.set(label.replace("_", " "), value)
        return self.click("Train")

    def inspect(self, node, tab):
        self.space.selected = node
        self.at.session_state["inspector_True"] = tab
        return self.go("tree")

    def tour(self):
        """Every page, with each of its main choices. None may fail."""
        controls = {"pruning": "Method", "export": "Form", "predict": "Predict for"}
        for page in PAGES:
            self.go(page)
            if self.space.opened and page in ("train", "impurity", "pruning", "compare"):
                assert "A saved model is open" in self.text
                continue
            for _ in self.each(controls[page]) if page in controls else [self]:
                assert self.at.title[0].value == PAGES[page][0]
                assert not self.at.error, (page, self.at.error[0].value)
        for tab in ("About", "Splits", "Rows", "Edit"):
            self.inspect(0, tab)
        for overview in ("Icicle", "Decision regions", "Leaves"):
            self.at.session_state["overview"] = overview
            self.run()
