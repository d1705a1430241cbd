"""Numbers as text, rounded for reading."""

import math


def number_text(value: float, digits: int = 3) -> str:
    """Return a measurement as text, rounded for reading."""
    if 10 ** (digits - 1) <= abs(value) < 1e12:
        return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.0f}"  # Years take no comma.
    return f"{value + 0.0:.{digits}g}"


def probability_text(probability: float) -> str:
    """Return a probability to four significant digits, or to as many as tell it from 1."""
    texts = (f"{probability:.{digits}g}" for digits in range(4, 13))
    return next((text for text in texts if text != "1"), "1")


def p_text(log_p: float, equals: str = "=") -> str:
    """Return a p-value as text.

    It takes the logarithm, since a large table's p is below the smallest float.
    """
    if log_p >= math.log(0.0001):
        return f"p {equals} {math.exp(min(log_p, 0)):.3g}"
    exponent, rest = divmod(log_p / math.log(10), 1)
    digits, carried = f"{10**rest:.1e}".split("e")
    return f"p {equals} {digits}e{exponent + int(carried):.15g}"
