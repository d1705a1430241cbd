"""A node's test, for any number of branches."""

from dataclasses import dataclass

import numpy as np

#: In place of a branch: the value is blank, or a level that the split does not list.
BLANK = -1


@dataclass(frozen=True, kw_only=True)
class Split:
    """A node's test: a value maps to an interval or a level, and that maps to a branch.

    - A threshold: `cuts=(30.0,), branch_of=(0, 1)`. A value on a cut belongs to the interval below.
    - A subset: `levels=(0, 2, 3), branch_of=(0, 1, 0)`. A level not listed counts as blank.
    - Known against blank: `branch_of=(0,), blank_shares=(0.0, 1.0)`.
    """

    feature: int
    #: Ascending; one fewer than `branch_of`. Ordinal columns may be cut between their codes.
    cuts: tuple[float, ...] = ()
    #: Ascending codes, as many as `branch_of`, or None for a split by intervals.
    levels: tuple[int, ...] | None = None
    branch_of: tuple[int, ...]
    #: Each branch's share of a blank row: all to one branch, or fractions that sum to 1.
    blank_shares: tuple[float, ...]

    @property
    def n_branches(self) -> int:
        return len(self.blank_shares)

    @property
    def keys(self) -> tuple[float, ...]:
        """Return the levels, or each interval's upper end."""
        return (*self.cuts, np.inf) if self.levels is None else self.levels
