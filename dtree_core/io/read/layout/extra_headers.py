"""The further header rows that survey tools, Orange and Markdown write under the column names."""

import re
from collections.abc import Sequence

from dtree_core.io.read.layout.row import Row

_QUALTRICS_ID = re.compile(r"""\{ ?["']ImportId["']""")
_RULE = re.compile(r":?-{3,}:?|:-+:?|-+:")
_SURVEY_LABELS = {"Response", "Open-Ended Response"}
_ORANGE_TYPES = {"continuous", "discrete", "string", "time", "text"}
_ORANGE_LETTERS = {"c", "d", "s", "t", ""}
_ORANGE_ROLES = {"class", "meta", "ignore", "weight"}
_ORANGE_FLAG = re.compile(r"class|meta|ignore|weight|[cmiw]|\S+=\S*")


def n_extra_headers(below: Sequence[Row]) -> int:
    """How many of the rows that follow the names are headers too. None of them is empty."""
    for position, row in enumerate(below[:2], 1):
        if all(_QUALTRICS_ID.match(row.cell(i)) for i in row.filled):
            return position
    if len(below) < 2:
        return 0
    if len(below[0].filled) > 1 and all(_RULE.fullmatch(below[0].cell(i)) for i in below[0].filled):
        return 1
    return _n_orange_headers(below) or int(is_survey_header(below[0], below[1:]))


def is_survey_header(row: Row, body: Sequence[Row]) -> bool:
    """Nothing above the respondents' numbers, and a label that is no one's answer."""
    labelled = [i for i in row.filled if row.cell(i) in _SURVEY_LABELS]
    return not row.cell(0) and any(not _recurs(row, i, body) for i in labelled)


def _n_orange_headers(below: Sequence[Row]) -> int:
    """A row of types, in which a list of levels is one, then a row of roles that may be empty."""
    types, after = below[0], below[1]
    texts = [types.cell(i) for i in range(len(types.cells))]
    if not all(text in _ORANGE_TYPES | _ORANGE_LETTERS or " " in text for text in texts):
        return 0
    is_typed = any(
        t in _ORANGE_TYPES and not _recurs(types, i, below[1:]) for i, t in enumerate(texts)
    )
    flags = [(i, flag) for i in after.filled for flag in after.cell(i).split()]
    if all(_ORANGE_FLAG.fullmatch(flag) for _, flag in flags):
        has_role = any(
            flag in _ORANGE_ROLES and not _recurs(after, i, below[2:]) for i, flag in flags
        )
        return 2 if is_typed or has_role else 0
    return int(is_typed and after.line == types.line + 2)


def _recurs(row: Row, column: int, body: Sequence[Row]) -> bool:
    return any(other.cell(column) == row.cell(column) for other in body)
