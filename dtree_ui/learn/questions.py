"""Write the question that ends each lesson, with its answer worked out from the table."""

from dataclasses import dataclass

import numpy as np

from dtree_core.algorithms.optimal import grow_optimal
from dtree_core.inspection.split_gains import Candidates, candidates_of
from dtree_core.models.conditions import edge_condition
from dtree_core.models.impurity import entropy
from dtree_core.models.membership import rows_at
from dtree_core.models.tree import Tree
from dtree_core.models.wording import answer_text, condition_text, size_text, split_text
from dtree_core.text.phrases import counted, joined
from dtree_ui.learn.tables import LessonTable, cell_text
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


def path_length(tree: Tree, table: LessonTable) -> Question:
    schema, data = table.data.schema, table.data
    row = data.columns[:, data.n_rows // 2] if table.is_own else np.array(NEW_APPLICANT, float)
    path = tree.path(tree.arrivals(row[:, None]).leaves[0])
    facts = [
        f"{column.name} = {cell_text(row[feature], column)}"
        for feature, column in enumerate(schema.features)
        if feature in tree.routes.feature
    ]
    steps = [
        f"{n}. {condition_text(edge_condition(tree, node), schema)}"
        for n, node in enumerate(path[1:], 1)
    ]
    answer = answer_text(tree.node_answers[path[-1]], schema)
    return Question(
        f"One {table.noun} has {joined(facts, 'and')}. How many questions does the tree ask?",
        len(steps),
        [*steps, f"That ends at a leaf. {schema.target}: {answer}."],
        places=0,
    )


def gini_index(tree: Tree, table: LessonTable) -> Question:
    return _about_a_cut(table, "gini")


def information_gain(tree: Tree, table: LessonTable) -> Question:
    return _about_a_cut(table, "entropy")


def _unworked_cut(table: LessonTable, criterion: str) -> tuple[Candidates, int]:
    """Return a cut that is not its column's best, and so is not in the lesson, if there is one."""
    data = table.data
    if not table.is_own:
        return candidates_of(data, data.schema.names.index("Experience")), 1
    columns = [cuts for f in range(data.n_features) if len(cuts := candidates_of(data, f))]
    for cuts in columns:
        gains = cuts.scores[criterion].gains
        if len(lesser := np.flatnonzero((gains > 0) & ~np.isclose(gains, gains.max()))):
            return cuts, int(lesser[len(lesser) // 2])
    weakest = min(columns, key=lambda cuts: cuts.scores[criterion].gains.max())
    return weakest, weakest.scores[criterion].best


def _about_a_cut(table: LessonTable, criterion: str) -> Question:
    data, (cuts, cut) = table.data, _unworked_cut(table, criterion)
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


def closing_alpha(tree: Tree, table: LessonTable) -> Question:
    small = tree.collapse(tree.node_depth >= min(1, tree.depth - 1))
    before, after = (
        np.average(each.figures.impurity[each.is_leaf], weights=each.figures.weight[each.is_leaf])
        for each in (small, tree)
    )
    added = tree.n_leaves - small.n_leaves
    alpha = max(float(before - after), 0) / added
    before, after = round(before, 4), round(after, 4)
    gain = round(before - after, 4)
    splits = "Splitting below the root" if tree.depth > 1 else "Splitting the root"
    return Question(
        f"{splits} takes the tree from {size_text(small)} to {tree.n_leaves}, and its Gini index "
        f"from {before:g} to {after:g}. Above which alpha is that not worth its price?",
        alpha,
        [
            f"It gains {before:g} − {after:g} = {gain:g}.",
            f"It costs {tree.n_leaves} − {small.n_leaves} = {counted(added, 'leaf', 'leaves')}, "
            "at alpha each.",
            f"The two are equal at alpha = {gain:g} / {added} = {gain / added:.4g}.",
        ],
        places=3 if alpha >= 0.01 else 4,
    )


def gain_ratio(tree: Tree, table: LessonTable) -> Question:
    data = table.data
    sides = np.array([rows_at(tree, child, data).class_weights() for child in tree.children(0)])
    sizes = sides.sum(axis=1)
    gain = max(float(entropy(data.class_weights()) - np.average(entropy(sides), weights=sizes)), 0)
    divisor = float(entropy(sizes))
    terms = " − ".join(f"{n:g}/{data.n_rows} log₂({n:g}/{data.n_rows})" for n in sizes)
    shown_gain, shown_divisor = (float(f"{each:.4g}") for each in (round(gain, 9), divisor))
    return Question(
        f"The cut {split_text(tree.split(0), data.schema)} has an information gain of "
        f"{shown_gain:g}, and sends {counted(sizes[0], table.noun)} left and {sizes[1]:g} right. "
        "What is its gain ratio?",
        gain / divisor,
        [
            f"Entropy of the branches' sizes: −{terms} = {shown_divisor:g}",
            f"Gain ratio: {shown_gain:g} / {shown_divisor:g} = {shown_gain / shown_divisor:.4g}",
        ],
    )


def balancing_weight(tree: Tree, table: LessonTable) -> Question:
    counts = sorted(zip(table.data.class_weights(), table.data.schema.class_names, strict=True))
    (few, rare), (many, common) = counts[0], counts[-1]
    facts = f"The table has {counts_text(table.data)}."
    if few == many:
        many += 3
        facts += f" Suppose that it gains 3 more of “{common}”."
    return Question(
        f"{facts} If each “{common}” weighs 1, what must each “{rare}” weigh to balance the two?",
        many / few,
        [
            f"The “{common}” rows weigh {many:g} × 1 = {many:g} in all.",
            f"“{rare}” has {counted(few, 'row')}, and weighs as much if each is {many:g} / "
            f"{few:g} = {many / few:g}.",
        ],
        places=2,
    )


def stump_errors(tree: Tree, table: LessonTable) -> Question:
    data = table.data
    best, greedy = grow_optimal(data, 1, 1, None), tree.collapse(tree.node_depth >= 1)
    best = best if best.n_nodes > 1 else greedy  # No question lowers the errors, so all tie.
    sides = [rows_at(best, child, data) for child in best.children(0)]
    errors = [int(rows.n_rows - rows.class_weights().max()) for rows in sides]
    return Question(
        f"With one question only, an optimal tree asks {split_text(best.split(0), data.schema)}. "
        f"It has {counts_text(sides[0])} on its left, and {counts_text(sides[1])} on its right. "
        f"How many {table.noun}s does it get wrong?",
        sum(errors),
        [
            "Each leaf answers with its commonest class, and gets its other rows wrong: "
            f"{errors[0]} on the left + {errors[1]} on the right = {sum(errors)}.",
            f"The greedy tree's one question, {split_text(greedy.split(0), data.schema)}, gets "
            f"{np.sum(greedy.answers(data.columns) != data.y)} wrong.",
        ],
        places=0,
    )
