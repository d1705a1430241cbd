"""Naming a leaf on the pages."""

from tests.ui.driver import App


def slow_jobs(app):
    jobs = app.at.session_state["jobs"]
    return [jobs[name] for name in ("verdict", "evidence", "ranking", "batch", "check")]


def test_a_name_reaches_every_list_and_repeats_no_slow_work():
    app = App("train", example="churn").go("predict").set("Predict for", "A file")
    app.click(next(each.label for each in app.at.button if each.proto.type == "primary"))
    app.space.plan_rows = "file"
    app.go("decide")
    before, result = slow_jobs(app), app.project.result
    app.set("What to show of the plan", "Segments")
    label = app.rule_table("segments")["segment"][0]
    app.space.selected = number = int(label.removeprefix("Leaf "))
    app.run().set(f"Name of leaf {number}", "**Risky**")

    assert app.rule_table("segments")["segment"][0] == "**Risky**"
    app.set("What to show of the plan", "The list")
    assert app.at.dataframe[0].value["Segment"][0] == "**Risky**"
    assert app.go("tree").leaves.set_index("node")["name"][number] == "**Risky**"
    assert app.space.selected == number
    app.go("predict")
    checked = next(each.value for each in app.at.dataframe if "segment" in each.value)
    assert "**Risky**" in checked["segment"].tolist()
    assert "**Risky**" in app.set("What to show of the file", "Rows").at.dataframe[0].value.values
    app.go("train")
    assert app.project.result is result
    assert all(old is new for old, new in zip(before, slow_jobs(app), strict=True))


def test_a_suggestion_names_the_leaf_and_a_taken_name_is_refused():
    app = App("tree", example="hiring").inspect(2, "About")
    app.at.button(key="suggested_name").click()
    assert app.run().fit.model.leaf_names == {2: "Interned over 0.5"}
    app.inspect(8, "About").set("Name of leaf 8", "Interned over 0.5")
    assert app.at.error
    assert app.widget("Name of leaf 8").value == ""
    assert App("tree", **app.at.query_params).fit.model.leaf_names == {2: "Interned over 0.5"}
    query = app.go("export").set("Who is it for?", "A database").at.code[0].value
    assert "'Interned over 0.5'" in query
    assert not app.go("tree").inspect(2, "About").click("Undo").fit.model.leaf_names
    assert app.widget("Name of leaf 2").value == ""
