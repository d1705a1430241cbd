import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st

from dtree_core.data.ordering import sort_columns

NEIGHBOURS = st.integers(-40, 40).map(lambda steps: 1 + steps * 2.0**-52)


@given(
    st.lists(st.floats(allow_infinity=False) | NEIGHBOURS | st.just(-0.0), min_size=1, max_size=80)
)
@example([1 + steps * 2.0**-52 for steps in range(60, 0, -1)] + [np.nan] * 2)
def test_columns_sort_as_numpy_sorts_them_and_mark_each_new_value(values):
    (entries,), expected = sort_columns(np.array([values])), np.sort(values)
    assert sorted(entries >> 1) == list(range(len(values)))
    np.testing.assert_array_equal(np.take(values, entries >> 1), expected)
    changes = (expected[1:] != expected[:-1]) & ~np.isnan(expected[:-1])
    assert (entries & 1).tolist() == [1, *changes]


def test_long_columns_sort_as_a_stable_sort_does():
    rng, n = np.random.default_rng(0), 5000
    columns = np.array(
        [
            rng.normal(size=n),
            rng.normal(size=n).round(1),
            rng.integers(-3, 4, n) * -1.0,
            rng.integers(0, 3000, n),
            1.7e15 + rng.integers(0, 10**9, n),
            rng.choice([-1, 1], n) * 10 ** rng.uniform(-300, 300, n),
            np.full(n, 2.5),
        ]
    )
    columns = np.concatenate([columns, np.where(rng.random(columns.shape) < 0.1, np.nan, columns)])
    for values, entries in zip(columns, sort_columns(columns), strict=True):
        rows = np.argsort(values, kind="stable")
        np.testing.assert_array_equal(entries >> 1, rows)
        changes = (values[rows[1:]] != values[rows[:-1]]) & ~np.isnan(values[rows[:-1]])
        assert (entries & 1).tolist() == [1, *changes]
