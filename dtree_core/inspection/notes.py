"""Why a node did not take the split with the largest gain."""

from dtree_core.text.notes import Severity, note
from dtree_core.text.numbers import number_text


@note(Severity.INFO)
def gain_is_partly_chance(
    *, column: str, n_levels: int, has_blanks: bool, gain: float, used: str, used_gain: float
) -> str:
    levels = f"{n_levels:,} categories and its blanks" if has_blanks else f"{n_levels:,} categories"
    return (
        f"{column} has a larger gain than {used}, but some grouping of its {levels} would gain "
        f"by chance alone: adjusted for that, it gains {number_text(gain, 4)}, against "
        f"{number_text(used_gain, 4)} for {used}."
    )


@note(Severity.INFO)
def small_levels_stay_together(*, column: str) -> str:
    return (
        f"The tree's split on {column} gains less than the best grouping, because it keeps the "
        "categories with few rows together: sorting them would mostly fit chance."
    )
