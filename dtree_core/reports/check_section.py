"""Lay out the check of a later file for the report and the workbook, without any of its rows."""

from typing import NamedTuple

from dtree_core.reports.summary import Style, TableColumn
from dtree_core.scoring.check.result import Check
from dtree_core.text.notes import Note
from dtree_core.text.phrases import counted

MOST_SEGMENTS = 50


class CheckSection(NamedTuple):
    title: str
    headline: Note
    details: list[Note]
    about_segments: str
    #: Empty if the file has no row to check.
    segments: list[TableColumn]
    #: A sentence on all the columns, and then one for each that shifted.
    shifts: list[str]


def check_section(check: Check) -> CheckSection:
    n_segments, about = len(check.segment_table), list(map(str, check.about_segments))
    if n_segments:
        about.append(f"Each has its share of the rows, and its {check.rate_name}.")
    if n_segments > MOST_SEGMENTS:
        about.append(f"These are {MOST_SEGMENTS} of {counted(n_segments, 'segment')}.")
    return CheckSection(
        f"Does it still hold on {check.file_name}?",
        check.headline,
        [*check.details, *check.warnings],
        " ".join(about),
        _segments(check) if n_segments else [],
        [*map(str, check.about_shifts), *(shift.sentences for shift in check.shifts)],
    )


def _segments(check: Check) -> list[TableColumn]:
    table = check.notable_segments(MOST_SEGMENTS)
    table["broken"] = table["broken"].map({True: "yes", False: ""})
    is_number = check.segments.positive is None
    name = "Mean" if is_number else "Rate"
    style: Style = "number" if is_number else "share"
    columns: dict[str, tuple[str, Style]] = {
        "rank": ("Rank", "count"),
        "segment": ("Segment", "text"),
        "rule": ("Rule", "text"),
        "rows": ("New rows", "count"),
        "share_then": ("Share then", "share"),
        "share_now": ("Share now", "share"),
        "rate_then": (f"{name} then", style),
        "rate_now": (f"{name} now", style),
        "broken": ("Broke", "text"),
    }
    return [TableColumn(*look, table[key].tolist()) for key, look in columns.items()]
