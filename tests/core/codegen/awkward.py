"""Models of tables with every trap in them, and new rows that spring the traps."""

import io

import numpy as np
import pandas as pd
from sklearn.base import clone, is_regressor

from dtree_core import C50Classifier, read_table
from tests.strategies import CLASSIFIERS, REGRESSORS

ESTIMATORS = [
    *CLASSIFIERS,
    C50Classifier(min_cases=1, costs={"it's": {"no\\": 3}}),
    C50Classifier(min_cases=1, trials=4, costs={"it's": {"no\\": 3}}),
    *REGRESSORS,
]
NUMBER, LEVEL, DATE, CODE = 'net "pay"\\', "select", "day\nof 'birth'", "100% {x}"
LEVELS = ["O'Hara", 'a "b"', "back\\slash", "two\nlines", "Yes", "YES ", "--", "50%; DROP"]


def trained(estimator, seed):
    """A fitted model, and rows for it as a user would hold them."""
    rng = np.random.default_rng(seed)
    n = int(rng.integers(30, 90))
    days = pd.Timestamp("2024-02-27") + pd.to_timedelta(rng.integers(0, 12, n) * 12, "h")
    raw = pd.DataFrame(
        {
            "number": rng.integers(-8, 8, n) / rng.choice([10, 3, 7e9]),
            "level": rng.choice(LEVELS, n),
            "date": days.astype("str"),
            "code": rng.choice(["1", "2", "3"], n),
        }
    ).mask(rng.random((n, 4)) < rng.choice([0, 0.15]))
    raw = raw[raw.notna().any(axis=1)].reset_index(drop=True)
    text = io.BytesIO(raw.to_csv(index=False).encode())
    X = read_table(text, orders={"code": ["1", "2", "3"]}).frame
    names = dict(zip(raw, (NUMBER, LEVEL, DATE, CODE), strict=True))
    readings = {names[name]: how for name, how in X.attrs["dtree_readings"].items()}
    X, raw = X.rename(columns=names), raw.rename(columns=names)
    X.attrs["dtree_readings"] = readings
    signal = X.apply(lambda c: pd.factorize(c, sort=True)[0] % 4).sum(axis=1) + rng.integers(
        0, 3, len(X)
    )
    labels = np.array(["it's", "no\\", '"3"'][: rng.integers(2, 4)])
    y = signal / 3 if is_regressor(estimator) else labels[signal // 2 % len(labels)]
    model = clone(estimator).fit(X, y).model_

    new = raw.apply(lambda column: rng.permutation(column.to_numpy())).mask(
        rng.random(raw.shape) < 0.2
    )
    new.loc[::7, LEVEL] = "never seen"
    rows = pd.concat([raw, new], ignore_index=True).astype({NUMBER: float})
    for tree in getattr(model, "members", [model]):
        for node in np.flatnonzero(tree.routes.feature == 0) if hasattr(tree, "routes") else []:
            for cut in tree.split(node).cuts:
                on_it = raw.sample(3, random_state=node).assign(
                    **{NUMBER: cut + np.spacing(cut) * np.arange(-1, 2)}
                )
                rows = pd.concat([rows, on_it], ignore_index=True)
    return model, rows


def records(rows):
    return rows.astype(object).where(rows.notna(), None).to_dict("records")
