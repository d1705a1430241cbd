"""Write a plan as an Excel workbook, each sheet from the top down and none to the disk.

A list that is too large for one sheet is offered as CSV instead.
"""

import io
import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from dtree_core.codegen.rules import rules_table, to_rules
from dtree_core.decisions.budget import Budget
from dtree_core.io.write.new_workbook import new_workbook, stored_numbers
from dtree_core.io.write.spreadsheet import typed_label
from dtree_core.models.model import Model
from dtree_core.models.tree import Tree
from dtree_core.reports import notes
from dtree_core.reports.action_list import action_columns
from dtree_core.reports.cells import LONGEST_TEXT, Cells, GivenColumn
from dtree_core.reports.check_section import CheckSection, check_section
from dtree_core.reports.summary import Style, Summary, TableColumn
from dtree_core.scoring.action_list import ActionList
from dtree_core.text.notes import Note, Severity, warnings_among
from dtree_core.work import interruptible, report

#: Of one sheet, under its header.
MOST_ROWS, MOST_COLUMNS = 1_048_575, 16_384
_N_OURS, _CELLS_AT_ONCE = 6, 50_000

_ACCENT, _GREY, _MARK = "#7b5fd0", "#8a8f98", "#d1497a"
_PROSE = {"text_wrap": True, "valign": "top"}
_HEADER = {"bold": True, "bottom": 1, "bg_color": "#ece8f8", **_PROSE}
_WARNING: dict[str, Any] = {"font_color": "#9a4a00"}
#: In characters, and for a line of text, in points.
_FIGURE_WIDTH, _RULE_WIDTH, _TOP_RULE_WIDTH, _LINE = 9, 80, 50, 15
_NAME_WIDTH, _CHART_LINES = 24, 14
#: In characters: what the tallest row shows.
_LONGEST_PARAGRAPH = 2800


def excel_size_warning(listed: ActionList | None) -> Note | None:
    """Return a note on why the workbook will not hold this list, or None if it fits."""
    if listed is None:
        return None
    n_rows, n_columns = len(listed.rows), listed.rows.source.frame.shape[1] + _N_OURS
    n_columns += listed.rows.meets_filter is not None
    if n_rows <= MOST_ROWS and n_columns <= MOST_COLUMNS:
        return None
    return notes.too_large_for_excel(
        n_rows=n_rows, n_columns=n_columns, most_rows=MOST_ROWS, most_columns=MOST_COLUMNS
    )


def make_workbook(summary: Summary) -> bytes:
    listed = summary.account.listed
    written, refusal = io.BytesIO(), excel_size_warning(listed)
    with new_workbook(written) as book:
        cells = Cells(book)
        first = book.add_worksheet("Summary")
        if listed and not refusal:
            _write_rows(cells, book.add_worksheet("List"), listed)
        segments, gains, rules = map(book.add_worksheet, ("Segments", "Gains", "Rules"))
        _write_table(cells, segments, summary.segments(), summary.about_segments())
        _write_gains(cells, gains, summary)
        _write_rules(cells, rules, summary.analysis.fit.model)
        if summary.check:
            _write_check(cells, book.add_worksheet("Check"), check_section(summary.check))
        _write_method(cells, book.add_worksheet("Method"), summary)
        losses = [refusal] if refusal else []
        if cells.n_cut:
            losses.append(notes.texts_cut_short(n_cells=cells.n_cut, most=LONGEST_TEXT))
        _write_summary(cells, first, summary, losses)
        report("Packing the workbook", 0.9)
    return written.getvalue()


class _Page:
    """Paragraphs down a sheet. Excel does not fit a row's height to merged cells, so this does."""

    def __init__(self, cells: Cells, sheet: Any, widths: Sequence[int]) -> None:
        self.cells, self.sheet, self.widths, self.row = cells, sheet, widths, 0
        for column, width in enumerate(widths):
            sheet.set_column(column, column, width)

    def say(self, text: str, size: int = 11, **look: Any) -> None:
        if text:
            lines = _n_lines(text, sum(self.widths) * 11 / size)
            self.sheet.set_row(self.row, lines * _LINE * size / 11 + 3)
            style = self.cells.format(font_size=size, **_PROSE, **look)
            self.sheet.merge_range(self.row, 0, self.row, len(self.widths) - 1, "", style)
            self.cells.write(self.sheet, self.row, [text], [style])
            self.row += 1

    def tell(self, said: Sequence[Note], **look: Any) -> None:
        self.say(" ".join(str(each) for each in said if each.severity is Severity.INFO), **look)
        self.say(" ".join(map(str, warnings_among(said))), **(look | _WARNING))

    def heading(self, text: str) -> None:
        self.sheet.set_row(self.row, 26)
        look = self.cells.format(bold=True, font_size=12, font_color=_ACCENT)
        self.cells.write(self.sheet, self.row, [text], [look])
        self.row += 1

    def table(self, columns: Sequence[TableColumn]) -> None:
        sides = ["left" if each.style == "text" else "right" for each in columns]
        looks = [
            self.cells.format(
                num_format=_number_format(each), align=side, indent=int(side == "left"), **_PROSE
            )
            for each, side in zip(columns, sides, strict=True)
        ]
        headers = [self.cells.format(align=s, indent=int(s == "left"), **_HEADER) for s in sides]
        self._line([each.heading for each in columns], headers)
        for values in interruptible(zip(*(each.values for each in columns), strict=True)):
            self._line(values, looks)

    def _line(self, values: Sequence[Any], looks: Sequence[Any]) -> None:
        pairs = zip(values, self.widths, strict=True)
        lines = max((_n_lines(v, width) for v, width in pairs if isinstance(v, str)), default=1)
        self.sheet.set_row(self.row, lines * _LINE + 2)
        self.cells.write(self.sheet, self.row, values, looks)
        self.row += 1


def _n_lines(text: str, width: float) -> int:
    """Return how many lines the text takes, up to what fits Excel's 409 points for a row."""
    return min(sum(math.ceil(len(line) / width) or 1 for line in text.split("\n")), 18)


def _number_format(column: TableColumn) -> str:
    if column.style != "number":
        return {"count": "#,##0", "share": "0.0%", "lift": "0.00"}.get(column.style, "General")
    sizes = np.abs(np.array(column.values, dtype=np.float64))
    sizes = sizes[np.isfinite(sizes) & (sizes > 0)]
    typical = np.median(sizes) if len(sizes) else 1
    if not 1e-4 <= typical < 1e8:
        return "0.000E+00"
    return ("#,##0." + "0" * (3 - math.floor(math.log10(typical)))).rstrip(".")


def _widths(columns: Sequence[TableColumn], rule_width: int) -> list[int]:
    def width(column: TableColumn) -> int:
        if column.style == "text":
            return min(max(len(str(v)) for v in (column.heading, *column.values)) + 4, rule_width)
        return _FIGURE_WIDTH + 2 * (column.style == "number")

    return list(map(width, columns))


def _write_summary(cells: Cells, sheet: Any, summary: Summary, losses: list[Note]) -> None:
    top = summary.segments(summary.n_top, brief=True)
    widths = _widths(top, _TOP_RULE_WIDTH)
    page = _Page(
        cells, sheet, [widths[0], min(widths[1], _NAME_WIDTH), _TOP_RULE_WIDTH, *widths[3:]]
    )
    page.say(summary.title, 16, bold=True)
    page.tell(summary.findings[:1], size=13, bold=True)
    page.tell([*summary.findings[1:], *losses])
    page.heading("For any other row")
    page.tell(summary.instructions)
    chart = _gains_chart(cells, summary)
    chart.set_size({"width": 7 * sum(page.widths), "height": 20 * _CHART_LINES - 10})
    sheet.insert_chart(page.row, 0, chart, {"y_offset": 6})
    page.row += _CHART_LINES
    page.heading("Segments, best first")
    page.table(top)
    page.tell(summary.about_segments(summary.n_top), size=9)
    page.heading("How far to trust it")
    page.tell(summary.trust)
    page.heading("Method")
    for label, text in summary.method.items():
        page.say(f"{label}: {text}", 10)
    sheet.hide_gridlines(2)
    sheet.set_margins(0.5, 0.5, 0.6, 0.6)
    sheet.print_area(0, 0, page.row - 1, len(top) - 1)
    sheet.fit_to_pages(1, 1)


def _write_check(cells: Cells, sheet: Any, section: CheckSection) -> None:
    page = _Page(cells, sheet, _widths(section.segments, _RULE_WIDTH) or [_RULE_WIDTH] * 2)
    page.say(section.title, 16, bold=True)
    page.tell([section.headline], size=13, bold=True)
    page.tell(section.details)
    if section.segments:
        page.heading("Columns")
        for sentences in section.shifts:
            page.say(sentences)
        page.heading("Segments")
        page.say(section.about_segments)
        page.table(section.segments)
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)


def _write_method(cells: Cells, sheet: Any, summary: Summary) -> None:
    page = _Page(cells, sheet, [_RULE_WIDTH, _RULE_WIDTH])
    for part in textwrap.wrap(summary.methods_paragraph, _LONGEST_PARAGRAPH):
        page.say(part)
    page.heading("References")
    for reference in summary.references:
        page.say(reference)


def _write_table(
    cells: Cells, sheet: Any, columns: Sequence[TableColumn], said: Sequence[Note] = ()
) -> _Page:
    page = _Page(cells, sheet, _widths(columns, _RULE_WIDTH))
    page.table(columns)
    page.row += 1
    page.tell(said)
    sheet.freeze_panes(1, 0)
    sheet.repeat_rows(0)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    return page


def _write_gains(cells: Cells, sheet: Any, summary: Summary) -> None:
    _write_table(cells, sheet, _gains_figures(summary))
    chart = _gains_chart(cells, summary)
    chart.set_size({"width": 640, "height": 400})
    sheet.insert_chart(1, 4, chart)


def _gains_figures(summary: Summary) -> list[TableColumn]:
    """Return the columns of the Gains sheet.

    Where the target adds up to no total, the running mean stands in for the gain.
    """
    gains, shares = summary.account.gains, summary.account.curve_shares
    if summary.analysis.has_gains:
        return [
            TableColumn("Rows acted on", "share", shares.tolist()),
            TableColumn("Gain", "share", gains.gain_within(shares).tolist()),
            TableColumn("At random", "share", shares.tolist()),
        ]
    shares = shares[shares > 0]
    return [
        TableColumn("Rows acted on", "share", shares.tolist()),
        TableColumn("Mean so far", "number", [gains.mean_within(share) for share in shares]),
        TableColumn("At random", "number", [gains.overall] * len(shares)),
    ]


def _gains_chart(cells: Cells, summary: Summary) -> Any:
    """Return a chart that plots the Gains sheet's cells."""
    chart = cells.book.add_chart({"type": "scatter", "subtype": "straight"})
    (shares, model, chance), account = _gains_figures(summary), summary.account

    def add(name: str, column: int, first: int, last: int, **look: Any) -> None:
        x, y = (["Gains", first + 1, each, last + 1, each] for each in (0, column))
        values = (model, chance)[column - 1].values
        # The chart keeps its own copy, for a viewer that reads no cells.
        copies = {"categories_data": shares.values, "values_data": values}
        copies = {key: each[first : last + 1] for key, each in copies.items()}
        chart.add_series({"name": name, "categories": x, "values": y, **copies, **look})

    end = len(shares.values) - 1
    add(
        "Expected" if account.listed else "Past rows",
        1,
        0,
        end,
        line={"color": _ACCENT, "width": 2.25},
    )
    add("At random", 2, 0, end, line={"color": _GREY, "width": 1, "dash_type": "dash"})
    if isinstance(account.plan, Budget) and account.share:
        at, colour = shares.values.index(account.share), {"color": _MARK}
        marker = {"type": "circle", "size": 8, "fill": colour, "border": colour}
        add("Budget", 1, at, at, marker=marker, line={"none": True})
    plain = {"name_font": {"bold": False}, "label_position": "low"}
    whole = {"min": 0, "max": 1, "num_format": "0%"}
    grid = {"major_gridlines": {"visible": True, "line": {"color": "#e6e7ea"}}}
    chart.set_x_axis({"name": "Rows acted on, best first", **plain, **whole})
    chart.set_y_axis(
        {"name": "Gain: share reached", **plain, **grid, **whole}
        if summary.analysis.has_gains
        else {"name": model.heading, **plain, **grid}
    )
    chart.set_chartarea({"border": {"none": True}})
    return chart


def _write_rules(cells: Cells, sheet: Any, model: Model) -> None:
    """Write the rules.

    Where a row can meet several, the text under the table says how they combine.
    """
    columns = []
    for heading, values in rules_table(model).items():
        kind = values.dtype.kind
        is_count = kind in "iu" or (kind == "f" and (values % 1 == 0).all())
        style: Style = "count" if is_count else "number" if kind == "f" else "text"
        columns.append(TableColumn(heading, style, values.tolist()))
    page = _write_table(cells, sheet, columns)
    if not isinstance(model, Tree) or model.splits_fractionally:
        for row, line in enumerate(to_rules(model).split("\n"), page.row):
            cells.write(sheet, row, [line], [None])


def _write_rows(cells: Cells, sheet: Any, listed: ActionList) -> None:
    report("Reading the cells", 0.0)
    texts, frame = listed.rows.source.cells(), listed.rows.source.whole_frame()
    given = [
        GivenColumn.of(each, frame, name) if name in frame else GivenColumn(each.combine_chunks())
        for name, each in texts.items()
    ]
    ours = action_columns(listed, list(texts))
    order, n_short = ours.index.to_numpy(), ours.shape[1] - 1
    style: Style = "number" if listed.ranking.segments.positive is None else "share"
    estimate = _number_format(TableColumn("", style, listed.ranking.estimates[:1000].tolist()))
    formats = ["General"] * (n_short - 1) + [estimate]
    looks = [cells.format(num_format=each, align="center") for each in formats]
    looks += [cells.format(num_format=f) for f in ("General", *(c.number_format for c in given))]
    names, widths = (
        [*ours.columns, *texts],
        [7] * n_short + [_RULE_WIDTH, *(c.width for c in given)],
    )
    widths[n_short - 2] = max(map(len, listed.ranking.segments.labels))
    for column, (name, width) in enumerate(zip(names, widths, strict=True)):
        most = _RULE_WIDTH if column == n_short else 40
        sheet.set_column(column, column, min(max(len(name) + 4, width + 2), most))
    headers = [cells.format(align="center", **_HEADER)] * n_short + [cells.format(**_HEADER)]
    headers += [cells.format(bold=True, bottom=1)] * len(given)
    cells.write(sheet, 0, names, headers)
    answer = 2 if listed.has_answers else None  # A class may be a number.
    step = max(_CELLS_AT_ONCE // len(names), 1)
    for start in range(0, len(order), step):
        report("Writing the rows", 0.9 * start / len(order))
        rows = order[start : start + step]
        columns = [
            stored_numbers(values.to_numpy())
            if values.dtype.kind in "iuf"
            else cells.stored_texts(pa.array(values.tolist()), typed_label if i == answer else str)
            for i, (_, values) in enumerate(ours.iloc[start : start + step].items())
        ]
        sheet.write_block(start + 1, columns + [each.stored(rows, cells) for each in given], looks)
    sheet.freeze_panes(1, 0)
    sheet.repeat_rows(0)
    sheet.autofilter(0, 0, len(order), len(names) - 1)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
