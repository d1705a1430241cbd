"""Compare a model with an earlier one: its splits, its answers, and its score on unseen rows."""

from collections import Counter
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

import numpy as np
import pandas as pd

from dtree_core.data.dataset import Dataset
from dtree_core.data.encoding import class_of_interest, encode_values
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
from dtree_core.trust.actions import within_budget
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


class Shortlist(NamedTuple):
    """The rows among which a plan acts on the best share."""

    share: float
    #: The unprepared columns of the open rows, and their weights. None for the rows with a target.
    open_rows: tuple[pd.DataFrame, np.ndarray] | None = None


class FirstRows(NamedTuple):
    """The rows that the new model puts first, and how many of them the old one did not."""

    n_rows: int
    #: The number to expect, since a draw settles ties.
    n_new: int
    are_open: bool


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
    #: None without a shortlist.
    first: FirstRows | None


def compare_models(
    old: Model,
    fit: Fit,
    given: pd.DataFrame,
    unseen: np.ndarray,
    score: Score,
    shortlist: Shortlist | None = None,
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
    codes, before = _new_codes(old, given, y, train.n_classes), old.predictions(columns)
    if train.n_classes:
        before = Predictions(before.outputs @ np.eye(train.n_classes)[codes], codes[before.answers])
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
    first = None
    if shortlist and (positive := class_of_interest(train)) is not None:
        frame, weights = shortlist.open_rows or (given, np.concatenate([p.weights for p in parts]))
        was, now = (
            within_budget(estimates, weights, shortlist.share)
            for estimates in (
                _outputs(old, frame) @ (codes == positive),
                _outputs(new, frame)[:, positive],
            )
        )
        n_new = round(np.maximum(now - was, 0).sum())
        first = FirstRows(round(now.sum()), n_new, shortlist.open_rows is not None)
    gained, lost = _used_only_by(new, old), _used_only_by(old, new)
    return ModelChanges(splits, gained, lost, len(y), n_changed, least, len(fair), scores, first)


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


def _outputs(model: Model, given: pd.DataFrame) -> np.ndarray:
    return model.outputs(encode_inputs(given, model.schema, used_names(model))[0])


def _new_codes(old: Model, given: pd.DataFrame, y: np.ndarray, n_classes: int) -> np.ndarray:
    """Return today's code for each of the old model's classes, whatever has since been renamed."""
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
        return np.arange(0)
    was, now = np.divmod(np.unique(truth[known].astype(np.int64) * n_classes + y[known]), n_classes)
    if not np.array_equal(was, np.arange(len(schema.classes))) or len(set(now)) < len(now):
        raise refusal
    return now


def _first_names(model: Model) -> list[str]:
    """Return what each column is known by, under any new name or another file's spelling."""
    names = [first_name(model.schema.steps, name) for name in model.schema.names]
    counts = Counter(map(spelling_key, names))
    return [key if counts[key := spelling_key(name)] == 1 else name for name in names]


def _used_by_first_name(model: Model) -> dict[str, str]:
    first = dict(zip(model.schema.names, _first_names(model), strict=True))
    return {first[name]: name for name in used_names(model)}


def _used_only_by(model: Model, other: Model) -> list[str]:
    """Return the columns that a model uses and the other does not, even within a new column."""
    steps, inputs = other.schema.steps, set(other.needed_inputs)
    within = inputs - {first_name(steps, name) for name in used_names(other)}
    shared = {*_used_by_first_name(other), *within, *map(spelling_key, within)}
    return [name for key, name in _used_by_first_name(model).items() if key not in shared]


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
