"""Hold what the user wants of a model: a budget, costs, or a sensitivity or precision."""

import dataclasses
from typing import Any, Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import asdict, replace

from dtree_core.models.decision import LARGEST_COST, cost_matrix
from dtree_core.recipes.settings import Number

#: By the name of each one's field in a `Goal`.
AMOUNTS = {
    "percent": Number(label="Share to act on (%)", least=0, most=100, unit="%"),
    "rows": Number(label="Or a number of rows", least=0, whole=True, blank="None"),
    "action_cost": Number(
        label="An action costs", least=0, most=LARGEST_COST, help="For each row that is acted on."
    ),
    "success_gain": Number(
        label="A success earns",
        least=0,
        most=LARGEST_COST,
        help="For each row that is acted on and has the class of interest. If the action works "
        "only some of the time, give the average.",
    ),
    "sensitivity": Number(
        label="Catch at least (%)",
        least=1,
        most=100,
        unit="%",
        help="The sensitivity, or recall: of the rows that have the class of interest, the share "
        "to act on.",
    ),
    "precision": Number(
        label="Be right at least (%)",
        least=1,
        most=100,
        unit="%",
        help="The precision: of the rows acted on, the share that has the class of interest.",
    ),
    "cutoff": Number(
        label="Cut-off (%)",
        least=0,
        most=100,
        blank="The best",
        unit="%",
        help="Rows with at least this probability are acted on. Left blank, it is the cheapest "
        "in cross-validation.",
    ),
}
#: The bases that ask for a rate. Each has a field of its own name.
RATES = ("sensitivity", "precision")
TOTAL_WEIGHT = dataclasses.replace(
    AMOUNTS["rows"],
    label="Or a total weight",
    help="The weights count identical rows. Those of the rows acted on add up to this.",
)
MISS = Number(
    label="A miss costs",
    least=0,
    most=LARGEST_COST,
    help="A row has the class of interest, and is treated as if it had not.",
)
FALSE_ALARM = Number(
    label="A false alarm costs",
    least=0,
    most=LARGEST_COST,
    help="A row is treated as having the class of interest, and has not.",
)


class Goal(Struct, frozen=True, forbid_unknown_fields=True):
    """A budget, a set of costs, or a wanted sensitivity or precision.

    It keeps what was typed for every basis, so that trying another loses nothing.
    """

    basis: Literal["budget", "mistakes", "action", "sensitivity", "precision"] = "budget"
    #: The budget: a number of rows (or a total of counts) if there is one, or else a share.
    percent: float = 15.0
    rows: int | None = None
    #: For a numeric target.
    lowest_first: bool = False
    #: `mistakes[predicted][actual]`, or None where each costs 1.
    mistakes: tuple[tuple[float, ...], ...] | None = None
    action_cost: float = 1.0
    success_gain: float = 5.0
    #: A percentage, or None for the best.
    cutoff: float | None = None
    #: The least that is wanted, as percentages.
    sensitivity: float = 95.0
    precision: float = 50.0

    def checked(self) -> "Goal":
        """Return the goal with each amount in its standard form, or raise `DataError`."""
        if self.mistakes is not None:
            cost_matrix(self.mistakes, len(self.mistakes))
        return replace(
            self, **{k: amount.checked(getattr(self, k)) for k, amount in AMOUNTS.items()}
        )

    @property
    def changes(self) -> dict[str, Any]:
        """Return the fields that differ from those of a new goal."""
        usual = asdict(Goal())
        return {name: value for name, value in asdict(self).items() if value != usual[name]}

    def share_of(self, population: float) -> float:
        """Return the budget as a share of so many rows."""
        return min(self.percent / 100 if self.rows is None else self.rows / population, 1.0)

    def mistake_costs(self, n_classes: int) -> np.ndarray:
        fits = self.mistakes is not None and len(self.mistakes) == n_classes
        return np.array(self.mistakes, dtype=np.float64) if fits else 1 - np.eye(n_classes)

    def costs(self, n_classes: int, positive: int) -> np.ndarray:
        """Return `costs[predicted][actual]`, where to act on a row is to answer `positive`."""
        if self.basis != "action":
            return self.mistake_costs(n_classes)
        costs = np.zeros((n_classes, n_classes))
        costs[positive] = self.action_cost
        costs[positive, positive] -= self.success_gain
        return costs
