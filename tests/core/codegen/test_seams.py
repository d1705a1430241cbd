"""From the bytes of a messy file to its download, its Python and its SQL."""

import csv
import io
import random
from datetime import date, timedelta

import numpy as np
import pytest
from sklearn.base import clone, is_regressor

import dtree_core as dt
from dtree_core import read_table
from dtree_core.io.write import with_columns
from dtree_core.scoring.batch import predict_batch
from tests.core.codegen.test_agreement import run_sql
from tests.strategies import CLASSIFIERS, REGRESSORS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
NAMES = ["Montant dû", "Début", "Code postal", "Signe", "Avis"]


def messy_file(seed):
    """The bytes, and their encoding. The target depends on each of the other columns."""
    rng = random.Random(seed)
    rows = [[rng.choice(["", " "]) + name + rng.choice(["", " ", "  "]) for name in NAMES]]
    for _ in range(80):
        if rng.random() < 0.1:
            rows.append(rng.choice([[], [""] * len(NAMES)]))
        amount, days = rng.randint(-300_000, 300_000) / 100, rng.randrange(700)
        code, sign = rng.choice(["01000", "02100", "00043", "75001"]), rng.choice("+-")
        written = f"{amount:{rng.choice(['', '+'])}{rng.choice(['', '_'])}.2f}"
        cells = [
            written.replace(".", ",").replace("_", rng.choice(" \u00a0")),
            f"{date(2023, 1, 1) + timedelta(days):%d/%m/%Y}",
            code,
            sign,
        ]
        points = (amount > 500) + (days > 300) + (code < "02") + (sign == "+")
        rows.append([*("" if rng.random() < 0.04 else c for c in cells), "+-"[points < 2]])
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    text, ending = io.StringIO(), rng.choice(["\n", "\r\n"])
    csv.writer(text, delimiter=";", lineterminator=ending, quoting=quoting).writerows(rows)
    encoding = rng.choice(["cp1252", "utf-8", "utf-8-sig"])
    return text.getvalue().encode(encoding), encoding


def parsed(raw, encoding, reader=csv.reader):
    return list(reader(io.StringIO(raw.decode(encoding), newline=""), delimiter=";"))


def scored(raw, estimator):
    frame = dt.read_table(io.BytesIO(raw)).frame
    y, weights = frame[NAMES[-1]], 1 + np.arange(len(frame)) % 3
    y = np.where(y == "+", 2.5, -1.25) if is_regressor(estimator) else y
    model = clone(estimator).fit(frame[NAMES[:-1]], y, sample_weight=weights).model_
    batch = predict_batch(model, read_table(io.BytesIO(raw), like=model))
    return model, model.predict(frame).tolist(), with_columns(raw, {}, batch.added).write()


#: SQLite for every model, and the other two in turn. Each case has a file of its own.
CASES = [
    (dialect, estimator, 2 * place + turn)
    for place, estimator in enumerate([*CLASSIFIERS, *REGRESSORS])
    for turn, dialect in enumerate(["sqlite", ("duckdb", "postgresql")[place % 2]])
]


@pytest.mark.parametrize(("database", "estimator", "seed"), CASES, indirect=["database"], ids=repr)
def test_the_download_the_python_and_the_sql_agree_on_a_raw_file(database, estimator, seed):
    raw, encoding = messy_file(seed)
    model, answers, download = scored(raw, estimator)
    assert len(set(answers)) > 1
    answers = pytest.approx(answers) if is_regressor(estimator) else answers

    (header, *rows), (new_header, *new_rows) = parsed(raw, encoding), parsed(download, encoding)
    width = len(header)
    assert new_header[: width + 1] == [*header, "prediction"]
    assert [row[:width] for row in new_rows] == rows
    written = [row[width] for row in new_rows if any(row[:width])]
    if is_regressor(estimator):
        assert not any("." in cell for cell in written)
        written = [float(cell.replace(",", ".")) for cell in written]
    assert written == answers
    assert not any(cell for row in new_rows if not any(row[:width]) for cell in row)
    assert download.count(b"\r\n") == raw.count(b"\r\n")

    exec(dt.to_python(model), namespace := {})
    records = [row for row in parsed(raw, encoding, csv.DictReader) if any(row.values())]
    assert list(map(namespace["predict"], records)) == answers

    typed = dt.read_table(io.BytesIO(raw)).frame
    typed = typed.assign(**{NAMES[1]: typed[NAMES[1]].dt.strftime("%Y-%m-%d")})
    types = {NAMES[0]: "DOUBLE PRECISION", NAMES[1]: "DATE"}
    assert run_sql(database, model, typed, types) == answers
