"""A correction counts in the formulas that read its column, whichever was made first."""

import numpy as np
import pandas as pd
import pytest

from dtree_core.errors import DataError
from dtree_core.prepare_steps import AddColumn, BlankValues, KeepRows, MergeCategories, RenameColumn
from dtree_core.project.preparing import check_rows_remain, check_steps, prepared
from dtree_core.project.problems import plain_problem, with_features
from dtree_core.project.step_order import placed
from dtree_core.project.suspect_values import codes_in_use
from dtree_core.project.tables import Source, load

TOP = AddColumn("top", "sat >= 9")
BLANK = BlankValues(("sat",), ("99",))


def survey():
    """Each of 0 to 10 is the answer of 10 rows, and so is 99 for "don't know"."""
    sat = np.tile([*range(11), 99], 10)
    return pd.DataFrame(
        {
            "sat": sat,
            "ease": np.roll(sat, 5),
            "said": np.where(sat == 99, "Unsure", sat.astype(str)),
            "region": np.repeat(["North", "South", "Sth", "Refused", "Unsure"], 24),
            "age": np.arange(120) % 47 + 20,
        }
    )


def table(*steps):
    raw = survey().to_csv(index=False).encode()
    return load(Source("survey.csv", raw), {"steps": steps, "kinds": {"said": "nominal"}})


def after(loaded, step, instead_of=None):
    steps, said = placed(loaded, step, instead_of)
    assert not check_steps(loaded, steps)
    return prepared(loaded, steps), {note.code: note.values["steps"] for note in said}


def counts(loaded, name):
    return loaded.table.frame[name].fillna("blank").value_counts().to_dict()


def test_a_blank_counts_in_a_target_that_was_made_first():
    loaded, said = after(table(TOP), BLANK)
    assert counts(loaded, "top") == {"yes": 20, "no": 90, "blank": 10}
    assert said == {"step_put_before": (TOP.title,)}


def test_a_blank_counts_in_a_filter_and_an_added_column_under_their_earlier_names():
    steps = AddColumn("twice", "2 * sat"), RenameColumn("sat", "Score"), KeepRows("Score > 8")
    loaded, _ = after(table(*steps), BlankValues(("Score",), ("99",)))
    assert loaded.steps == (BLANK, *steps)
    assert counts(loaded, "twice") == {18: 10, 20: 10}


def test_columns_stay_in_one_step_unless_one_is_made_later():
    copy = AddColumn("copy", "abs(ease)")
    loaded, _ = after(table(TOP, copy), BlankValues(("ease", "sat"), ("99",)))
    assert loaded.steps == (BlankValues(("ease", "sat"), ("99",)), TOP, copy)
    loaded, _ = after(table(TOP, copy), BlankValues(("copy", "sat"), ("99",)))
    assert loaded.steps == (BLANK, TOP, copy, BlankValues(("copy",), ("99",)))


def test_a_column_that_joins_an_earlier_blank_is_blanked_in_time():
    loaded, _ = after(
        table(TOP, BlankValues(("ease",), ("99",))), BlankValues(("ease", "sat"), ("99",)), 1
    )
    assert (len(loaded.steps), counts(loaded, "top")["blank"]) == (2, 10)


@pytest.mark.parametrize("formula", ["sat = 99", "99.0 = sat", "sat IN (98, 99)"])
def test_a_formula_about_the_value_still_sees_it(formula):
    flag = AddColumn("unsure", formula)
    loaded, said = after(table(flag, TOP), BLANK)
    assert (counts(loaded, "unsure")["yes"], counts(loaded, "top")["yes"]) == (10, 20)
    assert said == {"step_put_before": (TOP.title,), "step_left_after": (flag.title,)}
    assert after(table(TOP, flag), BLANK)[1] == {"step_left_after": (TOP.title, flag.title)}


def test_a_merged_category_is_blanked_by_the_names_that_went_into_it():
    merge = MergeCategories("region", ("Refused", "Unsure"), "No answer")
    loaded = table(AddColumn("north", "region = 'North'"), merge)
    loaded, _ = after(loaded, BlankValues(("region",), ("No answer",)))
    assert counts(loaded, "north") == {"yes": 24, "no": 48, "blank": 48}
    assert counts(loaded, "region")["blank"] == 48


@pytest.mark.parametrize(
    ("formula", "kind"), [("said IN ('9', '10')", "nominal"), ("said IN (9, 10)", "numeric")]
)
def test_a_blank_makes_numbers_unless_a_formula_needs_the_categories(formula, kind):
    loaded = table(AddColumn("top", formula))
    loaded, _ = after(loaded, loaded.preparation.blank_step(["said"], ["Unsure"]))
    assert counts(loaded, "top") == {"yes": 20, "no": 90, "blank": 10}
    assert loaded.columns["said"].kind == kind


@pytest.mark.parametrize(
    ("categories", "into", "n_yes"),
    [
        (("Sth",), "South", 48),
        (("Sth", "South"), "South", 48),
        (("Sth", "South"), "Southern", 24),
        (("South",), "North", 24),
    ],
)
def test_a_merge_goes_first_only_if_it_corrects_the_column(categories, into, n_yes):
    loaded = table(AddColumn("south", "region = 'South'"))
    loaded, _ = after(loaded, MergeCategories("region", categories, into))
    assert counts(loaded, "south")["yes"] == n_yes


def test_a_blank_that_would_leave_a_filter_no_row_names_the_filter():
    loaded = table(keep := KeepRows("sat > 50"))
    with pytest.raises(DataError, match=keep.title):
        check_rows_remain(loaded, placed(loaded, BLANK)[0])


def test_codes_are_sought_in_what_the_target_a_feature_or_a_filter_is_made_from():
    def codes(*steps, features):
        loaded = table(*steps)
        problem = with_features(loaded, plain_problem(loaded, "top"), features)
        return codes_in_use(loaded, problem)

    assert codes(TOP, RenameColumn("sat", "Score"), features={"age"}) == {"Score": (99,)}
    assert codes(BLANK, TOP, features={"age"}) == {}
    assert codes(BLANK, TOP, KeepRows("ease > 2"), features={"age"}) == {"ease": (99,)}
    assert codes(BLANK, TOP, AddColumn("r", "ease / age"), features={"r"}) == {"ease": (99,)}
