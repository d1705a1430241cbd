"""The figure's title, legend and options for print, as resvg and Graphviz draw them."""

import io
import re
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

import dtree_core as dt
from dtree_core.render.dot import tree_dot
from dtree_core.render.figure import Detail, Style
from dtree_core.render.printing import print_notes, raster_of
from dtree_core.render.svg import Figure
from dtree_core.text.notes import warnings_among
from tests.core.experiments import example_experiment
from tests.core.render.test_pictures import texts

needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
AWKWARD = 'R&D <b>"net"</b> \\N fill="#2b83c6" \\'


def steps(n_classes, target="Grade"):
    x = np.arange(2 * n_classes)
    y = pd.Series([f"k{each:02}" for each in x // 2], name=target)
    return dt.CARTClassifier().fit(pd.DataFrame({"x": x}), y).model_


def example(name, estimator):
    train = example_experiment(name).train
    return estimator._build(train), train


def rendered(svg, **options):
    image = Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=svg, **options))))
    return np.asarray(image.convert("RGB")).astype(int)


def graphviz(dot):
    return subprocess.run(
        ["dot", "-Tsvg"], input=dot.encode(), capture_output=True, check=True
    ).stdout


def swatches(svg, zoom=4):
    """The pixels inside each key of the legend."""
    top = re.sub(r'height="\d+" viewBox="0 0 (\d+) \d+"', r'height="99" viewBox="0 0 \1 99"', svg)
    pixels = rendered(re.sub("<g data-node-id.*(?=</svg>)", "", top, flags=re.S), zoom=zoom)[..., 0]
    keys = ElementTree.fromstring(svg).findall("{*}rect[@width='16']")
    corners = ([round(zoom * (float(key.get(axis)) + 2)) for axis in "xy"] for key in keys)
    return [pixels[y : y + 8 * zoom, x : x + 12 * zoom] for x, y in corners]


def test_the_legend_names_the_target_whatever_the_title():
    legend = ["Grade:", "k00", "k01"]
    assert texts(dt.to_svg(steps(2)))[:4] == ["Decision tree for Grade", *legend]
    assert texts(dt.to_svg(steps(2), title="Figure 2"))[:4] == ["Figure 2", *legend]
    assert texts(dt.to_svg(steps(2), title=""))[:3] == legend


def test_greyscale_changes_no_word():
    tree = steps(3, AWKWARD)
    shown = texts(dt.to_svg(tree, title=AWKWARD, greyscale=True))
    assert shown[:2] == [AWKWARD, f"{AWKWARD}:"]
    assert shown == texts(dt.to_svg(tree, title=AWKWARD))


@needs_graphviz
def test_graphviz_draws_the_title_and_the_legend_literally():
    shown = texts(graphviz(dt.to_dot(steps(8, AWKWARD), title=AWKWARD)))
    assert shown[:10] == [AWKWARD, f"{AWKWARD}:", *(f"k0{k}" for k in range(8))]
    assert texts(graphviz(dt.to_dot(steps(2))))[0] == "Decision tree for Grade"
    assert texts(graphviz(dt.to_dot(steps(2), title="")))[0] == "Grade:"


@needs_graphviz
def test_graphviz_follows_the_options_for_print():
    drawn = graphviz(tree_dot(steps(4), style=Style(greyscale=True, width_cm=12.7, sideways=True)))
    assert float(ElementTree.fromstring(drawn).get("width")[:-2]) == pytest.approx(360, abs=1)
    fills = set(re.findall(r'fill="#(..)(..)(..)"', drawn.decode()))
    assert len(fills) >= 4 and all(len(set(fill)) == 1 for fill in fills)


@pytest.mark.parametrize("detail", Detail)
@pytest.mark.parametrize(
    ("name", "estimator"),
    [
        ("titanic", dt.CARTClassifier(max_depth=2, class_weight="balanced")),
        ("penguins", dt.C45Classifier()),
        ("cars", dt.CARTRegressor(max_depth=2)),
    ],
)
def test_greyscale_leaves_no_colour(name, estimator, detail):
    tree, train = example(name, estimator)
    tree = replace(tree, figures=replace(tree.figures, edited=tree.node_depth == 1))
    for greyscale in (False, True):
        svg = Figure(tree, train, 2, Style(detail=detail, greyscale=greyscale)).svg
        assert np.ptp(rendered(svg), axis=2).any() != greyscale


@pytest.mark.parametrize("n_classes", [2, 3, 12])
def test_no_two_classes_look_alike_in_greyscale(n_classes):
    svg = dt.to_svg(steps(n_classes), greyscale=True)
    keys = swatches(svg)
    assert len(keys) == n_classes and "repeat" not in svg
    for one, other in combinations(keys, 2):
        shifts = ((down, across) for down in range(0, 16, 2) for across in range(0, 16, 2))
        assert min(np.abs(np.roll(one, by, (0, 1)) - other).mean() for by in shifts) > 20


def test_shades_that_repeat_are_said_to():
    assert "repeat after 12 classes" in " ".join(texts(dt.to_svg(steps(13), greyscale=True)))
    assert "repeat" not in dt.to_svg(steps(13))


def test_a_higher_number_is_darker():
    tree = dt.CARTRegressor().fit([[0], [1], [2], [3]], [0, 1, 2, 3.0]).model_
    svg = dt.to_svg(tree, greyscale=True)
    low, high = swatches(svg)
    assert low.mean() > high.mean() + 150
    bars = re.findall(r'height="6" fill="#(..)\1\1" stroke', svg)[-4:]
    assert len(set(bars)) == 4 and bars == sorted(bars, reverse=True)


def test_the_width_is_real_and_the_png_has_300_dpi():
    figure = Figure(steps(4), None, 9, Style(width_cm=12.7))
    height, width, _ = rendered(figure.svg, dpi=300).shape
    assert width == 1500 and height == pytest.approx(1500 * figure.height / figure.width, abs=1)
    assert raster_of(figure) == pytest.approx((1500, height, 300), abs=1)


def test_a_png_too_large_to_draw_says_its_lower_resolution():
    figure = Figure(steps(4), None, 9, Style(width_cm=254))
    width, height, dpi = raster_of(figure)
    assert width * height <= 6.001e7 and dpi == pytest.approx(width / 100, abs=0.01)
    assert print_notes(figure)[0].values["dpi"] == dpi < 300


@pytest.mark.parametrize("width", [0, -1, 501, float("nan"), "16", True])
def test_a_width_that_is_none_is_refused(width):
    with pytest.raises(dt.DataError, match="width_cm"):
        dt.to_svg(steps(2), width_cm=width)


@pytest.mark.parametrize("sideways", [False, True])
@pytest.mark.parametrize("detail", Detail)
@pytest.mark.parametrize("estimator", [dt.CARTClassifier(), dt.CHAIDClassifier()])
def test_nodes_and_cut_marks_lie_on_the_page_and_do_not_overlap(estimator, detail, sideways):
    tree, train = example("titanic", estimator)
    style = Style(detail=detail, sideways=sideways)
    root = ElementTree.fromstring(Figure(tree, train, 2, style).svg)
    boxes = []
    for group in root.findall("{*}g[@data-node-id]"):
        at = np.array(group.get("transform")[10:-1].split(), dtype=float)
        frames = [*group.findall(".//{*}rect[@class='paper']"), *group.findall("{*}rect")]
        sides = np.array([[r.get(k) for k in ("x", "y", "width", "height")] for r in frames], float)
        boxes.append((at + sides[:, :2].min(0), at + (sides[:, :2] + sides[:, 2:]).max(0)))
    size = [float(root.get(side)) for side in ("width", "height")]
    assert all((start >= 0).all() and (end <= size).all() for start, end in boxes)
    assert all((a[1] <= b[0]).any() or (b[1] <= a[0]).any() for a, b in combinations(boxes, 2))
    axis = 0 if sideways else 1
    assert all(boxes[0][1][axis] < start[axis] for start, _ in boxes[1:])


def points(tree, depth, style):
    """Of the root's impurity, or in Names its rows, read off the file."""
    root = ElementTree.fromstring(Figure(tree, None, depth, style).svg)
    word = " rows" if style.detail is Detail.NAMES else "Gini"
    size = next(t for t in root.iterfind(".//{*}text") if word in t.text).get("font-size")
    units_per_cm = float(root.get("viewBox").split()[2]) / float(root.get("width")[:-2])
    return float(size) / units_per_cm * 72 / 2.54


def test_small_text_is_warned_of_and_each_remedy_just_works():
    tree, style = example("titanic", dt.CARTClassifier(max_depth=4))[0], Style(width_cm=16)
    (warning,) = warnings_among(print_notes(Figure(tree, None, 4, style)))
    said = warning.values
    assert said["points"] == pytest.approx(points(tree, 4, style), abs=0.1)
    for depth, tried in (
        (said["depth"], style),
        (said["turned_depth"], replace(style, sideways=True)),
    ):
        assert points(tree, depth, tried) >= 6 > points(tree, depth + 1, tried)
        assert not warnings_among(print_notes(Figure(tree, None, depth, tried)))
    enough, less = (points(tree, 4, Style(width_cm=said["needed_cm"] - cm)) for cm in (0, 1))
    assert enough >= 6 > less
    assert said["turned_depth"] and not said["sideways"]
    assert not said["detail_depth"] and points(tree, 3, replace(style, detail=Detail.NAMES)) < 6
    assert not print_notes(Figure(tree, None, 4, Style()))


def test_a_detail_that_helps_only_so_far_is_named_with_its_depth():
    tree, style = example("titanic", dt.CARTClassifier(max_depth=4))[0], Style(width_cm=22)
    (warning,) = warnings_among(print_notes(Figure(tree, None, 4, style)))
    names = replace(style, detail=Detail.NAMES)
    assert [warning.values[k] for k in ("detail", "detail_depth", "full_depth")] == ["Names", 3, 4]
    assert points(tree, 3, names) >= 6 > points(tree, 4, names)


def test_no_depth_is_offered_where_none_helps():
    (warning,) = warnings_among(print_notes(Figure(steps(4), None, 9, Style(width_cm=3))))
    assert [warning.values[k] for k in ("depth", "turned_depth", "detail_depth")] == [0, 0, 0]
    assert warning.values["needed_cm"] > 3


def test_the_warning_names_the_fullest_detail_that_is_enough_and_never_the_one_in_use():
    tree, train = example("titanic", dt.CARTClassifier(max_depth=2))

    def offered(width_cm, detail):
        """Return the detail that each warning offers, and the depth to which it helps."""
        figure = Figure(tree, train, 2, Style(width_cm=width_cm, detail=detail, sideways=True))
        said = [note.values for note in warnings_among(print_notes(figure))]
        return [(each["detail"], each["detail_depth"]) for each in said]

    assert offered(11.2, Detail.CHARTS) == [("Figures", 2)]
    assert not offered(11.2, Detail.FIGURES)
    assert offered(9, Detail.CHARTS) == [("Names", 2)] and offered(9, Detail.FIGURES)
    assert not offered(9, Detail.NAMES)
    assert [depth for _, depth in offered(5, Detail.NAMES)] == [0]


def test_names_keep_the_conditions_and_explain_no_figure_that_they_lack():
    x = pd.DataFrame({"Plan": np.repeat(["basic", "gold"], 100)})
    tree = dt.CHAIDClassifier().fit(x, np.repeat(["goes", "stays"], 100)).model_
    style = Style(title="", detail=Detail.NAMES)
    nodes = ["Plan", "200 rows", "Leaf 1", "goes (100%)", "100 rows", "basic"]
    nodes += ["Leaf 2", "stays (100%)", "100 rows", "gold"]
    assert texts(Figure(tree, None, 1, style).svg)[3:] == nodes
    dot = tree_dot(tree, style=style)
    assert r'"Plan\n200 rows"' in dot and '"gold"' in dot and "χ²" not in dot


@pytest.mark.parametrize("detail", [Detail.FIGURES, Detail.NAMES])
def test_a_footnote_has_a_node_that_shows_its_number(detail):
    x = pd.DataFrame(
        {"Town": [f"Town number {n}" for n in range(40)] * 2, "z": [0] * 40 + [1] * 40}
    )
    tree = dt.CARTClassifier().fit(x, list("a" * 20 + "b" * 20 + "a" * 20 + "c" * 20)).model_
    shown = texts(Figure(tree, None, 9, Style(detail=detail)).svg)
    numbers = [line.split(":")[0] for line in shown if re.match(r"#\d+: ", line)]
    assert numbers == ["#1", "#2"] and [shown.count(number) for number in numbers] == [1, 1]
