"""Give a model's answers for a file of new rows, and score them where the file has the target."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from dtree_core.data.dataset import Dataset
from dtree_core.data.encoding import encode_values
from dtree_core.data.prepare.expressions import NO, YES
from dtree_core.data.prepare.frames import PreparedRows
from dtree_core.data.prepare.preparation import Preparation
from dtree_core.data.trained_readings import as_trained
from dtree_core.io.pandas_conventions import TEXT
from dtree_core.io.read.table import Table, read_for_scoring
from dtree_core.io.write import Download, with_columns
from dtree_core.io.write.outline import Outline, outline_of
from dtree_core.lazy import cached_property
from dtree_core.models.conditions import Condition, leaf_rules
from dtree_core.models.decision import decision_text
from dtree_core.models.model import Model, Predictions, checked_model
from dtree_core.models.node_statistics import has_weighted_probabilities
from dtree_core.models.rules import RuleSet
from dtree_core.models.tree import Tree
from dtree_core.models.used_columns import used_names
from dtree_core.models.wording import rule_text
from dtree_core.schema import Schema
from dtree_core.scoring import notes
from dtree_core.scoring.blocks import EncodedRows
from dtree_core.scoring.new_categories import newly_compared
from dtree_core.scoring.outcome_states import outcome_states
from dtree_core.scoring.outcomes import known_outcomes, unfamiliar_outcomes
from dtree_core.text.notes import Note, warnings_among
from dtree_core.work import interruptible

#: The added column that says whether a row meets the model's filter.
MEETS_FILTER = "meets filter"


@dataclass(frozen=True, eq=False)
class Batch:
    #: For each row: the prediction, the probabilities, the rule, and whether it meets the filter.
    added: pd.DataFrame
    predictions: Predictions
    #: Which rows meet the model's filter. All do if it has none, or if the table cannot tell.
    kept: np.ndarray
    warnings: list[Note]
    #: The kept rows that have a target and a weight above 0, and the model's predictions for them.
    scored: tuple[Dataset, Predictions] | None
    #: Which rows those are.
    is_scored: np.ndarray
    #: Which rows have an unfinished outcome, and meet every filter on other columns.
    is_waiting: np.ndarray
    #: Which kept rows have an outcome that training never had, and so are not scored.
    is_unfamiliar: np.ndarray
    #: For a tree, the position of the leaf of each of the rule's categories.
    leaf_of_rule: tuple[int, ...] = ()

    def with_names(self, model: Model) -> "Batch":
        """Return the batch of an unnamed tree with each row's segment, if the tree has names."""
        if not (isinstance(model, Tree) and model.leaf_names):
            return self
        added, labels = self.added.copy(deep=False), list(map(model.label_of, self.leaf_of_rule))
        segments = segment_column(labels, added["rule"].cat.codes.to_numpy())
        added.insert(list(added).index("rule"), "segment", segments)
        return replace(self, added=added)


@dataclass(frozen=True, eq=False)
class ScoredFile:
    raw: bytes = field(repr=False)
    options: Mapping[str, Any]
    #: The model's raw columns, with notes on those that bear on the answers or the scores.
    table: Table
    #: The first rows of every column, as written.
    first_rows: pd.DataFrame
    batch: Batch
    #: With it, a text file is handed back without being split into cells again.
    outline: Outline | None = None

    @property
    def warnings(self) -> list[Note]:
        """Return all that must be said about reading the file and about the answers."""
        return [*warnings_among(self.table.reading_notes), *self.batch.warnings]

    def with_names(self, model: Model) -> "ScoredFile":
        """Return the file as the same model would score it once named. No row is scored again."""
        return replace(self, batch=self.batch.with_names(model)) if model.leaf_names else self

    @cached_property
    def download(self) -> Download:
        """Return the file with the added columns on its right."""
        return with_columns(self.raw, self.options, self.batch.added, outline=self.outline)


def score_file(
    model: Model, raw: bytes, options: Mapping[str, Any], *, used_only: bool = False
) -> ScoredFile:
    """Return a model's answers for every row of a file. Raises `DataError`.

    `options` are `read_table`'s, without `kinds` and `orders`, which the model settles. With
    `used_only`, the table lacks the model's columns that bear on no answer or score.
    """
    model = checked_model(model)
    preparation, outcomes = preparation_of(model.schema), model.schema.outcome_columns
    names = [*used_names(model), *(column.name for column in outcomes)]
    relevant = {*preparation.inputs_of(names), *preparation.filter_inputs}
    outlines: list[Outline] = []
    table, first_rows = read_for_scoring(
        raw,
        model,
        options,
        only=relevant if used_only else None,
        on_grid=lambda grid: outlines.append(outline_of(grid, options.get("decimal"))),
    )
    table = replace(table, reading_notes=_notes_about(relevant, table.reading_notes))
    return ScoredFile(raw, options, table, first_rows, predict_batch(model, table), outlines[0])


def predict_batch(model: Model, table: Table) -> Batch:
    """Return the answers for a table that was read with `like=model`."""
    schema, used = model.schema, used_names(model)
    preparation = preparation_of(schema)
    needed = (preparation.raw[name] for name in preparation.inputs_of(used))
    frame, warnings = as_trained(table.frame, needed)
    rows = PreparedRows(frame, preparation)
    columns = EncodedRows(rows, schema, used, len(frame))
    predictions = columns.predictions(model)
    added = _added_columns(model, columns, predictions)
    leaves: tuple[int, ...] = ()
    if isinstance(model, Tree):
        added["rule"], leaves = _leaf_rules(model, columns)
    if schema.exposure:
        added = _with_expected_counts(added, rows, schema)
    warnings += [*columns.unreadable, *columns.warnings(model)]
    for column, is_new in newly_compared(frame, model, used):
        warnings.append(
            notes.new_categories_in_formula(**notes.about_cells(frame[column.name][is_new]))
        )
    footers = (note for note in table.reading_notes if note.code == "footer_skipped")
    warnings += [notes.footer_not_predicted(**note.values) for note in footers]

    kept, has_target = rows.kept(), rows.has(schema.target)
    if kept is None:
        kept = np.ones(len(table.frame), bool)
        lacking = tuple(name for name in preparation.filter_inputs if name not in table.frame)
        warnings += [notes.scored_without_filter(lacking=lacking)] if has_target else []
    elif preparation.filters:
        added[MEETS_FILTER] = pd.array([NO, YES], dtype=TEXT).take(kept.astype(np.intp))
        if n_outside := int(np.sum(~kept)):
            warnings.append(notes.rows_outside_filter(n_rows=n_outside, column=MEETS_FILTER))

    scored, (known, unfamiliar) = None, np.zeros((2, len(kept)), bool)
    states = outcome_states(frame, preparation, schema.target)
    if has_target:
        is_over = kept & ~states.is_pending
        unfamiliar, named = unfamiliar_outcomes(frame, rows, model, is_over)
        outcomes, known, found = known_outcomes(rows, schema, is_over & ~unfamiliar)
        warnings += [*named, *found]
        scored = (outcomes, predictions.take(known)) if outcomes else None
    frame = pd.DataFrame(added, copy=False)
    waiting = states.is_pending & ~states.is_outside
    batch = Batch(frame, predictions, kept, warnings, scored, known, waiting, unfamiliar, leaves)
    return batch.with_names(model)


def segment_column(labels: Sequence[str], codes: np.ndarray) -> pd.Categorical:
    """Return the label at each of these positions."""
    places, distinct = pd.factorize(np.array(labels, dtype=object))
    return pd.Categorical.from_codes(places[codes], distinct)


def preparation_of(schema: Schema) -> Preparation:
    """Return the model's preparation, with its target and weight even if it has no steps."""
    if schema.steps:
        return Preparation.of(schema)
    return Preparation([*schema.outcome_columns, *schema.features])


def _notes_about(names: Collection[str], every: Sequence[Note]) -> tuple[Note, ...]:
    """Return the notes on the whole file, and what the others say of these columns."""
    kept = []
    for note in every:
        if "columns" not in note.values:
            kept.append(note)
        elif columns := tuple(name for name in note.values["columns"] if name in names):
            kept.append(replace(note, values={**note.values, "columns": columns}))
    return tuple(kept)


def _added_columns(model: Model, columns: EncodedRows, predictions: Predictions) -> dict[str, Any]:
    (outputs, answers), names = predictions, model.schema.class_names
    added = {"prediction": pd.array(names, dtype=TEXT).take(answers) if names else answers}
    meaning = "share of votes for" if model.votes else "probability of"
    if has_weighted_probabilities(model):
        meaning = "weighted probability of"
    added |= {f"{meaning} {name}": outputs[:, k] for k, name in enumerate(names)}
    if isinstance(model, Tree) and has_weighted_probabilities(model):
        rates = columns.map(partial(_training_rates, model))
        added |= {f"training rate of {name}": rates[:, k] for k, name in enumerate(names)}
    if isinstance(model, RuleSet):
        added["rule"] = _strongest_rules(model, columns, answers)
    return added


def _with_expected_counts(
    added: dict[str, Any], rows: PreparedRows, schema: Schema
) -> dict[str, Any]:
    """Return the added columns with the rate named, and a count for each row with an exposure."""
    rates = added["prediction"]
    named = {
        "prediction": rates,
        "prediction is": pd.Categorical([schema.answer_name]).repeat(len(rates)),
    }
    if schema.exposure and rows.has(schema.exposure):
        exposure = encode_values(rows.column(schema.exposure), schema.outcome_columns[1])
        named[f"expected {schema.target}"] = rates * np.where(exposure >= 0, exposure, np.nan)
    return named | added


def _training_rates(tree: Tree, columns: np.ndarray) -> np.ndarray:
    """Return each class's real rate among the training rows where a row arrives."""
    counts = tree.figures.real_totals
    # A leaf that no training row reached answers as its parent does.
    counts = np.where(counts.any(axis=1, keepdims=True), counts, counts[tree.parent])
    return tree.blended(counts / counts.sum(axis=1, keepdims=True), columns)


def rule_cell(conditions: Sequence[Condition], schema: Schema, always_blanks: bool = False) -> str:
    """Return a rule with `<=`, since the older encodings in which files come have no `≤`."""
    return rule_text(conditions, schema, always_blanks=always_blanks).replace(" ≤ ", " <= ")


def _leaf_rules(tree: Tree, columns: EncodedRows) -> tuple[pd.Categorical, tuple[int, ...]]:
    """Return the rule of each row's leaf, or of its largest share, and each category's leaf."""

    def keys_of(block: np.ndarray) -> np.ndarray:
        _, leaves, shares = tree.arrivals(block).largest()
        return 2 * leaves + (shares < 1)

    by_row = columns.map(keys_of)
    keys = np.sort(pd.unique(by_row))
    codes = np.searchsorted(keys, np.arange(2 * tree.n_nodes)).astype(np.int32)[by_row]
    rules = dict(leaf_rules(tree))
    texts = []
    for key in interruptible(keys.tolist()):
        leaf, is_shared = divmod(key, 2)
        node = tree.figures.id[leaf]
        rule = rule_cell(rules[leaf], tree.schema, always_blanks=not tree.splits_fractionally)
        texts.append(f"Mostly leaf {node}: {rule}" if is_shared else f"Leaf {node}: {rule}")
    return pd.Categorical.from_codes(codes, texts), tuple((keys // 2).tolist())


def _strongest_rules(model: RuleSet, columns: EncodedRows, answers: np.ndarray) -> pd.Categorical:
    """Return the most confident rule that fired for each row's answer."""
    codes = np.zeros(len(answers), np.intp)
    texts = {"No rule applies": 0, "The rules that apply vote for another class": 1}
    rules = sorted(model.rules, key=lambda rule: rule.confidence)
    own = [texts.setdefault(rule_cell(each.conditions, model.schema), len(texts)) for each in rules]
    for start, block in columns.blocks():
        fired = [start + rule.fires(block) for rule in rules]
        for rows in fired if decision_text(model) else ():
            codes[rows] = 1
        for rule, rows, code in zip(rules, fired, own, strict=True):
            codes[rows[answers[rows] == rule.answer]] = code
    return pd.Categorical.from_codes(codes, list(texts)).remove_unused_categories()
