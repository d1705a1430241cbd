"""Random tables, written in random dialects, read back as they were."""

import csv
import io
from datetime import date

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dtree_core.data.profile import profile
from dtree_core.data.target_guess import guess_target
from dtree_core.errors import DataError
from tests.core.io.read.reader import cells, read

LEVELS = ["Paris, 11e", "L'Haÿ", 'the "best"', "a;b", "x|y", "crème brûlée", "$5 to $9", "<18"]
VALUES = {
    "whole": st.integers(-(10**6), 10**6),
    "money": st.integers(-(10**8), 10**8).map(lambda cents: cents / 100),
    "date": st.dates(date(1950, 1, 1), date(2050, 1, 1)).map(pd.Timestamp),
    "level": st.sampled_from(LEVELS),
}


@st.composite
def tables(draw):
    n_rows = draw(st.integers(2, 12))
    table = {"numéro": list(range(n_rows))}
    for i, kind in enumerate(draw(st.lists(st.sampled_from(list(VALUES)), min_size=1, max_size=5))):
        values = st.none() | VALUES[kind]
        table[f"{kind} {i}"] = draw(st.lists(values, min_size=n_rows, max_size=n_rows))
    return table


@pytest.mark.slow
@settings(max_examples=200)
@given(
    table=tables(),
    separator=st.sampled_from(",;\t|"),
    marks=st.sampled_from([("", "."), (",", "."), ("", ","), (".", ","), ("\u00a0", ",")]),
    date_form=st.sampled_from(["%Y-%m-%d", "%d %b %Y", "%d.%m.%Y"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    blank=st.sampled_from(["", "N/A", "?"]),
    titles=st.sampled_from([[], [["Yearly report"], []]]),
)
def test_round_trip(table, separator, marks, date_form, encoding, ending, quoting, blank, titles):
    def text(value):
        if isinstance(value, float):
            return f"{value:,.2f}".translate({ord(","): marks[0], ord("."): marks[1]})
        if isinstance(value, pd.Timestamp):
            return value.strftime(date_form)
        return blank if value is None else str(value)

    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, lineterminator=ending, quoting=quoting)
    rows = zip(*(map(text, values) for values in table.values()), strict=True)
    writer.writerows([*titles, list(table), *rows])
    assert cells(read(file.getvalue().encode(encoding))) == table


PIECES = [
    *",,,;\t| \"\n\n\n\r#-.\\'",
    "a",
    "é",
    "1",
    "23",
    "1,5",
    "NA",
    "01/02/2024",
    "Total",
    "1e999",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.sampled_from([None, 0, 2]))
def test_any_text_gives_a_table_or_a_cause(text, header_line):
    try:
        frame = read(text, header_line=header_line).frame
    except DataError:
        return
    assert frame.size
    assert len(profile(frame)) == len(set(frame.columns))
    assert guess_target(frame).name in frame
