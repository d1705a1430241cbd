"""BLAS keeps to one thread while any fit runs, and gets its threads back afterwards."""

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from dtree_core.blas import one_blas_thread


def blas_threads():
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_the_limit_lasts_until_the_last_of_two_overlapping_fits_ends():
    first, second = one_blas_thread(), one_blas_thread()
    with one_blas_thread():  # Loads every BLAS.
        if not blas_threads():
            pytest.skip("This BLAS has no threads to set.")
    with threadpool_limits(2, "blas"):
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert blas_threads() == {1}
        assert blas_threads() == {2}
