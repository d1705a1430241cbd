import subprocess
import sys

import pytest

import dtree_core


def test_every_public_name_loads_and_no_other_does():
    assert [getattr(dtree_core, name).__name__ for name in dir(dtree_core)] == dtree_core.__all__
    with pytest.raises(AttributeError, match="CartClassifier"):
        _ = dtree_core.CartClassifier


def test_the_first_page_does_not_wait_for_scikit_learn():
    code = "import sys, dtree_ui.navigation, dtree_ui.widgets.controls, dtree_ui.upload.page;"
    loaded = subprocess.check_output(
        [sys.executable, "-c", code + "print(*sys.modules)"], text=True
    )
    assert "pandas" in loaded.split()
    assert "sklearn" not in loaded.split()
