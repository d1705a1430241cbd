"""The format, for writing and for reading. The order of the fields is their order in the file.

- A node's `stop` is 0 on a split. On a leaf it is 1 pure, 2 maximum depth, 3 too few rows, 4 no
  possible split, 5 no gain, 6 too little gain, 7 maximum leaves, 8 pruned, 9 empty, 10 not
  significant, 11 made by hand, 12 no gain beyond chance, 13 no better branch found, or 14 from
  scikit-learn.
- If a tree from scikit-learn was weighted, its `class_rows` are in proportion to its
  `class_weights`.
- With `tests_columns`, a node's `test` is of its column before any cut, not of its branches.
- Only an optimal tree that has not been pruned or edited has a `search`.
- Version 1 has no cut-off, negative cost, column of times of day, or `stop` of 12 or more.
"""

from typing import Annotated

from msgspec import Meta, Struct

from dtree_core.data.encoding import LARGEST_TARGET
from dtree_core.models.decision import LARGEST_COST
from dtree_core.models.leaf_names import LONGEST_LEAF_NAME
from dtree_core.models.split import BLANK
from dtree_core.models.tree import Stop
from dtree_core.prepare_steps import PrepareStep
from dtree_core.schema import Kind

#: A position in a list. Whether the list is that long is for `loading` to check.
Index = Annotated[int, Meta(ge=0, lt=2**31)]
#: Every float is finite, as JSON can spell no other.
Amount = Annotated[float, Meta(ge=0)]
Answer = Annotated[float, Meta(ge=-2 * LARGEST_TARGET, le=2 * LARGEST_TARGET)]
Size = Annotated[float, Meta(gt=0)] | None
#: Negative since version 2.
Costs = list[list[Annotated[float, Meta(ge=-LARGEST_COST)]]] | None


class Record(Struct, gc=False, omit_defaults=True):
    """Records form no cycles, so the garbage collector need not track a large tree's."""


class ReadingRecord(Record):
    spellings: dict[str, str]
    blanks: tuple[str, ...]
    decimal: Annotated[str, Meta(pattern=r"\A[.,]\Z")]
    day_first: bool | None
    trimmings: tuple[str, ...]
    headers: tuple[str, ...] = ()
    #: Since version 2.
    time_of_day: bool = False
    #: Since version 3.
    first_year: Annotated[int, Meta(ge=1, le=9900)] = 1969
    utc_offset: Annotated[int, Meta(gt=-1440, lt=1440)] | None = None
    has_times: bool = False
    has_flags: bool = False
    unit: Annotated[str, Meta(max_length=8)] = ""
    typical_size: Size = None


class ColumnRecord(Record):
    name: str
    kind: Kind
    levels: tuple[str, ...]
    has_blanks: bool
    reading: ReadingRecord


class SchemaRecord(Record):
    target: str
    classes: tuple[str | bool | int | float, ...]
    columns: Annotated[list[ColumnRecord], Meta(min_length=1)]
    positive: Index | None = None
    weight: str | None = None
    #: Since version 3.
    steps: tuple[PrepareStep, ...] = ()
    raw_columns: tuple[ColumnRecord, ...] = ()
    target_unit: Annotated[str, Meta(max_length=8)] = ""
    weight_is_exposure: bool = False
    target_size: Size = None


class SplitRecord(Record):
    feature: Index
    cuts: tuple[float, ...]
    levels: tuple[Index, ...] | None
    branch_of: Annotated[tuple[Index, ...], Meta(min_length=1)]
    blank_shares: Annotated[tuple[Amount, ...], Meta(min_length=2)]


class NodeRecord(Record):
    id: Annotated[int, Meta(ge=0, lt=2**24)]
    n_rows: Amount
    weight: Amount
    class_rows: tuple[Amount, ...]
    class_weights: tuple[Amount, ...]
    value: tuple[Answer, ...]
    impurity: Annotated[float, Meta(ge=-1e-9)]
    stop: Annotated[int, Meta(ge=0, le=int(max(Stop)))]
    #: The statistic, its two degrees of freedom, and log p.
    test: tuple[float, float, float, Annotated[float, Meta(le=0)]] | None = None
    edited: bool = False
    #: The weight column's totals, by class.
    sampled: tuple[Amount, ...] = ()
    split: SplitRecord | None = None
    children: tuple[Index, ...] = ()
    #: Since version 3. Where a bound holds `value`: its last entry as the node's own rows give it.
    unbounded: Answer | None = None
    #: What the user calls a leaf. Since version 3.
    name: Annotated[str, Meta(max_length=LONGEST_LEAF_NAME)] = ""


class SearchRecord(Record):
    max_depth: Index
    min_leaf: Index
    finished: bool


class TreeRecord(Record, tag_field="kind", tag="tree"):
    costs: Costs
    criterion: str
    smoothed: bool
    nodes: Annotated[list[NodeRecord], Meta(min_length=1)]
    tests_columns: bool = False
    #: Since version 2.
    search: SearchRecord | None = None
    #: Since version 3. A direction for each column, if any is monotone.
    monotone: tuple[Annotated[int, Meta(ge=-1, le=1)], ...] = ()


class ConditionRecord(Record):
    feature: Index
    low: float | None
    high: float | None
    levels: list[Index] | None


class RuleRecord(Record):
    conditions: Annotated[list[ConditionRecord], Meta(min_length=1)]
    answer: Index
    covered: Amount
    correct: Amount


class RuleSetRecord(Record, tag_field="kind", tag="rules"):
    costs: Costs
    rules: list[RuleRecord]
    default: Index
    prior: list[Amount]


class EnsembleRecord(Record, tag_field="kind", tag="ensemble"):
    costs: Costs
    members: Annotated[list[TreeRecord | RuleSetRecord], Meta(min_length=1)]


class FactorRecord(Record):
    feature: Index
    sign: Annotated[int, Meta(ge=-1, le=1)]
    knot: float
    level: Annotated[int, Meta(ge=BLANK)] | None


class MarsRecord(Record, tag_field="kind", tag="mars"):
    costs: Costs
    terms: Annotated[list[list[FactorRecord]], Meta(min_length=1)]
    coefficients: list[list[float]]
    fills: list[float]
    ranges: list[tuple[float, float]]
    credit: list[Amount]
    #: None where it is infinite.
    gcv: Amount | None


ModelRecord = TreeRecord | RuleSetRecord | EnsembleRecord | MarsRecord


class CutoffRecord(Record):
    positive: Index
    least: Annotated[float, Meta(ge=0, le=1)]


class ModelFile(Record):
    format: str
    version: int
    schema: SchemaRecord
    model: ModelRecord
    #: Since version 2.
    cutoff: CutoffRecord | None = None
