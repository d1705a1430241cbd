"""Write the question that ends each lesson, with its answer worked out from the hiring table."""

from dataclasses import dataclass

import numpy as np

from dtree_core.algorithms.optimal import grow_optimal
from dtree_core.data.dataset import Dataset
from dtree_core.inspection.split_gains import candidates_of
from dtree_core.models.conditions import edge_condition
from dtree_core.models.impurity import entropy
from dtree_core.models.membership import rows_at
from dtree_core.models.tree import Tree
from dtree_core.models.wording import answer_text, condition_text, split_text
from dtree_core.text.phrases import joined
from dtree_ui.widgets.formulas import counts_text, node_lines, worked_lines

#: In the order of the table's columns. It is none of the 13.
NEW_APPLICANT = (3, 0, 1, 1, 0, 0)


@dataclass(frozen=True)
class Question:
    prompt: str
    answer: float
    working: list[str]
    #: The decimals that are asked for. With 0, the answer is a count.
    places: int = 3

    def accepts(self, value: float) -> bool:
        """Return whether the answer is right. Rounded steps may put its last decimal off by one."""
        units_off = abs(value - round(self.answer, self.places)) * 10**self.places
        return units_off <= (1 + 1e-9 if self.places else 0)


def path_length(tree: Tree, data: Dataset) -> Question:
    schema = data.schema
    path = tree.path(tree.arrivals(np.array(NEW_APPLICANT, dtype=float)[:, None]).leaves[0])
    facts = [f"{name} {value}" for name, value in zip(schema.names, NEW_APPLICANT, strict=True)]
    steps = [
        f"{n}. {condition_text(edge_condition(tree, node), schema)}"
        for n, node in enumerate(path[1:], 1)
    ]
    answer = answer_text(tree.node_answers[path[-1]], schema)
    return Question(
        f"An applicant has {joined(facts, 'and')}. How many questions does the tree ask them?",
        len(steps),
        [*steps, f"That ends at a leaf. Hired: {answer}."],
        places=0,
    )


def gini_index(tree: Tree, data: Dataset) -> Question:
    return _about_a_cut(data, "gini")


def information_gain(tree: Tree, data: Dataset) -> Question:
    return _about_a_cut(data, "entropy")


def _about_a_cut(data: Dataset, criterion: str) -> Question:
    """Return a question on a cut that is not its column's best, and so is not in the lesson."""
    cuts, cut = candidates_of(data, data.schema.names.index("Experience")), 1
    scores, (left, right) = cuts.scores[criterion], map(counts_text, cuts.sides(cut, criterion))
    measure, answers = (
        ("Gini index", scores.index) if criterion == "gini" else ("information gain", scores.gains)
    )
    return Question(
        f"At the root, the cut {split_text(cuts.split(cut, criterion), data.schema)} has {left} "
        f"on its left, and {right} on its right. What is its {measure}?",
        float(answers[cut]),
        [*node_lines(data, criterion), *worked_lines(cuts, cut, criterion)],
    )


def closing_alpha(tree: Tree, data: Dataset) -> Question:
    stump = tree.collapse(tree.node_depth >= 1)
    before, after = (
        np.average(each.figures.impurity[each.is_leaf], weights=each.figures.weight[each.is_leaf])
        for each in (stump, tree)
    )
    added = tree.n_leaves - stump.n_leaves
    alpha = float(before - after) / added
    return Question(
        f"The splits below the root take the tree from {stump.n_leaves} leaves to {tree.n_leaves}, "
        f"and its Gini index from {before:.4g} to {after:.4g}. Above which alpha are they not "
        "worth their price?",
        alpha,
        [
            f"They gain {before:.4g} − {after:.4g} = {before - after:.4g}.",
            f"They cost {tree.n_leaves} − {stump.n_leaves} = {added} leaves, at alpha each.",
            f"The two are equal at alpha = {before - after:.4g} / {added} = {alpha:.4g}.",
        ],
    )


def gain_ratio(tree: Tree, data: Dataset) -> Question:
    scores = candidates_of(data, int(tree.routes.feature[0])).scores["entropy"]
    gain, sizes = float(scores.gains[scores.best]), scores.weights[scores.best]
    divisor = float(entropy(sizes))
    terms = " − ".join(f"{n:g}/{data.n_rows} log₂({n:g}/{data.n_rows})" for n in sizes)
    return Question(
        f"{split_text(tree.split(0), data.schema)} has an information gain of {gain:.4g}, and "
        f"sends {sizes[0]:g} applicants left and {sizes[1]:g} right. What is its gain ratio?",
        gain / divisor,
        [
            f"Entropy of the branches' sizes: −{terms} = {divisor:.4g}",
            f"Gain ratio: {gain:.4g} / {divisor:.4g} = {gain / divisor:.4g}",
        ],
    )


def balancing_weight(tree: Tree, data: Dataset) -> Question:
    counts = zip(data.class_weights(), data.schema.class_names, strict=True)
    (few, rare), (many, common) = sorted(counts)
    return Question(
        f"The table has {counts_text(data)}, so a tree leans to “{common}”. If each “{common}” "
        f"weighs 1, what must each “{rare}” weigh to balance the classes?",
        many / few,
        [
            f"The “{common}” rows weigh {many:g} × 1 = {many:g} in all.",
            f"The {few:g} “{rare}” rows weigh as much if each is {many:g} / {few:g} = "
            f"{many / few:g}.",
        ],
        places=2,
    )


def stump_errors(tree: Tree, data: Dataset) -> Question:
    best, greedy = grow_optimal(data, 1, 1, None), tree.collapse(tree.node_depth >= 1)
    sides = [rows_at(best, child, data) for child in best.children(0)]
    errors = [int(rows.n_rows - rows.class_weights().max()) for rows in sides]
    return Question(
        f"With one question only, the optimal tree asks {split_text(best.split(0), data.schema)}. "
        f"It has {counts_text(sides[0])} on its left, and {counts_text(sides[1])} on its right. "
        "How many applicants does it get wrong?",
        sum(errors),
        [
            "Each leaf answers with its commonest class, and gets its other rows wrong: "
            f"{errors[0]} on the left + {errors[1]} on the right = {sum(errors)}.",
            f"The greedy tree's one question, {split_text(greedy.split(0), data.schema)}, gets "
            f"{np.sum(greedy.answers(data.columns) != data.y)} wrong.",
        ],
        places=0,
    )
