"""The slide, read back from its PowerPoint file."""

import io
import re
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pptx import Presentation
from pptx.util import Pt

from dtree_core.errors import DataError
from dtree_core.project.naming import name_leaf
from dtree_core.recipes.recipe import Recipe
from dtree_core.render.markup import width_of
from dtree_core.render.slide.shapes import PAD_X, paragraph
from dtree_core.reports import notes
from dtree_core.reports.slide import model_slide, slide_file, slide_of
from dtree_core.schema import Task
from tests.core.reports.plans import project_of, summary_of, with_every_row_open

CLASSES = Task.CLASSIFICATION
HOSTILE = "<a:t>&amp; =1+1 **b**"
LONG = "Catégorie socioprofessionnelle du chef de ménage à la souscription " * 3


def table():
    rng = np.random.default_rng(0)
    x, z, noise = rng.normal(size=(3, 400)).round(2)
    return pd.DataFrame({"x": x, "z": z, "y": np.where(x + z / 2 + noise / 2 > 0.5, "yes", "no")})


@cache
def project(case):
    given, stump = table(), Recipe("CART", CLASSES, {"max_depth": 1})
    x = given["x"]
    if case == "long":
        given = given.rename(columns={"x": LONG, "z": "W" * 150})
    elif case == "hostile":
        given = given.assign(x=np.where(x > 0, HOSTILE, "plain"))
    elif case == "classes":
        given["y"] = [f"class {k}" for k in pd.qcut(x, 7, labels=False)]
    elif case == "number":
        given["y"] = 1e5 * (x - given["z"])
    elif case == "wide":
        given = given.assign(x=[f"shop {k}" for k in pd.qcut(x, 30, labels=False)]).drop(
            columns="z"
        )
    recipes = {
        "stump": stump,
        "hostile": stump,
        "deep": Recipe("CART", CLASSES),
        "long": Recipe("CART", CLASSES),
        "classes": Recipe("CART", CLASSES),
        "number": Recipe("MARS", Task.REGRESSION, {"max_terms": 5}),
        "wide": Recipe("ID3", CLASSES),
    }
    return project_of(given, recipes[case])


def opened(slide):
    (page,) = Presentation(io.BytesIO(slide_file(slide))).slides
    return page


def text_of(holder):
    return " ".join(holder.text_frame.text.split())


def named(page):
    return {shape.name: shape for shape in page.shapes}


@pytest.mark.parametrize("case", ["stump", "deep", "long", "classes", "number", "wide"])
def test_no_text_is_small_and_no_shape_overlaps_another_or_leaves_the_slide(case):
    page = opened(slide_of(with_every_row_open(project(case))))
    sizes = page.element.xpath(".//a:r/a:rPr/@sz")
    assert len(sizes) == len(page.element.xpath(".//a:r")) and min(map(int, sizes)) >= 1200
    boxes = [
        (s.left, s.top, s.left + s.width, s.top + s.height)
        for s in page.shapes
        if not s.element.tag.endswith("cxnSp")
    ]
    assert all(min(box) >= 0 and box[2] <= Pt(960) and box[3] <= Pt(540) for box in boxes)
    for a, b in combinations(boxes, 2):
        assert min(min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])) < 10


@pytest.mark.parametrize(("case", "is_cut"), [("stump", False), ("deep", True)])
def test_connectors_join_parents_to_children_and_every_leaf_is_accounted_for(case, is_cut):
    tree, page = project(case).fit.model, opened(slide_of(summary_of(project(case))))
    node_of = {tree.label_of(node): node for node in range(tree.n_nodes)}
    cards = {str(s.shape_id): s for s in page.shapes if s.name in node_of}
    starts, ends = (page.element.xpath(f".//a:{end}Cxn/@id") for end in ("st", "end"))
    assert len(set(ends)) == len(cards) - 1 > (14 if is_cut else 0)
    for start, end in zip(starts, ends, strict=True):
        assert tree.parent[node_of[cards[end].name]] == node_of[cards[start].name]
    last = [text_of(card) for key, card in cards.items() if key not in starts]
    hidden = [re.search(r"(\d+) leaves", text) for text in last]
    assert sum(int(each[1]) if each else 1 for each in hidden) == tree.n_leaves
    cut = notes.tree_cut_to_fit(n_shown=len(cards), n_nodes=tree.n_nodes)
    assert (str(cut) in text_of(named(page)["About the picture"])) == any(hidden) == is_cut


def test_the_title_the_verdict_the_names_and_the_figures_are_the_projects():
    summary = summary_of(name_leaf(project("stump"), 2, "Big spenders"))
    page, fit = opened(slide_of(summary)), summary.analysis.fit
    shapes, test = named(page), fit.experiment.test
    assert text_of(page.shapes.title) == str(summary.findings[0])
    assert text_of(shapes["How far to trust it"]).startswith(str(summary.verdict.headline))
    assert "Big spenders" in text_of(shapes["Big spenders"])
    above = test.y[test.columns[0] > fit.model.split(0).cuts[0]]
    cells = [text_of(cell) for cell in shapes["Top segments"].table.rows[1].cells]
    assert cells == ["Big spenders", f"{above.mean():.1%}", str(len(above))]


def top_segments(slide):
    rows = list(named(opened(slide))["Top segments"].table.rows)
    return [[text_of(cell) for cell in row.cells] for row in rows[1::2]]


def test_with_many_classes_and_none_chosen_the_slide_is_about_the_whole_tree():
    given = table().assign(y=pd.cut(table()["x"] + table()["z"] / 3, 5, labels=list("abcde")))
    made = project_of(given, Recipe("CART", CLASSES, {"max_depth": 2})).with_score("accuracy")
    tree, experiment = made.fit.model, made.fit.experiment
    train, test = given.iloc[experiment.train_rows], given.iloc[experiment.test_rows]
    is_right, slide = tree.predict(test) == test["y"], slide_of(summary_of(made))
    finding = notes.tree_against_baseline(
        target="y", score="accuracy", value=is_right.mean(), has_test=True,
        baseline=(test["y"] == train["y"].mode()[0]).mean(),
    )  # fmt: skip
    assert text_of(opened(slide).shapes.title) == str(finding)
    largest = pd.Series(tree.apply(train)).mode()[0]
    own = tree.apply(test) == largest
    label = f"Leaf {largest}: {tree.predict(test[own])[0]}"
    assert top_segments(slide)[0] == [label, f"{is_right[own].mean():.1%}", str(own.sum())]
    assert top_segments(model_slide(tree, "model.json"))[0][0] == label


def test_a_segment_without_the_chosen_class_is_not_a_top_one():
    given = table().assign(y=pd.cut(table()["x"], 4, labels=list("abcd")))
    summary = summary_of(project_of(given, Recipe("CART", CLASSES), positive="c"))
    slide = slide_of(summary)
    assert text_of(opened(slide).shapes.title) == str(summary.findings[0])
    assert [row[0] for row in top_segments(slide)] == summary.analysis.segments.labels[:1]


def test_users_text_stays_text():
    page = opened(slide_of(summary_of(project("hostile"))))
    texts = [text_of(shape) for shape in page.shapes if shape.has_text_frame]
    assert any(HOSTILE in text for text in texts)
    page = opened(model_slide(project("hostile").fit.model, "bell\x07.json"))
    assert text_of(named(page)["Source"]).startswith("bell\ufffd.json")


def test_a_split_too_wide_to_show_gives_way_to_bars_and_says_so():
    shapes = named(opened(slide_of(summary_of(project("wide")))))
    said = str(notes.first_split_too_wide(n_branches=30))
    assert said in text_of(shapes["About the picture"]) and "Label 10" in shapes


def test_bars_start_from_zero_in_proportion_to_the_means():
    summary = summary_of(project("number"))
    shapes, means = named(opened(slide_of(summary))), summary.analysis.table["rate"]
    high, low = shapes["Bar 1"], shapes[f"Bar {len(means)}"]
    assert low.left + low.width == pytest.approx(high.left, abs=2)
    assert high.width / low.width == pytest.approx(-means.iloc[0] / means.iloc[-1], rel=1e-4)


def test_a_saved_tree_claims_no_test_and_another_saved_model_is_refused():
    shapes = named(opened(model_slide(project("stump").fit.model, "model.json")))
    assert text_of(shapes["How far to trust it"]) == str(notes.saved_model_is_untested())
    with pytest.raises(DataError, match="project file"):
        model_slide(project("number").fit.model, "model.json")


@given(st.text("iW é漢≤\n", max_size=200), st.integers(60, 300), st.integers(1, 4))
def test_a_paragraph_keeps_to_its_room_and_loses_text_only_if_it_says_so(words, width, most):
    text = paragraph(words, width, most)
    assert len(text.lines) <= most
    assert all(width_of(line, 12) <= width - 2 * PAD_X for line in text.lines)
    kept = "".join(text.words.split())
    assert kept == "".join("".join(text.lines).split())
    assert kept == "".join(words.split()) or (kept.endswith("…") and not text.is_whole)
