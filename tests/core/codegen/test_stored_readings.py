"""A column's century, zone and flags hold in `predict`, the rules and the exported Python."""

import json

import pandas as pd
import pytest

import dtree_core as dt
from dtree_core.model_selection.roles import time_ranks
from dtree_core.models.saved import from_json, to_json
from tests.core.io.read.reader import read

TOKYO = [f"2024-03-05 {time}+09:00" for time in ("08:00", "08:30", "11:00", "12:00")]
BORN = ["14/03/52", "21/07/66", "30/01/75", "17/11/88"]


def table(name, texts):
    rows = (f"{text}|{y}\n" for text, y in zip(texts, "AABB", strict=False))
    return read(f"{name}|y\n" + "".join(rows), separator="|", header_line=1).frame


def trained(name, texts):
    frame = table(name, texts)
    return from_json(to_json(dt.CARTClassifier().fit(frame[[name]], frame["y"]).model_))


def answers(model, name, values):
    exec(dt.to_python(model), exported := {})
    said = model.predict(pd.DataFrame({name: values})).tolist()
    assert [exported["predict"]({name: value}) for value in values] == said
    return "".join(said)


@pytest.mark.parametrize(
    ("name", "texts", "new"),
    [
        ("born", BORN, ["15/01/50", "15/01/90"]),
        ("x", ["14/03/1952", "21/07/1966", "30/01/1975", "17/11/1988"], ["15/01/50", "15/01/90"]),
        ("at", TOKYO, ["2024-03-04 23:15Z", "2024-03-05 03:00 CET"]),
        ("at", TOKYO, ["2024-03-05 08:15", "2024-03-05 11:15"]),
        ("x", ["1", "2 e", "8 p", "9"], ["1.5 b", "8.5 e"]),
    ],
)
def test_new_rows_are_read_as_the_training_rows_were(name, texts, new):
    name = "geo\\TIME_PERIOD" if texts[0] == "1" else name
    model = trained(name, texts)
    assert answers(model, name, new) == "AB"
    file = read("\n".join([name, *new]), separator="|", header_line=1, like=model)
    assert model.predict(file.frame).tolist() == ["A", "B"]


def test_typed_times_in_another_zone_are_converted():
    model, new = trained("at", TOKYO), ["2024-03-04 23:15Z", "2024-03-05 02:00Z"]
    assert answers(model, "at", [pd.Timestamp(text) for text in new]) == "AB"
    mixed = [pd.Timestamp("2024-03-05 08:15"), pd.Timestamp("2024-03-04 21:00-05:00")]
    assert answers(model, "at", mixed) == "AB"
    assert model.predict(table("at", new)).tolist() == ["A", "B"]


def test_a_rule_gives_the_time_in_the_columns_own_zone():
    assert "up to 2024-03-05 09:00:00 UTC+09:00" in dt.to_rules(trained("at", TOKYO))


def test_a_cut_at_midnight_between_times_shows_its_time():
    times = ["2024-03-04 19:00", "2024-03-04 20:00", "2024-03-05 11:00", "2024-03-05 12:00"]
    assert "up to 2024-03-05 00:00:00" in dt.to_rules(trained("at", times))


def test_a_model_without_a_century_or_zone_reads_as_it_did():
    def as_version_2(model):
        saved = json.loads(to_json(model))
        for name in ("first_year", "utc_offset", "has_times"):
            saved["schema"]["columns"][0]["reading"].pop(name, None)
        return from_json(json.dumps(saved))

    assert answers(as_version_2(trained("born", BORN)), "born", ["15/01/50", "15/01/69"]) == "BA"
    # Its cut is at 09:00 in UTC.
    new = ["2024-03-05 17:00+09:00", "2024-03-05 19:00+09:00"]
    with pytest.warns(UserWarning, match="UTC"):
        assert answers(as_version_2(trained("at", TOKYO)), "at", new) == "AB"


def test_a_stored_level_with_an_exponent_takes_its_digits():
    frame = pd.DataFrame({"code": ["4.0012345678e+10", "7", "7"]})
    model = dt.CARTClassifier().fit(frame, [*"ABB"]).model_
    assert answers(model, "code", ["40012345678", "7"]) == "AB"


def test_times_with_a_zone_can_order_the_rows():
    frame = read("at,y\n" + "".join(f"2024-03-05 {23 - i}:00+09:00,A\n" for i in range(12))).frame
    assert time_ranks(frame["at"], None).argsort().tolist() == [*range(11, -1, -1)]
