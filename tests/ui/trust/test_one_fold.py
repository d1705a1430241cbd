"""One fold has no spread, so nothing may speak of its standard error."""

import numpy as np

from dtree_core.recipes.steps import Prune
from dtree_core.reports.summary import Summary
from dtree_ui.reports.report import make_report
from tests.core.trust.fits import clean
from tests.ui.test_choosing import traces
from tests.ui.trust.test_trust import uploaded


def test_compare_pruning_and_the_report_give_no_standard_error_for_one_fold():
    frame = clean()
    app = uploaded(frame.assign(year=2020 + np.arange(len(frame)) % 3)).set("Time", "year")
    assert len(app.project.experiment.folds) == 1
    # Folds that chose the size leave the verdict to the test rows, so a best model can be named.
    stump = app.go("train").fit.recipe.with_settings(max_depth=1, ccp_alpha=0.0)
    app.space.project = app.project.train(stump.then(Prune("depth", 2)))
    app.go("train").click("Pin")
    app.space.project = app.project.train(stump.then(Prune("depth", 1)))
    app.go("compare")
    assert app.notes("best_on_one_fold") and not app.notes("best_model")
    assert "cv_se" not in app.at.dataframe[0].value
    assert "Best: #1" in traces(app)
    assert "±" not in make_report(Summary.of(app.project)).split("<script")[0]
    buttons = {button.label for button in app.go("pruning").at.button}
    assert "Best" in buttons and "Smallest within 1 SE" not in buttons
    assert "standard error" not in app.text
