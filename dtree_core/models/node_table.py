"""A tree's nodes as a table, by their numbers on screen."""

import numpy as np
import pandas as pd

from dtree_core.models.conditions import edge_condition
from dtree_core.models.impurity import shown_impurity
from dtree_core.models.model import class_array
from dtree_core.models.tree import Tree
from dtree_core.models.wording import condition_text


def node_table(tree: Tree) -> pd.DataFrame:
    schema, nodes = tree.schema, tree.figures
    conditions = (
        condition_text(edge_condition(tree, node), schema, always_blanks=True)
        for node in range(1, tree.n_nodes)
    )
    answers = class_array(schema)[tree.node_answers] if schema.classes else tree.node_answers
    table = {
        "node": nodes.id,
        "parent": pd.array([None, *nodes.id[tree.parent[1:]].tolist()], dtype="Int64"),
        "depth": tree.node_depth,
        "is_leaf": tree.is_leaf,
        "condition": [None, *conditions],
        "column": np.array([*schema.names, None], dtype=object)[tree.routes.feature],
        "rows": nodes.n_rows,
        "weight": nodes.weight,
        "impurity": shown_impurity(tree.criterion, nodes.impurity),
        "prediction": answers,
    }
    table |= {f"probability_{name}": nodes.value[:, k] for k, name in enumerate(schema.class_names)}
    return pd.DataFrame(table).sort_values("node", ignore_index=True)
