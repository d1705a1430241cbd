"""How much memory a call takes."""

import tracemalloc


def with_peak_bytes(function):
    """Its result, and the most that Python and NumPy held for it at any time."""
    tracemalloc.start()
    try:
        return function(), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
