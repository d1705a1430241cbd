"""The model that the Export page hands out, and the pages with that model open."""

from dtree_core.models.saved import to_json
from dtree_ui.export import forms
from tests.ui.driver import App


def test_an_exported_model_lacks_unused_categories_and_opens(monkeypatch):
    offered = {}
    monkeypatch.setattr(
        forms, "offer_file", lambda _, name, make, **__: offered.update({name: make})
    )
    rows = "".join(f"{i % 4},zq{i // 4 % 2},{'ab'[i % 4 > 1]}\n" for i in range(80))
    app = App().upload(f"x,team,y\n{rows}").export("Saved model")
    saved = offered["model.json"]()
    assert "zq" in to_json(app.fit.model) and "zq" not in saved
    opened = App().upload(saved, "model.json", box=1)
    assert opened.project.opened
    for page in ("tree", "export", "predict"):
        assert not opened.go(page).at.exception
    assert "team" not in [box.label for box in opened.at.selectbox]
