"""Pruning's preview names the leaves that it keeps."""

import json

from dtree_core.project.naming import name_leaf
from tests.core.project.test_naming import NEW_MONTHLY, YEARLY, customers
from tests.ui.driver import App


def test_the_preview_has_the_names_of_the_leaves_that_survive():
    app = App().upload(customers().raw).go("train")
    for row, name in ((NEW_MONTHLY, "Quince"), (YEARLY, "Rowan")):
        app.space.project = name_leaf(app.project, int(app.fit.model.apply(row)[0]), name)
    shown = json.dumps(app.go("pruning").set("Method", "Depth").set("Maximum depth", 0).tree)
    assert app.widget("Use this tree")
    assert ("Rowan" in shown, "Quince" in shown) == (True, False)
    assert app.click("Use this tree").notes("leaf_names_not_kept") == [{"names": ("Quince",)}]
