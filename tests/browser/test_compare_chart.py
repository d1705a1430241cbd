"""Compare's chart, as a browser draws it."""

import re

import pytest
from playwright.sync_api import expect

#: The text of each label that touches a point or another label.
COVERING = """(labels) => labels.filter((label) => {
  const box = label.getBoundingClientRect();
  const points = label.closest(".js-plotly-plot").querySelectorAll(".cartesianlayer .point");
  return [...points, ...labels].some((other) => {
    const r = other.getBoundingClientRect();
    return other !== label &&
      r.left < box.right && r.right > box.left && r.top < box.bottom && r.bottom > box.top;
  });
}).map((label) => label.textContent)"""


@pytest.mark.parametrize("example", ["titanic", "iris"])
def test_every_model_has_a_number_that_covers_nothing(visit, example):
    user = visit(f"/compare?example={example}")
    expect(user.main).to_contain_text("Cross-validation ranks the models")
    labels = user.page.locator(".annotation-text")
    for width in (1366, 390):
        user.page.set_viewport_size({"width": width, "height": 800})
        user.settle().page.wait_for_timeout(1000)
        ranks = re.findall(r"\d+", " ".join(labels.all_text_contents()))
        assert sorted(map(int, ranks)) == list(range(1, 13))
        assert labels.evaluate_all(COVERING) == []
