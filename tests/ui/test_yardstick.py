"""The black box's score on Train, Pruning and Compare."""

import json
from functools import partial
from itertools import count

from dtree_core.model_selection.scores import SCORES
from dtree_ui.compare import leaderboard
from dtree_ui.widgets import yardstick
from tests.ui.driver import App


def test_it_starts_after_the_page_and_then_shows_on_three_pages(monkeypatch):
    monkeypatch.delenv("DTREE_YARDSTICK")
    app = App("train", example="cars")
    assert "yardstick" not in app.at.session_state["jobs"]
    monkeypatch.setattr(yardstick, "count", partial(count, 1))  # As the browser's timer would.
    (measured,) = app.run().at.session_state["jobs"]["yardstick"].future.result()
    boosted = measured.fold_scores(SCORES["rmse"]).mean()
    assert [said["boosted"] for said in app.run().notes("share_of_yardstick")] == [boosted]

    def chart(page):
        return json.loads(app.go(page).at.get("plotly_chart")[0].proto.spec)

    assert chart("pruning")["data"][-1]["y"] == [boosted, boosted]
    monkeypatch.setattr(leaderboard, "MOST_CELLS_UNASKED", 10**6)
    monkeypatch.setattr(
        leaderboard, "recipes_to_compare", lambda _: [app.fit.recipe.with_settings(max_depth=1)]
    )
    app.go("compare").at.session_state["jobs"]["compare"].future.result()
    assert boosted in [shape["y0"] for shape in chart("compare")["layout"]["shapes"]]
