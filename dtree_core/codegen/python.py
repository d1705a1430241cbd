"""Write a model as a Python function that needs only the standard library."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from dtree_core.codegen.comments import comments
from dtree_core.codegen.python_inputs import InputWriter
from dtree_core.codegen.python_library import library_for
from dtree_core.models.conditions import Condition, edge_condition
from dtree_core.models.decision import decision_text
from dtree_core.models.ensemble import Ensemble
from dtree_core.models.mars import MOST_LOG_ODDS, Factor, Mars, unit_of
from dtree_core.models.model import TIE, Model, checked_model
from dtree_core.models.rules import RuleSet
from dtree_core.models.split import BLANK
from dtree_core.models.tree import Tree
from dtree_core.schema import Schema
from dtree_core.work import interruptible

#: Python allows 100 levels of indentation.
_MOST_NESTED = 60

_SCORING = f'''

def _add(scores, share, probabilities):
    for k, probability in enumerate(probabilities):
        scores[k] += share * probability


def _shares(scores):
    return [score / sum(scores) for score in scores]


def _best(scores):
    """Return the position of the best score, and the first on a tie."""
    return next(k for k, score in enumerate(scores) if score >= max(scores) - {TIE})
'''


def to_python(model: Any, *, details: bool = False) -> str:
    """Return the model as Python source that runs without this package.

    Parameters
    ----------
    model : Model or fitted estimator
        A tree, a rule set, a boosted model or MARS.
    details : bool, default=False
        Make `predict` return a dict: `prediction`, `node` for a tree, and `probability_<class>`
        for each class. A tree with named leaves also gives `segment`.

    Returns
    -------
    str
        Source that defines `predict(row)`, where `row` maps the raw columns' names to values.
    """
    model = checked_model(model)
    writer = _Writer(model.schema, details)
    if isinstance(model, Tree) and not model.splits_fractionally and model.depth <= _MOST_NESTED:
        helpers, body = "", list(interruptible(writer.nested(model, 0)))
    else:
        helpers, body = _SCORING, [*interruptible(writer.scores(model)), *writer.decision(model)]
    inputs = InputWriter(model.schema, [model.schema.features[f] for f in sorted(writer.used)])
    constants, statements = list(inputs.constants()), list(inputs.statements())
    start = library_for("\n".join([*constants, *statements])) + helpers
    start += "".join(f"{line}\n" for line in ["", "", *constants]) if constants else ""
    lines = [*comments("#", [decision_text(model)]), *statements, *body]
    return f"{start}\n\ndef predict(row):\n" + "".join(f"    {line}\n" for line in lines)


def _literal(label: Any) -> str:
    return repr(label if isinstance(label, str | int | float) else str(label))


class _Writer:
    def __init__(self, schema: Schema, details: bool) -> None:
        self.schema, self.details = schema, details
        #: The features that have been written about.
        self.used: set[int] = set()

    def _value(self, feature: int) -> str:
        self.used.add(feature)
        return f"x[{self.schema.features[feature].name!r}]"

    def _levels(self, feature: int, codes: frozenset[int], *more: None) -> str:
        names = (self.schema.features[feature].levels[code] for code in sorted(codes))
        return f"{self._value(feature)} in {(*names, *more)!r}"

    def _known(self, condition: Condition) -> str:
        if condition.levels is not None:
            return self._levels(condition.feature, condition.levels)
        if condition.only_blanks:
            return "False"
        low = f"{float(condition.low)!r} < " * math.isfinite(condition.low)
        high = f" <= {float(condition.high)!r}" * math.isfinite(condition.high)
        value = self._value(condition.feature)
        return f"{low}{value}{high}" if low or high else f"not math.isnan({value})"

    def _share(self, condition: Condition) -> str:
        if condition.levels is None:
            blank = f"math.isnan({self._value(condition.feature)})"
        else:
            blank = self._levels(condition.feature, condition.partial_levels, None)
        return f"({condition.blank_share!r} if {blank} else {self._known(condition)})"

    def nested(self, tree: Tree, node: int) -> Iterator[str]:
        if tree.is_leaf[node]:
            answer = tree.node_answers[node]
            said = self.schema.classes[answer] if self.schema.classes else float(answer)
            shares = map(repr, tree.figures.value[node].tolist())
            segment = repr(tree.label_of(node)) if tree.leaf_names else None
            yield self._returned(_literal(said), str(tree.figures.id[node]), segment, shares)
            return
        # Blanks fail every test, and so end in the last branch.
        *tested, last = sorted(
            tree.children(node), key=lambda child: tree.routes.blank_share[child]
        )
        for child in tested:
            yield f"if {self._known(edge_condition(tree, child))}:"
            yield from (f"    {line}" for line in self.nested(tree, child))
        yield from self.nested(tree, last)

    def scores(self, model: Model) -> Iterator[str]:
        """Yield the lines that leave the probabilities, or the one value, in `scores`."""
        zeros = f"[0.0] * {len(self.schema.classes) or 1}"
        if isinstance(model, Ensemble):
            yield f"votes = {zeros}"
            for number, member in enumerate(model.members, 1):
                yield from (
                    f"# Trial {number}",
                    *self.scores(member),
                    "votes[_best(scores)] += scores[_best(scores)]",
                )
            yield "scores = _shares(votes)"
        elif isinstance(model, Tree):
            yield f"scores, share = {zeros}, [1.0] * {model.n_nodes}"
            for node in range(1, model.n_nodes):
                yield (
                    f"share[{node}] = share[{model.parent[node]}] * "
                    f"{self._share(edge_condition(model, node))}"
                )
            for leaf in model.is_leaf.nonzero()[0]:
                yield f"_add(scores, share[{leaf}], {model.figures.value[leaf].tolist()})"
        elif isinstance(model, RuleSet):
            yield f"scores = {zeros}"
            for rule in model.rules:
                yield f"if {' and '.join(map(self._known, rule.conditions))}:"
                yield f"    scores[{rule.answer}] += {rule.vote}"
            yield from (
                "if not any(scores):",
                f"    scores[{model.default}] = 1",
                "scores = _shares(scores)",
            )
        elif isinstance(model, Mars):
            yield from self._terms(model)

    def _terms(self, model: Mars) -> Iterator[str]:
        numeric = [f for f in model.used if not self.schema.features[f].is_categorical]
        for feature in numeric:
            yield f"if math.isnan({self._value(feature)}):"
            yield f"    {self._value(feature)} = {float(model.fills[feature])!r}"
        yield f"scores = [0.0] * {model.coefficients.shape[1]}"
        for term, coefficients in zip(model.terms, model.coefficients.tolist(), strict=True):
            yield f"_add(scores, {' * '.join(map(self._factor, term)) or 1}, {coefficients})"
        if self.schema.classes:
            held = f"min(max(odds, -{MOST_LOG_ODDS}), {MOST_LOG_ODDS})"
            yield f"scores = [1 / (1 + math.exp(-{held})) for odds in scores]"
            two = len(self.schema.classes) == 2
            yield "scores = [1 - scores[0], scores[0]]" if two else "scores = _shares(scores)"

    def _factor(self, factor: Factor) -> str:
        value, column = self._value(factor.feature), self.schema.features[factor.feature]
        if factor.level is not None:
            return (
                f"({value} is None)"
                if factor.level == BLANK
                else f"({value} == {column.levels[factor.level]!r})"
            )
        if factor.sign:
            value = "max(0, {} - {})".format(*(value, repr(factor.knot))[:: factor.sign])
        return value if unit_of(column) == 1 else f"({value} / {unit_of(column)})"

    def decision(self, model: Model) -> Iterator[str]:
        node, segment, classes = None, None, self.schema.classes
        if self.details and isinstance(model, Tree):
            leaves = model.is_leaf.nonzero()[0]
            ids = dict(zip(leaves.tolist(), model.figures.id[leaves].tolist(), strict=True))
            yield f"nodes = [node for leaf, node in {ids}.items() if share[leaf]]"
            node = "nodes[0] if len(nodes) == 1 else None"
            if model.leaf_names:
                labels = {number: model.label_of(leaf) for leaf, number in ids.items()}
                yield f"segments = {labels!r}"
                segment = "segments[nodes[0]] if len(nodes) == 1 else None"
        ranked = "scores"
        if model.costs is not None:
            yield f"costs = {model.costs.tolist()}"
            yield "gains = [-sum(c * score for c, score in zip(line, scores)) for line in costs]"
            ranked = "gains"
        elif model.cutoff:
            k, least = model.cutoff
            yield "ranks = list(scores)"
            yield f"ranks[{k}] = 2 if scores[{k}] >= {least!r} - {TIE} else -1"
            ranked = "ranks"
        answer = f"[{', '.join(map(_literal, classes))}][_best({ranked})]"
        shares = map("scores[{}]".format, range(len(classes)))
        yield self._returned(answer if classes else "scores[0]", node, segment, shares)

    def _returned(
        self, answer: str, node: str | None, segment: str | None, probabilities: Iterable[str]
    ) -> str:
        if not self.details:
            return f"return {answer}"
        names = map("probability_{}".format, self.schema.class_names)
        parts = [("prediction", answer), ("node", node), ("segment", segment)]
        parts += zip(names, probabilities, strict=False)
        return "return {" + ", ".join(f"{name!r}: {code}" for name, code in parts if code) + "}"
