"""Write a model as rules in words. Read literally, they give `predict`'s answer on every row.

A cut in an ordinal column, and C5.0 with subsets, name every category that they send down a branch,
since the model does not record which had rows. Rules and boosted trials show their own votes: a
cut-off or costs apply to the total. A rule set and MARS do not record whether their rows were
weighted.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import singledispatch

import numpy as np
import pandas as pd

from dtree_core.models.conditions import Condition, leaf_rules
from dtree_core.models.decision import answer_without_rules, decision_text
from dtree_core.models.ensemble import Ensemble, trees_of
from dtree_core.models.equation import equation_lines, reading_lines, term_text
from dtree_core.models.impurity import class_shares
from dtree_core.models.mars import Mars
from dtree_core.models.model import Model, checked_model
from dtree_core.models.monotone import constraint_notes, is_held
from dtree_core.models.node_statistics import has_weighted_probabilities
from dtree_core.models.rules import RuleSet
from dtree_core.models.tree import Tree
from dtree_core.models.wording import rule_text
from dtree_core.text.numbers import probability_text
from dtree_core.text.phrases import count_text, counted
from dtree_core.work import interruptible

_MISSING = '"Missing" is a blank, or a category that the model has never seen.'
_UNSEEN = '"Unseen here" lists categories that the split had no row of. They go with the blanks.'
_WEIGHTED = (
    "The probabilities are weighted: they count the rows' weights. The share of rows is the real "
    "rate among a leaf's training rows."
)
_SAMPLED = "The figures count each row by its sampling weight. The numbers of rows do not."
_REWEIGHTED = (
    "The weighted probabilities count other weights on top. The real rate counts the sampling "
    "weights alone."
)
_ROUNDED = "The figures are rounded, so a near tie between totals may go the other way."


def to_rules(model: Model) -> str:
    """Return the model as plain text.

    Parameters
    ----------
    model : Model or fitted estimator
        A tree, a rule set, a boosted model or MARS.

    Returns
    -------
    str
        One line for each leaf, rule or term, under a few lines that say how to read them.
    """
    return _text(_lines(checked_model(model)))


def ranked_rules(model: Model) -> str:
    """Return the text of `to_rules`, with the rules in the order of `rules_table`."""
    if isinstance(model, RuleSet):
        model = replace(model, rules=tuple(model.rules[i] for i in rules_table(model).index))
    return _text(_tree_lines(model, ranked=True) if isinstance(model, Tree) else _lines(model))


def _text(lines: Iterator[str]) -> str:
    return "".join(re.sub("[\r\n]", r"\\n", line) + "\n" for line in interruptible(lines))


def _exact_rule(conditions: list[Condition] | tuple[Condition, ...], model: Model) -> str:
    return rule_text(conditions, model.schema, always_blanks=True)


@singledispatch
def _lines(model: Model) -> Iterator[str]:
    raise NotImplementedError


@_lines.register
def _tree_lines(tree: Tree, *, ranked: bool = False) -> Iterator[str]:
    schema, nodes = tree.schema, tree.figures
    rules, weighted = dict(leaf_rules(tree)), has_weighted_probabilities(tree)
    yield f"# {_MISSING}"
    if any(condition.unseen_levels for rule in rules.values() for condition in rule):
        yield f"# {_UNSEEN}"
    if is_sampled := nodes.sampled is not None and not schema.exposure:
        yield from (f"# {line}" for line in (_SAMPLED, _REWEIGHTED)[: 1 + weighted])
    elif weighted:
        yield f"# {_WEIGHTED}"
    elif tree.is_weighted and not (schema.classes or schema.exposure):
        yield "# The answers are weighted: they count the rows' weights."
    if tree.smoothed:
        yield "# The probabilities are smoothed: a leaf counts one more row, mixed as at the root."
    if tree.splits_fractionally:
        yield "# A row with a missing value meets several rules, each in part: multiply a rule's"
        yield "# shares of missing, and add up the rules' probabilities in those proportions."
        yield f"# {_ROUNDED}"
        yield from _decision(tree)
    elif said := decision_text(tree):
        yield f"# {said}"
    yield from (f"# {note}" for note in constraint_notes(tree))
    names = schema.class_names
    for leaf in _by_rate(tree, list(rules)) if ranked else rules:
        answer, figures = tree.node_answers[leaf], [counted(nodes.n_rows[leaf], "row")]
        if weighted:
            figures.append(f"weighted probability: {', '.join(_named(names, nodes.value[leaf]))}")
            if rates := _named(names, class_shares(nodes.real_totals[leaf])):
                meaning = "real rate" if is_sampled else "share of rows"
                figures.append(f"{meaning}: {', '.join(rates)}")
        elif names:
            figures += _named(names, nodes.value[leaf])
        figures += ["held to a bound"] * is_held(tree, leaf)
        said = names[answer] if names else repr(float(answer))
        if name := tree.name_of(leaf):
            yield f"# {name}"
        yield (
            f"IF {_exact_rule(rules[leaf], tree)} THEN {schema.answer_name} = {said}  "
            f"[{'; '.join(figures)}]"
        )


def _by_rate(tree: Tree, leaves: list[int]) -> list[int]:
    """Return the leaves by falling rate of the class of interest, if there is such a class."""
    if tree.schema.positive is None:
        return leaves
    rates = class_shares(tree.figures.real_totals[leaves])[:, tree.schema.positive]
    rates[tree.figures.n_rows[leaves] == 0] = np.nan
    return [leaves[i] for i in np.argsort(-rates, kind="stable")]


def _named(names: list[str], shares: np.ndarray) -> list[str]:
    names = [f"“{name}”" if name[-1:].isdigit() else name for name in names]
    return [f"{name} {probability_text(p)}" for name, p in zip(names, shares, strict=True) if p]


@_lines.register
def _(model: RuleSet) -> Iterator[str]:
    names, target = model.schema.class_names, model.schema.target
    yield (
        "# Every rule that a row meets casts its vote. A blank or unseen value meets no condition."
    )
    yield "# If weights, costs or boosting weighted the rows, votes and counts are weighted too."
    yield from _decision(model)
    is_weight = model.counts_weights
    for rule in model.rules:
        covered = (
            f"weight {count_text(rule.covered)}" if is_weight else counted(rule.covered, "row")
        )
        figures = f"vote {rule.vote / 1000}; {covered}"
        yield (
            f"IF {_exact_rule(rule.conditions, model)} THEN {target} = "
            f"{names[rule.answer]}  [{figures}]"
        )
    yield f"OTHERWISE {target} = {names[answer_without_rules(model)]}"


@_lines.register
def _(model: Ensemble) -> Iterator[str]:
    if trees_of(model):
        yield "# Each trial votes for its own answer, with that answer's probability."
    else:
        yield "# Each trial votes for its own answer, with that answer's share of its rules' votes."
    yield f"# {_ROUNDED}"
    yield from _decision(model)
    for number, member in enumerate(model.members, 1):
        yield from ("", f"# Trial {number}", *_lines(member))


@_lines.register
def _(model: Mars) -> Iterator[str]:
    yield from (f"# {line}" for line in reading_lines(model))
    if model.schema.exposure:
        yield f"# {decision_text(model)}"
    elif decision_text(model):
        yield "# It is weighted if the training rows were."
        yield from _decision(model, "probability")
    elif model.schema.classes:
        yield "# It is weighted if the training rows were. The likeliest class is the answer."
    for response in range(model.coefficients.shape[1]):
        yield from equation_lines(model, response, exact=True)


def _decision(model: Model, figure: str = "total") -> Iterator[str]:
    names = model.schema.class_names
    if model.cutoff:
        if isinstance(model, RuleSet | Ensemble):
            measure = "share of the votes" if model.votes else "probability"
            yield f"# A class's {measure} is its total, divided by the sum of all the totals."
        yield f"# {decision_text(model)}"
        if len(names) > 2:
            yield f"# On a tie between those others, the first of: {', '.join(names)}."
        return
    if model.costs is None:
        yield (
            f"# The class with the highest total wins. On a tie, the first of: {', '.join(names)}."
        )
        return
    yield "# The class of least expected cost wins, and the first below on a tie."
    for name, costs in zip(names, model.costs, strict=True):
        terms = (
            f"{cost:.12g} × {figure} of {actual}" for cost, actual in zip(costs, names, strict=True)
        )
        yield f"# Cost of answering {name} = {' + '.join(terms)}"


@singledispatch
def rules_table(model: Model) -> pd.DataFrame:
    """Return a row for each leaf, rule or term, by how much it favours the class of interest."""
    raise NotImplementedError


@rules_table.register
def _(tree: Tree) -> pd.DataFrame:
    return _leaves(tree, weighted=has_weighted_probabilities(tree))


def _leaves(tree: Tree, *, weighted: bool) -> pd.DataFrame:
    rules, names = dict(leaf_rules(tree)), tree.schema.class_names
    leaves = _by_rate(tree, list(rules))
    answers = tree.node_answers[leaves]
    table = pd.DataFrame(
        {
            "Leaf": tree.figures.id[leaves],
            **({"Name": list(map(tree.name_of, leaves))} if tree.leaf_names else {}),
            "Rule": [_exact_rule(rules[leaf], tree) for leaf in interruptible(leaves)],
            "Prediction": np.array(names, dtype=object)[answers] if names else answers,
            "Rows": tree.figures.n_rows[leaves].round(2),
        }
    )
    nodes, positive = tree.figures, tree.schema.positive
    if nodes.sampled is not None:
        table["Weight"] = nodes.real_size[leaves]
    if not names:
        return table
    headings = [f"Weighted P({n})" if weighted else f"P({n})" for n in names]
    table = table.join(_rounded(nodes.value[leaves], headings))
    rates = class_shares(nodes.real_totals[leaves])
    rates[nodes.n_rows[leaves] == 0] = np.nan
    if weighted:
        meaning = "Share of rows" if nodes.sampled is None else "Real rate"
        table = table.join(_rounded(rates, [f"{meaning} ({n})" for n in names]))
    if positive is None:
        return table
    lift = rates[:, positive] / (class_shares(nodes.real_totals[0])[positive] or np.nan)
    table[f"Lift ({names[positive]})"] = lift.round(4)
    return table


def _rounded(shares: np.ndarray, headings: list[str]) -> pd.DataFrame:
    distinct, places = np.unique(shares, return_inverse=True)
    rounded = np.array([float(probability_text(share)) for share in distinct.tolist()])
    return pd.DataFrame(rounded[places], columns=headings)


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
    table = pd.DataFrame(rows, columns=["Rule", "Class", "Coverage", "Confidence", "Lift"])
    if (positive := model.schema.positive) is None:
        return table
    # A rule knows only how often its own class is right, which of two classes tells the other's.
    name, confidence = model.schema.class_names[positive], table["Confidence"].astype(float)
    others = 1 - confidence if len(model.prior) == 2 else np.nan
    rate = confidence.where(table["Class"] == name, others)
    table = table.drop(columns="Lift")
    table[f"Lift ({name})"] = rate / (model.prior[positive] or np.nan)
    return table.loc[rate.sort_values(ascending=False, kind="stable").index]


@rules_table.register
def _(model: Ensemble) -> pd.DataFrame:
    weighted = any(map(has_weighted_probabilities, model.members))
    tables = {
        number: _leaves(member, weighted=weighted)
        if isinstance(member, Tree)
        else rules_table(member)
        for number, member in enumerate(model.members, 1)
    }
    return pd.concat(tables, names=["Trial"]).reset_index(level=0).reset_index(drop=True)


@rules_table.register
def _(model: Mars) -> pd.DataFrame:
    single = model.coefficients.shape[1] == 1
    names = ["Coefficient"] if single else [f"For {name}" for name in model.schema.class_names]
    terms = pd.DataFrame(
        {"Term": [term_text(term, model.schema) or "(intercept)" for term in model.terms]}
    )
    return terms.join(pd.DataFrame(model.coefficients, columns=names))
