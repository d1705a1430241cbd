"""Compare a model with an earlier one: its splits, its answers, and its score on unseen rows."""

from collections import Counter
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtree_core.data.dataset import Dataset
from dtree_core.data.encoding import encode_values
from dtree_core.data.prepare.frames import PreparedRows, encode_inputs
from dtree_core.data.prepare.preparation import Preparation
from dtree_core.errors import DataError
from dtree_core.io.read.values.spellings import spelling_key
from dtree_core.model_selection.scores import Score
from dtree_core.models.model import Model, Predictions
from dtree_core.models.tree import Tree
from dtree_core.models.used_columns import used_names
from dtree_core.prepare_steps import first_name
from dtree_core.training.fit import Fit
from dtree_core.trust.split_agreement import MOST_SPLITS, SplitFinder
from dtree_core.work import checkpoint

#: An interval from fewer rows, or groups of rows, could not be trusted.
FEWEST_TO_COMPARE = 20
#: A number counts as another answer if it moves by this share of the target's standard deviation.
LEAST_MOVE = 0.1
_N_RESAMPLES = 200


class SplitChange(StrEnum):
    #: The old tree has it in the same place, and it parts the rows that meet both alike.
    KEPT = "kept"
    #: The old tree cuts the column elsewhere in that place, or has much the same split in another.
    MOVED = "moved"
    NEW = "new"


class PairedScores(NamedTuple):
    old: float
    new: float
    #: The 95% interval of `new - old`.
    low: float
    high: float


@dataclass(frozen=True)
class ModelChanges:
    #: By position, for the new tree's largest splits. None unless both models are single trees.
    splits: dict[int, SplitChange] | None
    columns_gained: list[str]
    columns_lost: list[str]
    #: The rows with a target, and how many of them get another answer.
    n_rows: int
    n_changed: int
    #: For a numeric target, by how much an answer must move to count.
    least_move: float | None
    #: The rows that neither model learnt from, and the scores on them if they are enough.
    n_unseen: int
    scores: PairedScores | None


def compare_models(
    old: Model, fit: Fit, given: pd.DataFrame, unseen: np.ndarray, score: Score
) -> ModelChanges:
    """Return what differs between the models. Raises `DataError` if they answer other questions.

    `given` has the unprepared columns of the experiment's table, and `unseen` marks those of its
    rows that the old model did not learn from.
    """
    experiment, new = fit.experiment, fit.model
    train, test = experiment.train, experiment.test
    parts = [train, test] if test else [train]
    given = given.take(np.concatenate([experiment.train_rows, experiment.test_rows]))
    columns = encode_inputs(given, old.schema, used_names(old))[0]
    y = np.concatenate([part.y for part in parts])
    before = _in_new_classes(old, old.predictions(columns), given, y, train.n_classes)
    answers = np.concatenate([new.answers(part.columns) for part in parts])
    least = None if train.n_classes else LEAST_MOVE * train.deviation()
    n_changed = int(np.sum(np.abs(answers - before.answers) > (least or 0)))

    fair, scores = np.flatnonzero(unseen[experiment.test_rows]), None
    if test and len(fair):
        rows = test.take(fair)
        after = new.predictions(rows.columns)
        scores = paired_scores(rows.only([]), before.take(train.n_rows + fair), after, score)
    splits = None
    if isinstance(old, Tree) and isinstance(new, Tree):
        splits = _split_changes(old, new, columns[:, : train.n_rows], train)
    was, now = _used_by_first_name(old), _used_by_first_name(new)
    gained, lost = ([a[key] for key in a if key not in b] for a, b in ((now, was), (was, now)))
    return ModelChanges(splits, gained, lost, len(y), n_changed, least, len(fair), scores)


def paired_scores(
    data: Dataset, old: Predictions, new: Predictions, score: Score
) -> PairedScores | None:
    """Return both scores and a paired bootstrap's interval, or None if the rows are too few."""
    codes = np.arange(data.n_rows) if data.groups is None else data.groups
    units, unit = np.unique(codes, return_inverse=True)
    n = len(units)
    if n < FEWEST_TO_COMPARE or not score.applies_to(data):
        return None
    random, gaps = np.random.default_rng(0), []
    for _ in range(_N_RESAMPLES):
        checkpoint()
        counts = np.bincount(random.integers(n, size=n), minlength=n)
        drawn = replace(data, weights=data.weights * counts[unit])
        gaps.append(score.of(drawn, new) - score.of(drawn, old))
    # A share moves in steps. Without one step more, four rows could pass for proof.
    margin = 2 * float(np.std(gaps, ddof=1)) + score.is_share / n
    before, after = score.of(data, old), score.of(data, new)
    return PairedScores(before, after, after - before - margin, after - before + margin)


def _in_new_classes(
    old: Model, own: Predictions, given: pd.DataFrame, y: np.ndarray, n_classes: int
) -> Predictions:
    """Return the old model's predictions under today's codes, whatever has since been renamed."""
    schema, target = old.schema, old.schema.outcome_columns[0]
    rows = PreparedRows(given, Preparation.of(schema) if schema.steps else Preparation([target]))
    refusal = DataError(
        f"The values of {schema.target!r} are no longer those that the old model learnt, so the "
        "two cannot be compared."
    )
    if not rows.has(schema.target) or bool(schema.classes) != bool(n_classes):
        raise refusal
    truth = encode_values(rows.column(schema.target), target)
    known = ~np.isnan(truth)
    if not n_classes:
        if not np.allclose(truth[known], y[known]):
            raise refusal
        return own
    was, now = np.divmod(np.unique(truth[known].astype(np.int64) * n_classes + y[known]), n_classes)
    if not np.array_equal(was, np.arange(len(schema.classes))) or len(set(now)) < len(now):
        raise refusal
    outputs = np.zeros((len(y), n_classes))
    outputs[:, now] = own.outputs
    return Predictions(outputs, now[own.answers])


def _first_names(model: Model) -> list[str]:
    """Return what each column is known by, under any new name or another file's spelling."""
    names = [first_name(model.schema.steps, name) for name in model.schema.names]
    counts = Counter(map(spelling_key, names))
    return [key if counts[key := spelling_key(name)] == 1 else name for name in names]


def _used_by_first_name(model: Model) -> dict[str, str]:
    first = dict(zip(model.schema.names, _first_names(model), strict=True))
    return {first[name]: name for name in used_names(model)}


def _split_changes(
    old: Tree, new: Tree, old_columns: np.ndarray, train: Dataset
) -> dict[int, SplitChange]:
    splits = np.flatnonzero(~new.is_leaf)
    nodes = np.sort(splits[np.argsort(-new.figures.n_rows[splits], kind="stable")[:MOST_SPLITS]])
    if not len(nodes):
        return {}
    position = {name: feature for feature, name in enumerate(_first_names(old))}
    features = np.array([position.get(name, -1) for name in _first_names(new)])
    found = SplitFinder(new, nodes, train).found_in(old, (old_columns, features))
    old_leaves = old.arrivals(old_columns).largest().leaves
    new_leaves = new.arrivals(train.columns).largest().leaves
    # For a node of the new tree: the old one in its place, and the rows that reach both.
    changes, places = {}, {0: (0, np.arange(train.n_rows))}
    for node, is_found in zip(nodes.tolist(), found, strict=True):
        changes[node] = SplitChange.MOVED if is_found else SplitChange.NEW
        if node not in places:
            continue
        twin, rows = places.pop(node)
        if old.is_leaf[twin] or old.routes.feature[twin] != features[new.routes.feature[node]]:
            continue
        was, now = _children(old, twin, old_leaves[rows]), _children(new, node, new_leaves[rows])
        n_pairs = len(np.unique(now * old.n_nodes + was))
        is_same = 1 < n_pairs == len(np.unique(was)) == len(np.unique(now))
        changes[node] = SplitChange.KEPT if is_same else SplitChange.MOVED
        for child in np.intersect1d(now, nodes).tolist():
            likest = int(np.bincount(was[now == child]).argmax())
            places[child] = likest, rows[(now == child) & (was == likest)]
    return changes


def _children(tree: Tree, node: int, leaves: np.ndarray) -> np.ndarray:
    """Return the child of a node through which each of these leaves is reached."""
    reached = leaves.astype(np.int64)
    while (is_below := tree.parent[reached] != node).any():
        reached[is_below] = tree.parent[reached[is_below]]
    return reached
