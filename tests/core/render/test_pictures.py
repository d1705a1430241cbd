"""What the pictures say, on the small tables that trip other tools."""

import io
import shutil
import subprocess
from dataclasses import replace
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
import resvg_py
from PIL import Image

from dtree_core import (
    C45Classifier,
    C50Classifier,
    CARTClassifier,
    CHAIDClassifier,
    CHAIDRegressor,
    DataError,
    ID3Classifier,
    to_dot,
    to_svg,
)
from dtree_core.models.wording import why_leaf
from dtree_core.render.cards import Cards
from dtree_core.render.dot import tree_dot
from dtree_core.render.figure import Detail, Style
from dtree_core.render.svg import Figure, readable_depth, tree_svg
from dtree_core.render.view.scene import Marks, Scene
from dtree_core.text.numbers import p_text
from tests.core.experiments import example_experiment


def tree_of(x, y, name="x", **settings):
    return CARTClassifier(**settings).fit(pd.DataFrame({name: x}), y).model_


def leaf_cards(tree):
    return [Cards(tree).card(leaf) for leaf in np.flatnonzero(tree.is_leaf)]


def texts(svg):
    return [text.text for text in ElementTree.fromstring(svg).iterfind(".//{*}text")]


def test_numeric_classes_keep_their_order_leaves_and_colours():
    tree = tree_of(range(1, 7), [2, 2, 10, 10, 5, 5])
    legend = dict(Cards(tree).legend())
    assert list(legend) == ["2", "5", "10"]
    assert {card.answer: card.colour for card in leaf_cards(tree)} == legend


def test_twelve_classes_can_be_told_apart():
    cards = leaf_cards(tree_of(range(24), np.arange(24) // 2))
    assert len({card.answer for card in cards}) == len({card.colour for card in cards}) == 12


def test_weights_are_not_passed_off_as_counts():
    root = Cards(tree_of(range(10), list("AAAAAAAABB"), class_weight="balanced")).card(0)
    assert root.counts == "8 · 2"
    assert "B: 2 rows, weight 5" in root.details


def test_a_balanced_tree_marks_what_is_weighted_and_says_why_a_minority_wins():
    tree = tree_of([0] * 80 + [1] * 20, [0] * 95 + [1] * 5, class_weight="balanced")
    why = (
        "A row of class “1” weighs 19 times as much as one of class “0”, "
        "so a leaf can answer “1” even when most of its rows are “0”. Bars are by weight."
    )
    assert Scene(tree).payload(Marks())["explanation"] == why
    assert why in " ".join(texts(to_svg(tree)))
    for figure in ("By weight: 50%, Gini 0.500", "1 (25% of rows)", "By weight: 86%, Gini 0.236"):
        assert figure in texts(to_svg(tree)) and figure in to_dot(tree)


def test_weights_that_differ_within_a_class_are_not_given_as_a_ratio():
    tree = CARTClassifier().fit([[0], [0], [1], [1]], list("ABAB"), [1, 2, 5, 1]).model_
    assert Cards(tree).weights_note.startswith("Rows are weighted")
    assert not Cards(tree_of(range(4), list("AABB"))).notes(bars=True)


def test_a_significance_test_is_explained_and_its_p_is_exact():
    x = pd.DataFrame({"x": np.repeat(["a", "b"], 100)})
    tree = CHAIDClassifier().fit(x, x["x"]).model_
    assert {"χ²(1) = 200", "Adjusted p = 2.1e-45"} <= set(texts(to_svg(tree)))
    assert Scene(tree).payload(Marks())["explanation"].startswith("χ² measures")
    assert not Scene(tree, tiny=True).payload(Marks())["explanation"]
    assert "F measures" in to_svg(CHAIDRegressor().fit(x, np.arange(200.0)).model_)
    assert p_text(np.log(0.0234)) == "p = 0.0234"


@pytest.mark.parametrize(
    ("name", "title"),
    [("Floor area (m²)", "Floor area (m²) ≤ 120.25"), ("Cotisation annuelle nette",) * 2],
)
def test_a_threshold_never_cuts_a_name_short(name, title):
    assert title in texts(to_svg(tree_of([120, 120.5], list("AB"), name)))


@pytest.mark.parametrize("estimator", [C45Classifier(), C50Classifier(), ID3Classifier()])
@pytest.mark.parametrize("tiny", [False, True])
def test_ordinary_names_and_shares_of_blanks_are_drawn_whole(estimator, tiny):
    rng = np.random.default_rng(0)
    regions = ["Auvergne-Rhône-Alpes", "Bourgogne-Franche-Comté", "Bretagne", "Île-de-France"]
    region, fee = rng.integers(0, 4, 600), rng.uniform(1000, 2000, 600).round(2)
    x = pd.DataFrame({"Région": np.take(regions, region), "Cotisation annuelle": fee})
    tree = estimator.fit(x.mask(rng.random(x.shape) < 0.1), (region < 2) & (fee > 1300)).model_
    nodes = Scene(tree, tiny=tiny).payload(Marks())["nodes"]
    shown = " ".join(texts(f"<svg>{''.join(node['markup'] for node in nodes)}</svg>"))
    assert "missing" in shown and "Cotisation annuelle" in shown
    assert "…" not in shown


@pytest.mark.parametrize(("branches", "depth"), [(2, 3), (4, 2), (6, 1), (30, 1)])
def test_a_picture_starts_at_a_depth_that_can_be_read(branches, depth):
    codes = np.random.default_rng(0).integers(0, branches, (2000, 3))
    tree = ID3Classifier().fit(pd.DataFrame(codes).astype(str), codes.sum(axis=1) % 2).model_
    assert readable_depth(tree) == depth


@pytest.mark.parametrize("name", ["no", "survived", "Renouvelé sans aucun changement"])
def test_a_brief_leaf_gives_its_share_however_long_its_class_is(name):
    tree = tree_of([0] * 100 + [1] * 100, [name] * 95 + ["z"] * 105)
    leaf = Scene(tree, tiny=True).payload(Marks())["nodes"][1]
    assert "95%" in " ".join(texts(f"<svg>{leaf['markup']}</svg>"))


def names_of(n_yes, positive=None, **settings):
    """The words in each leaf, for two groups of 100 rows with so many of class yes."""
    y = ["yes" if row < n else "no" for n in n_yes for row in range(100)]
    tree = tree_of([0] * 100 + [1] * 100, y, **settings)
    tree = replace(tree, schema=replace(tree.schema, positive=positive))
    nodes = Scene(tree, tiny=True).payload(Marks())["nodes"]
    root, *leaves = (texts(f"<svg>{node['markup']}</svg>") for node in nodes)
    assert root == ["x", "200 rows"]
    style = Style(detail=Detail.NAMES)
    for *words, _ in leaves:
        assert " ".join(words) in " ".join(texts(tree_svg(tree, style=style)))
        assert '"' + r"\n".join(words) + '"' in tree_dot(tree, style=style)
    assert [leaf[0] for leaf in leaves] == ["Leaf 1", "Leaf 2"]
    return [[answer, *rate] for _, answer, _, *rate, _ in leaves]


def test_names_give_the_rate_where_the_answers_say_too_little():
    assert names_of([1, 12], positive=1) == [["no", "yes: 1.0%"], ["no", "yes: 12%"]]
    assert names_of([20, 45]) == [["no", "yes: 20%"], ["no", "yes: 45%"]]
    assert names_of([20, 45], positive=0) == [["no", "no: 80%"], ["no", "no: 55%"]]
    balanced = names_of([1, 12], positive=1, class_weight="balanced")
    assert balanced == [["no", "yes: 1.0%"], ["yes", "yes: 12%"]]
    assert names_of([20, 70], positive=1) == [["no (80%)"], ["yes (70%)"]]


def test_a_single_leaf_says_why():
    tree = tree_of([5] * 4, list("AAAB"))
    assert "A (75%)" in texts(to_svg(tree))
    assert "no column can divide" in why_leaf(tree, 0)


def test_a_split_of_blanks_never_reads_as_infinity():
    assert {"missing", "not missing"} <= set(
        texts(to_svg(tree_of([1, 2, 3, None, None, None], list("AAABBB"))))
    )


AWKWARD = (
    ["Paris, 11e", "Lyon: 3e", "*new*", "$5 to $9"],
    ["<18", "18+", "<18", "18+"],
    'R&D "net"',
)


def test_users_text_is_literal_in_svg():
    shown = " ".join(texts(to_svg(tree_of(*AWKWARD))))
    assert all(text in shown for text in (*AWKWARD[0], *AWKWARD[1], AWKWARD[2]))


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_users_text_is_literal_in_graphviz():
    drawn = subprocess.run(
        ["dot", "-Tsvg"], input=to_dot(tree_of(*AWKWARD)).encode(), capture_output=True, check=True
    )
    shown = " ".join(texts(drawn.stdout))
    assert all(text in shown for text in (*AWKWARD[0], *AWKWARD[1], AWKWARD[2]))


@pytest.mark.parametrize("estimator", [CARTClassifier(), CHAIDClassifier()])
def test_every_node_is_drawn_and_none_overlap(estimator):
    tree = estimator._build(example_experiment("titanic").train)
    groups = ElementTree.fromstring(to_svg(tree)).findall("{*}g[@data-node-id]")
    assert [int(group.get("data-node-id")) for group in groups] == tree.figures.id.tolist()
    places = [tuple(map(float, g.get("transform")[10:-1].split())) for g in groups]
    assert all(abs(a[0] - b[0]) >= 150 for a, b in combinations(places, 2) if a[1] == b[1])


@pytest.mark.parametrize("charts", [False, True])
def test_a_renderer_that_is_no_browser_draws_dark_on_white(charts):
    train = example_experiment("iris").train
    tree = CARTClassifier(max_depth=2)._build(train)
    svg = Figure(tree, train if charts else None, tree.depth, Style()).svg
    assert "var(" not in svg and "<style" not in svg
    image = Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=svg))))
    pixels = np.asarray(image.convert("RGBA")).astype(int)
    assert (pixels[..., 3] == 255).all()
    assert (pixels == 255).all(axis=2).mean() > 0.5
    dark = (pixels[..., :3] < 90).all(axis=2)
    assert dark.mean() < 0.03
    for group in ElementTree.fromstring(svg).findall("{*}g[@data-node-id]"):
        x, y = (round(float(n)) for n in group.get("transform")[10:-1].split())
        assert 0.02 < dark[y + 5 : y + 20, x - 70 : x].mean() < 0.5, "the card's title"
    for _, colour in Cards(tree).legend():
        assert (pixels[..., :3] == list(bytes.fromhex(colour[1:]))).all(axis=2).sum() > 100


@pytest.mark.parametrize("draw", [tree_svg, tree_dot])
def test_a_cut_picture_marks_its_cut_branches_and_says_so(draw):
    tree = tree_of(range(12), list("AAAAAAAABCDE"))
    cut = draw(tree, depth=1)
    assert "cut at depth 1, and shows 3 of the tree" in cut
    assert cut.count("not shown") == 1 and "4 leaves not shown" in cut
    assert "x ≤ 8.5" in cut and "x ≤ 9.5" not in cut
    assert "5 leaves not shown" in draw(tree, depth=0)
    whole = draw(tree, depth=tree.depth)
    assert whole == draw(tree) and "cut at" not in whole and "not shown" not in whole


def test_a_huge_tree_sends_the_browser_a_few_dozen_nodes():
    rng = np.random.default_rng(0)
    tree = CARTClassifier().fit(rng.random((40_000, 3)), rng.integers(0, 2, 40_000)).model_
    assert tree.n_nodes > 20_000
    assert len(Scene(tree).payload(Marks())["nodes"]) < 60


def test_a_rule_set_has_no_picture():
    with pytest.raises(DataError, match="Use to_rules"):
        to_svg(C50Classifier(rules=True).fit([[0], [1]], [0, 1]).model_)
