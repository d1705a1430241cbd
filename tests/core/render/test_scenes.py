"""A slider's next picture reuses drawings, and must still be the one that a fresh start gives."""

import pytest

import dtree_core as dt
from dtree_core.model_selection.paths import depth_path
from dtree_core.render.view.scene import Marks, Scene
from dtree_ui.examples import EXAMPLES


@pytest.mark.parametrize(
    ("example", "kind"), [("titanic", dt.CARTClassifier), ("cars", dt.CARTRegressor)]
)
def test_a_scene_after_another_is_the_same_as_a_fresh_one(example, kind):
    frame, target = EXAMPLES[example].load().frame, EXAMPLES[example].target
    whole = kind(max_depth=4).fit(frame.drop(columns=target), frame[target]).model_
    cuts = [depth_path(whole).at(-depth) for depth in (2, 3, 1, 4, 4, 2)]
    if whole.schema.classes:
        cuts.append(dt.with_decision(cuts[-1], cutoff=0.1))
    scene, n_reused = None, 0
    for cut in cuts:
        scene = Scene(cut, whole, tiny=True).after(scene)
        n_reused += len(scene._drawn)
        assert scene.payload(Marks()) == Scene(cut, whole, tiny=True).payload(Marks())
    assert n_reused > 20


def test_a_leaf_is_drawn_again_when_all_the_leaves_come_to_agree():
    x, y = [[0]] * 10 + [[1]] * 10 + [[2]] * 4, list("a" * 10 + "aaaaaaabbb" + "abbb")
    whole = dt.CARTClassifier().fit(x, y).model_
    agreeing = dt.with_decision(whole, cutoff=0.9)
    scene = None
    for cut in (whole, agreeing, whole):
        scene = Scene(cut, whole, tiny=True).after(scene)
        assert scene.payload(Marks()) == Scene(cut, whole, tiny=True).payload(Marks())
        assert (">b: 0%<" in str(scene.payload(Marks()))) == (cut is agreeing)
