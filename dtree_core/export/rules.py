"""A model in words. Read literally, the rules give `predict`'s answer on every row."""

import re
from collections.abc import Iterator
from functools import singledispatch

import numpy as np
import pandas as pd

from dtree_core.data.phrases import counted
from dtree_core.models.conditions import Condition, leaf_rules
from dtree_core.models.ensemble import Ensemble
from dtree_core.models.equation import equation_lines, term_text
from dtree_core.models.mars import Mars
from dtree_core.models.model import Model, checked_model
from dtree_core.models.rules import RuleSet
from dtree_core.models.tree import Tree
from dtree_core.models.wording import exact_text, rule_text
from dtree_core.work import interruptible

_MISSING = '"Missing" is a blank, or a category that the model has never seen.'


def to_rules(model: Model) -> str:
    """One line for each leaf, rule or term, under a few lines that say how to read them."""
    lines = _lines(checked_model(model))
    return "".join(re.sub("[\r\n]", r"\\n", line) + "\n" for line in interruptible(lines))


def _exact_rule(conditions: list[Condition] | tuple[Condition, ...], model: Model) -> str:
    return rule_text(conditions, model.schema, always_blanks=True)


@singledispatch
def _lines(model: Model) -> Iterator[str]:
    raise NotImplementedError


@_lines.register
def _(tree: Tree) -> Iterator[str]:
    schema, nodes = tree.schema, tree.nodes
    yield f"# {_MISSING}"
    if tree.splits_fractionally:
        yield "# A row with a missing value meets several rules, each in part: multiply a rule's"
        yield "# shares of missing, and add up the rules' probabilities in those proportions."
        yield from _decision(tree)
    for leaf, conditions in leaf_rules(tree):
        answer, figures = tree.node_answers[leaf], [counted(nodes.n_rows[leaf], "row")]
        figures += [
            f"{name} {p:.12g}"
            for name, p in zip(schema.class_names, nodes.value[leaf], strict=False)
            if p
        ]
        said = schema.class_names[answer] if schema.classes else repr(float(answer))
        yield (
            f"IF {_exact_rule(conditions, tree)} THEN {schema.target} = {said}  "
            f"[{'; '.join(figures)}]"
        )


@_lines.register
def _(model: RuleSet) -> Iterator[str]:
    names, target = model.schema.class_names, model.schema.target
    yield (
        "# Every rule that a row meets casts its vote. A blank or unseen value meets no condition."
    )
    yield from _decision(model)
    for rule in model.rules:
        figures = f"vote {rule.vote / 1000}; {counted(rule.covered, 'row')}"
        yield (
            f"IF {_exact_rule(rule.conditions, model)} THEN {target} = "
            f"{names[rule.answer]}  [{figures}]"
        )
    yield f"OTHERWISE {target} = {names[model.default]}"


@_lines.register
def _(model: Ensemble) -> Iterator[str]:
    yield "# Each trial votes for its own answer, with that answer's probability."
    yield from _decision(model)
    for number, member in enumerate(model.members, 1):
        yield from ("", f"# Trial {number}", *_lines(member))


@_lines.register
def _(model: Mars) -> Iterator[str]:
    yield "# [condition] is 1 if it holds and 0 if not. Dates count in days."
    for feature in model.used:
        if not (column := model.schema.features[feature]).is_categorical:
            yield (
                f"# A missing {column.name} is taken as {exact_text(model.fills[feature], column)}."
            )
    if model.schema.classes:
        yield "# A probability is 1 / (1 + exp(-log-odds)). The likeliest class is the answer."
    for response in range(model.coefficients.shape[1]):
        yield from equation_lines(model, response, exact=True)


def _decision(model: Model) -> Iterator[str]:
    names = model.schema.class_names
    if model.costs is None:
        yield (
            f"# The class with the highest total wins. On a tie, the first of: {', '.join(names)}."
        )
        return
    yield "# The class of least expected cost wins, and the first below on a tie."
    for name, costs in zip(names, model.costs, strict=True):
        terms = (
            f"{cost:.12g} × total of {actual}" for cost, actual in zip(costs, names, strict=True)
        )
        yield f"# Cost of answering {name} = {' + '.join(terms)}"


@singledispatch
def rules_table(model: Model) -> pd.DataFrame:
    """One row for each leaf, rule or term."""
    raise NotImplementedError


@rules_table.register
def _(tree: Tree) -> pd.DataFrame:
    rules, names = dict(leaf_rules(tree)), tree.schema.class_names
    leaves = list(rules)
    answers = tree.node_answers[leaves]
    table = pd.DataFrame(
        {
            "Node": tree.nodes.id[leaves],
            "Rule": [_exact_rule(rule, tree) for rule in interruptible(rules.values())],
            "Prediction": np.array(names, dtype=object)[answers] if names else answers,
            "Rows": tree.nodes.n_rows[leaves].round(2),
        }
    )
    shares = pd.DataFrame(
        tree.nodes.value[leaves, : len(names)], columns=[f"P({n})" for n in names]
    )
    return table.join(shares)


@rules_table.register
def _(model: RuleSet) -> pd.DataFrame:
    rows = [
        (
            _exact_rule(rule.conditions, model),
            model.schema.class_names[rule.answer],
            round(rule.covered, 1),
            rule.confidence,
            rule.confidence / model.prior[rule.answer],
        )
        for rule in model.rules
    ]
    return pd.DataFrame(rows, columns=["Rule", "Class", "Coverage", "Confidence", "Lift"])


@rules_table.register
def _(model: Ensemble) -> pd.DataFrame:
    tables = {number: rules_table(member) for number, member in enumerate(model.members, 1)}
    return pd.concat(tables, names=["Trial"]).reset_index(level=0).reset_index(drop=True)


@rules_table.register
def _(model: Mars) -> pd.DataFrame:
    single = model.coefficients.shape[1] == 1
    names = ["Coefficient"] if single else [f"For {name}" for name in model.schema.class_names]
    terms = pd.DataFrame(
        {"Term": [term_text(term, model.schema) or "(intercept)" for term in model.terms]}
    )
    return terms.join(pd.DataFrame(model.coefficients, columns=names))
