"""Ask for a table of costs."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from dtree_ui.widgets.inputs import edit_table


def edit_costs(
    name: str, costs: Any, class_names: list[str], on_change: Callable[[list[list[float]]], None]
) -> None:
    """Show an editor of `costs[predicted][actual]`, with a row for each actual class."""
    table = pd.DataFrame(np.transpose(costs), columns=[f"k{k}" for k in range(len(class_names))])
    table.insert(0, "actual", class_names)
    columns = {
        f"k{k}": st.column_config.NumberColumn(f"Predicted {label}", min_value=0, required=True)
        for k, label in enumerate(class_names)
    }
    edit_table(
        name,
        table,
        lambda edited: on_change(edited.iloc[:, 1:].fillna(0).to_numpy(float).T.tolist()),
        disabled=["actual"],
        column_config={"actual": "Cost when the class is", **columns},
        width="content",
    )
