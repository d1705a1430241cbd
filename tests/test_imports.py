import subprocess
import sys

import pytest

import dtree_core


def test_every_public_name_loads_and_no_other_does():
    assert dir(dtree_core) == sorted(dtree_core.__all__)
    names = [name for name in dtree_core.__all__ if name != "__version__"]
    assert [getattr(dtree_core, name).__name__ for name in names] == names
    with pytest.raises(AttributeError, match="CartClassifier"):
        _ = dtree_core.CartClassifier


@pytest.mark.slow
def test_using_the_library_imports_neither_streamlit_nor_plotly():
    code = """
import sys
from dtree_core import *
X, y = [[1], [2], [8], [9]] * 3, list("AABB") * 3
cart = default_estimator(X, y).fit(X, y)
for use in (to_dot, to_python, to_rules, to_sql, to_svg, with_decision):
    use(cart)
for use in (cost_complexity_curve, depth_curve, segments, stability):
    use(cart, X, y)
cart._repr_html_()
print(*sys.modules)
"""
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "sklearn" in loaded
    assert not loaded & {"streamlit", "plotly", "dtree_ui"}


@pytest.mark.slow
def test_the_first_page_does_not_wait_for_scikit_learn():
    code = "import sys, dtree_ui.shell.navigation, dtree_ui.widgets.controls, dtree_ui.upload.page;"
    loaded = subprocess.check_output(
        [sys.executable, "-c", code + "print(*sys.modules)"], text=True
    )
    assert "pandas" in loaded.split()
    assert "sklearn" not in loaded.split()
