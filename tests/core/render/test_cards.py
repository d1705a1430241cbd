import pandas as pd

import dtree_core as dt
from dtree_core.render.cards import Cards

ANSWERS = ["Never", "Rarely", "Sometimes", "Often", "Always"]
X = pd.DataFrame({"asks": pd.Categorical(ANSWERS, ANSWERS, ordered=True)})


def test_an_edge_gives_three_or_more_ordered_levels_as_a_range():
    cards = Cards(dt.CARTClassifier().fit(X, list("aaabb")).model_)
    assert cards.card(1).edge.parts == ["Never through Sometimes"]
    assert cards.card(2).edge.parts == ["Often", "Always"]


def test_counts_are_listed_only_where_the_legend_gives_their_order():
    def counts(y):
        cards = Cards(dt.CARTClassifier(max_depth=1).fit(X, list(y)).model_)
        return [cards.card(node).counts for node in range(3)]

    assert counts("aaabb") == ["3 · 2", "3 · 0", "0 · 2"]
    assert counts("abcde") == ["5 classes", "1 class", "4 classes"]
