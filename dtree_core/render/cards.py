"""What a picture of a tree says about each node and edge, on screen and in files alike."""

from dataclasses import dataclass, replace

import numpy as np

from dtree_core.lazy import cached_property
from dtree_core.models import wording
from dtree_core.models.conditions import Condition, edge_condition
from dtree_core.models.decision import decision_text, positive_code
from dtree_core.models.impurity import CRITERION_NAMES, class_shares, shown_impurity
from dtree_core.models.monotone import constraint_notes, held_text, is_held
from dtree_core.models.node_statistics import (
    class_factors,
    disagreements,
    has_weighted_probabilities,
)
from dtree_core.models.tree import Nodes, Tree
from dtree_core.render.palette import class_colours, value_colour
from dtree_core.schema import Kind
from dtree_core.text.numbers import number_text
from dtree_core.text.phrases import count_text, counted, share_text

#: With more classes, a card counts those at its node and leaves the list to `details`.
LISTED_CLASSES = 4
#: Under this share of the rows, a class is too thin in a node's bar to tell leaves apart.
RARE_SHARE = 0.2
_SHORT_NAMES = {"misclassification": "Error", "absolute_error": "MAE", "poisson": "Half deviance"}


@dataclass(frozen=True)
class Edge:
    #: A comparison, or the levels that the split's rows sent this way. It can be empty.
    parts: list[str]
    #: What else comes this way: blanks, where the column has any, and levels unseen at the split.
    others: list[str]
    #: The whole condition, with its blanks and unseen levels.
    text: str


@dataclass(frozen=True)
class HeldOutFigures:
    """What the test rows say at a node."""

    text: str
    bar: list[tuple[float, float, str]]
    disagrees: bool


@dataclass(frozen=True)
class Rate:
    """The real rate of the class of interest at a node."""

    name: str
    share: str
    lift: str
    colour: str

    @property
    def text(self) -> str:
        return f"{self.name}: {self.share}, {self.lift}"


@dataclass(frozen=True)
class Card:
    #: The node's number as a footnote's mark, and in words, such as `Leaf 12`.
    name: str
    number: str
    #: What the user calls the leaf, if anything.
    segment: str
    #: The column tested, and for a single threshold its comparison. Both are empty on a leaf.
    column: str
    comparison: str
    answer: str
    #: The answer's real rate at the node, or "mean" or "median".
    qualifier: str
    #: The figures that depend on weights other than a weight column's. `impurity` is then empty.
    by_weight: str
    #: The total of the weight column, if there is one.
    weight: str
    rate: Rate | None
    colour: str
    rows: str
    counts: str
    impurity: str
    #: The significance test that chose the split, if one did.
    statistic: str
    p_value: str
    tested: HeldOutFigures | None
    #: Coloured stretches of a bar from 0 to 1: the class mix, or the spread of the target.
    bar: list[tuple[float, float, str]]
    #: Everything in full, a line each.
    details: list[str]
    edge: Edge | None
    #: Whether a monotone column holds its estimate to a bound.
    is_held: bool = False

    @property
    def short_title(self) -> str:
        """Return the column tested or, on a leaf, the answer."""
        return self.column or self.answer + " (held)" * self.is_held


class Cards:
    """The cards of one tree, made on demand.

    `tested` holds the test rows' figures. An edge's text lists `most_levels`, or with None, all.
    """

    def __init__(
        self, tree: Tree, tested: Nodes | None = None, most_levels: int | None = 50
    ) -> None:
        self.tested, self.most_levels = tested, most_levels
        self.disagrees = disagreements(tree, tested) if tested else None
        self.tree, self.schema, self.figures = tree, tree.schema, tree.figures
        self.colours = class_colours(tree.schema)
        self.class_names = tree.schema.class_names
        # Counts that were divided leave every row a weight of 1, and nothing to say of weights.
        has_weights = tree.is_weighted or bool(tree.schema.exposure)
        self.is_sampled = tree.figures.sampled is not None and has_weights
        self._rules: dict[int, dict[int, Condition]] = {0: {}}
        self._latest: dict[tuple[int, bool], Card] = {}

    @cached_property
    def value_range(self) -> tuple[float, float]:
        """Return the lowest and the highest answer of a regression tree."""
        return float(self.tree.node_answers.min()), float(self.tree.node_answers.max())

    @cached_property
    def rare_class(self) -> int | None:
        """Return the class of interest, where its rate says more of a leaf than the answer does."""
        tree, positive = self.tree, self.schema.positive
        if len(self.schema.classes) < 2:
            return None
        if tree.n_leaves > 1 and not np.ptp(tree.node_answers[tree.is_leaf]):
            return positive_code(tree) if positive is None else positive
        totals = self.figures.real_totals[0]
        is_rare = positive is not None and totals[positive] < RARE_SHARE * totals.sum()
        return positive if is_rare else None

    def legend(self) -> list[tuple[str, str]]:
        if self.schema.classes:
            return list(zip(self.class_names, self.colours, strict=True))
        low, high = (number_text(end, 4) for end in self.value_range)
        return [(f"low ({low})", value_colour(0)), (f"high ({high})", value_colour(1))]

    @cached_property
    def weights_note(self) -> str:
        """Return a sentence on why a weighted tree's answers can go against its counts."""
        if not has_weighted_probabilities(self.tree):
            return ""
        factors, nodes = class_factors(self.tree), self.figures
        heavy, light = factors.argmax(), np.where(factors > 0, factors, np.inf).argmin()
        if heavy == light or not np.allclose(nodes.real_totals * factors, nodes.class_weights):
            if self.is_sampled:
                return "Rows were reweighted, so a leaf's answer need not be its heaviest class."
            return "Rows are weighted, so a leaf's answer need not be its commonest class."
        rare, common = (f"“{self.class_names[k]}”" for k in (heavy, light))
        times = number_text(factors[heavy] / factors[light])
        if self.is_sampled:
            return (
                f"On top of the sampling weights, class {rare} counts {times} times as much as "
                f"{common}, so a leaf can answer {rare} even when most of its weight is {common}."
            )
        return (
            f"A row of class {rare} weighs {times} times as much as one of class {common}, "
            f"so a leaf can answer {rare} even when most of its rows are {common}."
        )

    def notes(self, *, bars: bool, figures: bool = True) -> list[str]:
        """Return the sentences that explain the cards, with or without bars and figures."""
        tree, notes = self.tree, []
        if self.is_sampled and not self.schema.exposure:
            notes.append(
                f"Figures are weighted by {self.schema.weight or 'the sampling weights'}, and "
                "counts are of rows."
            )
        if self.weights_note:
            notes.append(self.weights_note)
            if bars and self.is_sampled:
                notes.append("Bars of training rows are reweighted too.")
            elif bars:
                notes.append(
                    "Bars of training rows are by weight." if self.tested else "Bars are by weight."
                )
        if rule := decision_text(tree):
            notes.append(rule)
        notes += map(str, constraint_notes(tree))
        if tree.figures.unbounded is not None and not np.isnan(tree.figures.unbounded).all():
            notes.append("“Held” marks an estimate that is kept to a bound for that reason.")
        test = tree.figures.test
        if figures and test is not None and not np.isnan(test[~tree.is_leaf, 0]).all():
            symbol = "F" if (test[:, 2] > 0).any() else "χ²"
            meaning = (
                "χ² measures how closely a node's column is related to the target, and a small p "
                "means that chance alone would rarely do that."
                if tree.tests_columns
                else f"{symbol} measures how much a node's branches differ, and a small p means "
                "that chance alone would rarely do that."
            )
            notes.append(f"{meaning} Each {wording.adjustment_text(tree)}.")
        return notes

    def cut_note(self, depth: int) -> str:
        """Return a sentence for a picture cut at this depth, or nothing if the tree ends there."""
        tree = self.tree
        if depth >= tree.depth:
            return ""
        return (
            f"This picture is cut at depth {depth}, and shows {tree.layers[depth].stop:,} of the "
            f"tree's {tree.n_nodes:,} nodes. A dashed box counts the leaves of each cut branch."
        )

    def cut_label(self, node: int) -> str:
        return f"{self.tree.leaves_below[node]:,} leaves not shown"

    def colour_of(self, answer: float) -> str:
        if self.schema.classes:
            return self.colours[int(answer)]
        low, high = self.value_range
        return value_colour((answer - low) / (high - low) if high > low else 0.5)

    def card(self, node: int, *, as_leaf: bool = False) -> Card:
        """Return a node's card or, with `as_leaf`, the one that it had before it was split."""
        if not (card := self._latest.get((node, as_leaf))):  # A view draws it in each detail.
            card = self._card(node, as_leaf)
            self._latest = {(node, as_leaf): card}
        return card

    def _card(self, node: int, as_leaf: bool) -> Card:
        tree, nodes = self.tree, self.figures
        answer = tree.node_answers[node]
        spread = float(shown_impurity(tree.criterion, nodes.impurity[node]))
        amount = f"{spread:.3f}" if self.schema.classes else number_text(spread)
        name = CRITERION_NAMES[tree.criterion]
        rows = counted(nodes.n_rows[node], "row")
        impurity = f"{_SHORT_NAMES.get(tree.criterion, name)} {amount}"
        has_other_weights = bool(self.weights_note) if self.is_sampled else tree.is_weighted
        label = "Reweighted" if self.is_sampled else "By weight"
        by_weight = f"{label}: {impurity}" if has_other_weights else ""
        total = "Exposure" if self.schema.exposure else "Weight"
        weight = f"{total} {number_text(nodes.real_size[node])}" if self.is_sampled else ""
        rate = self.rate(node)
        if self.schema.classes:
            if has_other_weights and nodes.weight[node]:
                by_weight = f"{label}: {self._share(nodes.class_weights, node)}, {impurity}"
            counts, bar, by_class = self._class_mix(node)
        else:
            counts, by_class = "", []
            bar = self._spread(answer, 0.0 if tree.criterion == "poisson" else spread)
        qualifier = self._qualifier(node)
        statistic, p_value = ("", "") if as_leaf else wording.significance_texts(tree, node)
        tested = self._tested(node)
        column, comparison = ("", "") if as_leaf else self._test(node)
        text = wording.answer_text(answer, self.schema)
        probability = self.weighted_probability(node)
        number = f"{'Leaf' if as_leaf or tree.is_leaf[node] else 'Node'} {nodes.id[node]}"
        segment = tree.name_of(node)
        return Card(
            name=f"#{nodes.id[node]}",
            number=number,
            segment=segment,
            column=column,
            comparison=comparison,
            answer=text,
            qualifier=qualifier,
            by_weight=by_weight,
            weight=weight,
            rate=rate,
            colour=self.colour_of(answer),
            rows=rows,
            counts=counts,
            impurity="" if by_weight else impurity,
            statistic=statistic,
            p_value=p_value,
            tested=tested,
            bar=bar,
            details=[
                *([segment] if segment else []),
                f"{number}: {rows}",
                *([weight] if weight else []),
                *([f"Tests {column} {comparison}".strip()] if column else []),
                f"Answers {text} ({qualifier})",
                *filter(None, [probability, held_text(tree, node)]),
                *([f"Rate of {rate.text}"] if rate else []),
                *by_class,
                by_weight or f"{name} {amount}",
                *([statistic, p_value] if statistic else []),
                *([tested.text] if tested else []),
            ],
            edge=self._edge(node) if node else None,
            is_held=is_held(tree, node),
        )

    def rate(self, node: int) -> Rate | None:
        return self._rate(node, self.schema.positive)

    def rare_rate(self, node: int) -> Rate | None:
        """Return a leaf's rate of the `rare_class`, or None if there is none to show."""
        return self._rate(node, self.rare_class) if self.tree.is_leaf[node] else None

    def _rate(self, node: int, positive: int | None) -> Rate | None:
        if positive is None or not self.figures.real_size[node]:
            return None
        overall, own = class_shares(self.figures.real_totals[[0, node]])[:, positive]
        if not overall:
            return None
        share = share_text(own, int(0 < own < 0.1))
        return Rate(
            self.class_names[positive], share, f"lift {own / overall:.2f}", self.colours[positive]
        )

    def weighted_probability(self, node: int) -> str:
        """Return the answer's probability beside its real rate, if weights set them apart."""
        if not self.weights_note or not self.figures.weight[node] or is_held(self.tree, node):
            return ""
        answer = self.tree.node_answers[node]
        if self.is_sampled:
            return (
                f"The reweighted probability of “{self.class_names[answer]}” is "
                f"{share_text(self.figures.value[node, answer])}, and its real rate here, by the "
                f"sampling weights alone, is {self._share(self.figures.real_totals, node)}."
            )
        return (
            f"The weighted probability of “{self.class_names[answer]}” is "
            f"{share_text(self.figures.value[node, answer])}, and its share of the training rows "
            f"here is {self._share(self.figures.class_rows, node)}."
        )

    def _qualifier(self, node: int) -> str:
        if not is_held(self.tree, node):
            return self._own_qualifier(node)
        if self.schema.classes:
            return f"held at {share_text(self.figures.value[node, self.tree.node_answers[node]])}"
        return "rate, held" if self.schema.exposure else "held"

    def _own_qualifier(self, node: int) -> str:
        weighted = self.tree.is_weighted
        if not self.figures.weight[node]:
            return "as its parent"
        if self.schema.classes:
            share = self._share(self.figures.real_totals, node)
            if self.is_sampled:
                return f"{share} by weight"
            return f"{share} of rows" if weighted else share
        if self.tree.criterion == "absolute_error":
            return "weighted median" if weighted else "median"
        if self.schema.exposure:
            return "rate per unit"
        return "weighted mean" if weighted else "mean"

    def _share(self, by_class: np.ndarray, node: int) -> str:
        return share_text(by_class[node, self.tree.node_answers[node]] / by_class[node].sum())

    def _class_mix(self, node: int) -> tuple[str, list[tuple[float, float, str]], list[str]]:
        rows, weights = self.figures.class_rows[node], self.figures.class_weights[node]
        present = np.flatnonzero(weights + rows)
        bar = self._class_bar(weights)
        weights = self.figures.real_totals[node] if self.is_sampled else weights
        if not self.tree.knows_class_rows:
            totals = (number_text(weights[k]) for k in present)
            pairs = zip(present, totals, strict=True)
            return "", bar, [f"{self.class_names[k]}: weight {total}" for k, total in pairs]
        lines = [
            f"{self.class_names[k]}: {counted(rows[k], 'row')}, weight {number_text(weights[k])}"
            if self.tree.is_weighted or self.is_sampled
            else f"{self.class_names[k]}: {counted(rows[k], 'row')}"
            for k in present
        ]
        if len(rows) > LISTED_CLASSES:
            return counted(len(present), "class", "classes"), bar, lines
        return " · ".join(map(count_text, rows)), bar, lines

    def _class_bar(self, weights: np.ndarray) -> list[tuple[float, float, str]]:
        ends = np.append(0.0, np.cumsum(weights) / (weights.sum() or 1)).tolist()
        return [(ends[k], ends[k + 1], self.colours[k]) for k in np.flatnonzero(weights)]

    def _tested(self, node: int) -> HeldOutFigures | None:
        if self.tested is None or self.disagrees is None:
            return None
        n_rows, disagrees = self.tested.n_rows[node], bool(self.disagrees[node])
        if not n_rows:
            return HeldOutFigures("No test row", [], False)
        rows = counted(n_rows, "row")
        if not self.schema.classes:
            centre = number_text(self.tested.value[node, 0], 4)
            return HeldOutFigures(f"Test: {rows}, {centre}", [], disagrees)
        by_class = self.tested.real_totals[node]
        right = self._share(self.tested.real_totals, node)
        return HeldOutFigures(f"Test: {rows}, {right} right", self._class_bar(by_class), disagrees)

    def _spread(self, answer: float, spread: float) -> list[tuple[float, float, str]]:
        low, high = self.value_range
        margin = float(shown_impurity(self.tree.criterion, self.figures.impurity[0])) / 2 or 1.0
        ends = (np.array([-spread, spread]) + answer - low + margin) / (high - low + 2 * margin)
        start, end = np.clip(ends + np.array([-0.01, 0.01]), 0, 1).tolist()
        return [(start, end, self.colour_of(answer))]

    def _test(self, node: int) -> tuple[str, str]:
        if self.tree.is_leaf[node]:
            return "", ""
        split = self.tree.split(node)
        column = self.schema.features[split.feature]
        if len(split.cuts) != 1 or column.is_categorical:
            return column.name, ""
        return column.name, f"≤ {wording.exact_text(split.cuts[0], column)}"

    def _edge(self, node: int) -> Edge:
        condition = self._reaching(node)
        column = self.schema.features[condition.feature]
        known = wording.known_phrase(condition, column)
        if condition.levels and not wording.passes_every_level(condition, column):
            parts = wording.level_names(codes := condition.seen_levels, column)
            if column.kind is Kind.ORDINAL and 2 < len(codes) == max(codes) - min(codes) + 1:
                parts = [f"{parts[0]} through {parts[-1]}"]
        else:
            parts = [known] if known else []
        blank = wording.blank_phrase(condition) if column.has_blanks or not parts else ""
        others = filter(None, (blank, "any other" if condition.unseen_levels else ""))
        text = wording.condition_text(
            condition, self.schema, always_blanks=True, most=self.most_levels
        )
        return Edge(parts, list(others), text)

    def _rule(self, node: int) -> dict[int, Condition]:
        """Return a node's conditions by column. Each is made once, from its parent's."""
        unknown = []
        while node not in self._rules:
            unknown.append(node)
            node = int(self.tree.parent[node])
        rule = self._rules[node]
        for step in reversed(unknown):
            own = edge_condition(self.tree, step)
            earlier = rule.get(own.feature)
            rule = self._rules[step] = rule | {own.feature: earlier & own if earlier else own}
        return rule

    def _reaching(self, node: int) -> Condition:
        """Return an edge's condition, less the levels and blanks that went elsewhere earlier."""
        tree, own = self.tree, edge_condition(self.tree, node)
        earlier = self._rule(int(tree.parent[node])).get(own.feature)
        merged = own & earlier if earlier else own
        if own.levels is not None and not merged.levels and not merged.blank_share:
            return own
        blank_share = own.blank_share if merged.blank_share else 0.0
        return replace(merged, low=own.low, high=own.high, blank_share=blank_share)
