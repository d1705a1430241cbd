"""What goes with the user to another file, sheet, reading or target, and what is named as lost."""

import io

import pandas as pd
import pytest

from dtree_core.project.carrying import Draft, with_target
from dtree_core.project.changing import change_problem
from dtree_core.project.file import from_file, to_file
from dtree_core.project.packing import pack
from dtree_core.project.pinning import pin_model
from dtree_core.project.problems import first_problem
from dtree_core.project.project import Project
from dtree_core.project.tables import Source, load
from dtree_core.recipes.steps import Decision
from tests.core.project.projects import (
    ORDERED,
    changed,
    codes,
    facts,
    next_month,
    reread,
    shop,
    split_by_hand,
    started,
    stepped,
    trained,
)


def frame_of(source):
    return pd.read_csv(io.BytesIO(source.raw), dtype=str)


def file_of(frame, name="next.csv", encoding="utf-8", **options):
    return Source(name, frame.to_csv(index=False, **options).encode(encoding))


def at_work(source=None, options=ORDERED):
    project = trained(changed(started(source=source, options=options), weight="stars"), "ID3")
    project = trained(pin_model(project, project.result.recipe), max_depth=2)
    project = stepped(project, split_by_hand(project, "colour"))
    return project.with_goal(percent=40).with_score("roc_auc")


def with_options(project, **options):
    return reread(project, options)


def retargeted(project, name):
    return with_target(project, Draft(project.loaded, project.problem), name).applied_to(project)


def recipes(project):
    return [project.result.recipe, *(pin.result.recipe for pin in project.pins)]


def test_a_file_with_the_columns_in_use_starts_with_the_settings_and_none_of_the_rows():
    old = changed(at_work(options=ORDERED | {"day_first": True, "decimal": "."}), seed=3)
    old = old.train(old.result.recipe.with_decision(Decision([[0, 4], [1, 0]])))
    new = next_month(old, shop(1))
    assert (new.options, new.problem, recipes(new)) == (old.options, old.problem, recipes(old))
    assert (new.goal, new.score.key, new.can_undo) == (old.goal, "roc_auc", False)
    assert codes(new) == ["settings_carried_over", "retrained"]
    assert [raw for name, raw in pack(new).items() if "tables" in name] == [shop(1).raw]


def test_a_category_that_the_new_file_lacks_is_nowhere_in_its_project():
    frame = frame_of(shop(1)).query("colour != 'green' and size != 'medium'")
    new = next_month(at_work(), file_of(frame))
    assert new.result.recipe.is_edited
    assert new.options == {"orders": {"size": ["small", "large"]}}
    assert not [word for word in (b"green", b"medium") if word in b"".join(pack(new).values())]


@pytest.mark.parametrize(
    ("change", "code", "values"),
    [
        (lambda f: f.drop(columns="stars"), "role_not_kept", {"role": "weight", "name": "stars"}),
        (lambda f: f.assign(stars="-1"), "role_not_kept", {"role": "weight", "name": "stars"}),
        (lambda f: f.assign(extra=f["size"]), "new_columns_left_out", {"names": ("extra",)}),
        (lambda f: f.replace("small", "tiny"), "order_not_kept", {"name": "size"}),
        (lambda f: f.assign(age="old"), "column_left_out", {"name": "age"}),
        (lambda f: f.drop(columns="age"), "columns_missing", {"names": ("age",)}),
    ],
)
def test_what_cannot_carry_over_is_named(change, code, values):
    new = next_month(at_work(), file_of(change(frame_of(shop(1)))))
    (note,) = (note for note in new.notes if note.code == code)
    assert values.items() <= note.values.items()
    assert ("spend" in new.problem.features) == (code == "columns_missing")


def test_a_layout_carries_over_only_where_it_fits():
    frame = frame_of(shop()).replace("green", "зелёный")
    old = at_work(file_of(frame, "old.csv", "cp1251", sep=";"), {"encoding": "cp1251"})
    for encoding, lost in (("cp1251", []), ("utf-8", ["encoding"])):
        new = next_month(old, file_of(frame[1:], encoding=encoding))
        assert "зелёный" in set(new.loaded.table.frame["colour"])
        assert [n.values["option"] for n in new.notes if n.code == "option_not_kept"] == lost


@pytest.mark.parametrize("other", ["spend", "stars", "size"])
def test_a_target_keeps_its_work_through_any_number_of_steps_on_another(other):
    old = at_work()
    away = retargeted(old, other)
    assert ("role_not_kept" in codes(away)) == (other == "stars")
    for depth in range(1, 23):
        away = trained(away, max_depth=depth)
    back = retargeted(from_file(to_file(away)), "bought")
    assert (facts(back.snapshot), back.goal) == (facts(old.snapshot), old.goal)
    assert retargeted(back, other).result.recipe == away.result.recipe


def test_a_sheet_keeps_its_work():
    with pd.ExcelWriter(file := io.BytesIO()) as writer:
        pd.read_csv(io.BytesIO(shop().raw)).to_excel(writer, sheet_name="Shop", index=False)
        pd.DataFrame({"a": [1, 1, 2], "b": [*"xxy"]}).to_excel(writer, sheet_name="Ab", index=False)
    old = at_work(Source("book.xlsx", file.getvalue()))
    away = with_options(old, sheet="Ab")
    assert (away.problem.target, away.pins, codes(away)) == ("b", (), ["work_set_aside"])
    assert facts(with_options(away, sheet="Shop").snapshot) == facts(old.snapshot)


@pytest.mark.parametrize("back", [None, "cp1252"])
def test_an_encoding_and_back_keeps_the_work(back):
    frame = frame_of(shop()).replace("blue", "âcre").rename(columns={"spend": "dépense"})
    old = at_work(file_of(frame, encoding="cp1252"))
    away = with_options(old, **ORDERED, encoding="cp1251")
    new = with_options(away, **ORDERED, encoding=back)
    assert (new.problem, recipes(new)) == (old.problem, recipes(old))


def test_a_project_takes_no_other_file_as_a_step():
    with pytest.raises(ValueError, match="another project"):
        change_problem(
            started(), other := load(shop(1)), Project.start(other, first_problem(other)).problem
        )
