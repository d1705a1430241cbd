"""One raw table, as a data scientist would have it."""

import numpy as np
import pandas as pd

_random, N_ROWS = np.random.default_rng(0), 150

X = pd.DataFrame(
    {
        "pay": np.where(_random.random(N_ROWS) < 0.1, np.nan, _random.normal(size=N_ROWS)),
        "town": _random.choice(["Lyon", "Oslo", "Pune", None], N_ROWS),
        "joined": pd.Series(pd.date_range("2020", periods=N_ROWS)).mask(
            np.arange(N_ROWS) % 17 == 0
        ),
        "member": _random.random(N_ROWS) < 0.5,
    }
)
AMOUNT = (
    X["pay"].fillna(0)
    + 1.5 * (X["town"] == "Oslo")
    + 1.5 * (X["joined"] > "2020-03-15")
    + _random.normal(0, 0.5, N_ROWS)
).to_numpy()
Y = np.where(AMOUNT > 1, "yes", "no")
WEIGHTS = _random.integers(1, 5, N_ROWS).astype(float)
GROUPS = _random.integers(12, size=N_ROWS)
