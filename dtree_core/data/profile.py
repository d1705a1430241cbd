"""What each column of a table holds, which columns cannot help a model, and what to predict.

Beside blank and constant columns, these are left out:

- Identifiers and free text: text that differs on 90% of at least 20 rows, or mostly different
  values under a name such as `id` or `customerID`.
- Such a column is said to be numbers or dates read as categories if 90% of its first 200 values are
  numbers or dates, and none is a code.
- Row numbers: whole numbers that count up by one, under a name such as `no`, or from 0 or 1 over at
  least 30 rows, or from any start over at least 1,000 rows.

Other whole numbers that nearly all differ stay in, and are flagged.
"""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from dtree_core.data import notes
from dtree_core.data.kinds import TIME, content_of, kind_of
from dtree_core.io.pandas_conventions import TEXT
from dtree_core.io.read import as_dates
from dtree_core.io.read.values.date_forms import looks_like_date
from dtree_core.io.read.values.number_columns import is_code
from dtree_core.io.read.values.numbers import parse_number
from dtree_core.schema import Kind, Reading, Task, level_text
from dtree_core.text.notes import Note

N_BARS = 12
#: Whole numbers with at most this many values are taken for class codes.
MOST_CODED_CLASSES = 10
#: In a shorter table, values all differ by chance.
_ENOUGH_ROWS = 20
_NEARLY_ALL = 0.9

_ID_WORDS = {"id", "uuid", "guid", "identifier", "identifiant", "matricule", "key", "ref"}
_NUMBERING_WORDS = {"no", "nr", "num", "number", "numéro", "numero", "code", "n°", "row"}
#: Names of what tells one person from another, and says nothing of what they will do.
_PERSONAL = re.compile(
    r"((first|last|given|family|full|middle) ?|sur|fore)name|pr[eé]nom|nom de famille"
    r"|(t[eé]l[eé]|cell ?|mobile )?phone( number| no)?|t[eé]l|mobile|fax|e ?mail( address)?"
    r"|ssn|iban"
)
#: A long number under such a name is a quantity.
_QUANTITY_WORDS = {
    "amount", "total", "revenue", "sales", "price", "cost", "value", "budget", "income", "salary",
    "assets", "gdp", "gross", "population", "count", "size", "bytes", "views", "area", "volume",
    "time", "timestamp", "date", "montant", "prix", "turnover", "cap", "capital", "capitalisation",
    "capitalization", "worth", "wealth", "net", "profit", "earning", "ebit", "ebitda", "equity",
    "debt", "liabilities", "balance", "cash", "deposit", "spend", "spending", "expense",
    "expenditure", "funding", "investment", "valuation", "export", "import", "sum", "usd", "eur",
    "gbp", "jpy", "affaires", "umsatz", "betrag",
}  # fmt: skip
_WEIGHT_WORDS = {"weight", "weights", "wt", "wgt", "poids", "pondération", "ponderation"}
#: Names that no weight of a thing has, so that their values can be of any size.
_SURVEY_WEIGHT = re.compile(
    r"(sampling|survey|design) weights?|(final|sample|sampling|survey|design) wg?t|wg?t final"
    r"|fnlwgt|pweight|pond[eé]ration"
)


@dataclass(frozen=True)
class ColumnProfile:
    name: str
    kind: Kind
    n_blank: int
    n_distinct: int
    #: Rows in each equal-width bin, or in each of the commonest categories.
    histogram: tuple[int, ...]
    #: The range, or the commonest categories.
    summary: str
    #: Why the column is left out by default, if it is.
    left_out: Note | None
    #: A warning about a column that stays in.
    caution: Note | None


def profile(frame: pd.DataFrame) -> list[ColumnProfile]:
    return [profile_column(values) for values in _columns(frame)]


def profile_column(values: pd.Series) -> ColumnProfile:
    known, kind = values.dropna(), kind_of(values)
    n_distinct = known.nunique()
    if kind in (Kind.NUMERIC, Kind.DATE) and n_distinct:
        histogram, summary = _spread(known, n_distinct)
    else:
        counts = known.value_counts(sort=kind is not Kind.ORDINAL).head(N_BARS)
        histogram = counts.tolist()
        summary = ", ".join(map(level_text, counts.index[:4])) + (", …" if n_distinct > 4 else "")
    reason = _why_left_out(known, len(values), n_distinct)
    may_be_id = not reason and is_whole(known) and _nearly_unique(known, n_distinct)
    return ColumnProfile(
        name=str(values.name),
        kind=kind,
        n_blank=len(values) - len(known),
        n_distinct=n_distinct,
        histogram=tuple(histogram),
        summary=summary,
        left_out=reason,
        caution=notes.column_may_be_identifier() if may_be_id else None,
    )


def left_out(frame: pd.DataFrame) -> dict[str, Note]:
    """The columns that a model should not use by default, each with the reason."""
    reasons = {}
    for values in _columns(frame):
        known = values.dropna()
        if reason := _why_left_out(known, len(values), known.nunique()):
            reasons[str(values.name)] = reason
    return reasons


def guess_task(series: pd.Series) -> Task:
    """Regression for numbers, unless they are a few whole values that repeat."""
    if kind_of(series) is not Kind.NUMERIC:
        return Task.CLASSIFICATION
    known = series.dropna()
    n_distinct = known.nunique()
    coded = is_whole(known) and n_distinct <= min(MOST_CODED_CLASSES, len(known) / 2)
    return Task.CLASSIFICATION if coded or n_distinct <= 2 else Task.REGRESSION


def _columns(frame: pd.DataFrame) -> list[pd.Series]:
    # Without attrs, which every operation on a column would deep-copy.
    return [values for _, values in pd.DataFrame(frame, copy=False).items()]


def _spread(known: pd.Series, n_distinct: int) -> tuple[list[int], str]:
    is_date, is_time = kind_of(known) is Kind.DATE, content_of(known) == TIME
    known = as_dates(known, Reading(time_of_day=True)) if is_time else known
    numbers = (
        known.dt.tz_localize(None).dt.as_unit("us").astype("int64") if is_date else known
    ).to_numpy(np.float64)

    def text(number: float) -> str:
        if is_time:
            return f"{np.datetime64(int(number), 'us').item():%H:%M}"
        if is_date:
            return str(np.datetime64(int(number), "us").astype("datetime64[D]"))
        return f"{number:,.0f}" if 10_000 <= abs(number) < 1e15 else f"{number:.6g}"

    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers):
        return [], ""
    low, high = numbers.min(), numbers.max()
    summary = text(low) if low == high else f"{text(low)} to {text(high)}"
    if n_distinct <= N_BARS:
        return np.unique(numbers, return_counts=True)[1].tolist(), summary
    edges = np.linspace(low, high, N_BARS + 1)
    counts = np.bincount(np.searchsorted(edges[1:-1], numbers, side="right"), minlength=N_BARS)
    return counts.tolist(), summary


def is_whole(known: pd.Series) -> bool:
    if kind_of(known) is not Kind.NUMERIC:
        return False
    numbers = known.to_numpy(np.float64)
    return bool((numbers == np.rint(numbers)).all())


def _nearly_unique(known: pd.Series, n_distinct: int) -> bool:
    return len(known) >= _ENOUGH_ROWS and n_distinct >= _NEARLY_ALL * len(known)


def _why_texts_differ(texts: list[str], *, named_id: bool) -> Note:
    if not named_id and not any(map(is_code, texts)):
        if sum(parse_number(text) is not None for text in texts) >= _NEARLY_ALL * len(texts):
            return notes.column_is_unread_numbers()
        if sum(map(looks_like_date, texts)) >= _NEARLY_ALL * len(texts):
            return notes.column_is_unread_dates()
    wordy = sum(text.count(" ") for text in texts) >= 3 * len(texts)
    return notes.column_is_free_text() if wordy else notes.column_is_identifier()


def name_words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+°?", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()) or [""]


def is_named_as_id(name: str) -> bool:
    words = name_words(name)
    return words[-1] in _ID_WORDS or words[0] == "id"


def looks_like_weights(values: pd.Series) -> bool:
    """Named so, and averaging about 1, which the weight of a person or a car does not."""
    words = name_words(str(values.name))
    is_surely = bool(_SURVEY_WEIGHT.fullmatch(" ".join(words)))
    if not (is_surely or _WEIGHT_WORDS.intersection(words)) or kind_of(values) != Kind.NUMERIC:
        return False
    numbers = values.to_numpy(np.float64, na_value=np.nan)
    is_positive = bool(len(numbers) and (numbers > 0).all())
    return is_positive and (is_surely or bool(0.8 <= numbers.mean() <= 1.25))


def _why_left_out(known: pd.Series, n_rows: int, n_distinct: int) -> Note | None:
    if n_distinct == 0:
        return notes.column_is_blank()
    # One value and some blanks is a tick box, which a tree can use.
    if n_distinct == 1 and len(known) == n_rows:
        return notes.column_is_constant()
    name = str(known.name)
    words = name_words(name)
    mostly_unique = n_distinct >= _NEARLY_ALL * len(known) and len(known) > 2
    named_id = is_named_as_id(name) or words == ["index"]
    unnamed = bool(re.fullmatch(r"column 1|Unnamed: 0", name))

    # "Phone" may also say whether there is one.
    is_varied = n_distinct >= _ENOUGH_ROWS or (n_distinct > 2 and 2 * n_distinct > len(known))
    if is_varied and _PERSONAL.fullmatch(" ".join(words)):
        return notes.column_is_named_as_identifier()
    if kind_of(known) is Kind.NOMINAL:
        if _nearly_unique(known, n_distinct) or (mostly_unique and named_id):
            return _why_texts_differ(known.head(200).astype(TEXT).tolist(), named_id=named_id)
    elif is_whole(known):
        counts_up = len(known) == n_rows and bool((np.diff(known.to_numpy()) == 1).all())
        from_start = counts_up and known.iloc[0] in (0, 1)
        numbering = named_id or unnamed or words[-1] in _NUMBERING_WORDS or words == ["n°"]
        # A shorter run from another start may well be years.
        if (from_start and n_rows >= 30) or (counts_up and (numbering or n_rows >= 1000)):
            return notes.column_is_row_numbers()
        if named_id and (mostly_unique or n_distinct >= max(_ENOUGH_ROWS, len(known) / 2)):
            return notes.column_is_named_as_identifier()
        long = len({len(str(int(end))) for end in (known.min(), known.max())}) <= 2
        if numbering and _nearly_unique(known, n_distinct) and long and known.min() >= 10_000:
            return notes.column_is_identifier()
        if mostly_unique and _are_serial_numbers(known) and not _names_a_quantity(words):
            return notes.column_is_identifier()
    return None


def _names_a_quantity(words: list[str]) -> bool:
    """Return whether a name is that of an amount, as `deposits` is and `deposit_no` is not."""
    stems = {*words, *(word.removesuffix("s") for word in words)}
    return words[-1] not in _NUMBERING_WORDS and not _QUANTITY_WORDS.isdisjoint(stems)


def _are_serial_numbers(known: pd.Series) -> bool:
    """Return whether all have the same eight or more digits, and are not rounded as sums are."""
    low, high = int(known.min()), int(known.max())
    return low >= 10**7 and len(str(low)) == len(str(high)) and (known % 100 == 0).mean() < 0.5
