"""Cells that are written in blocks read back as those that XlsxWriter writes one by one."""

import io

import numpy as np
import openpyxl
import pyarrow as pa

from dtree_core.io.write.new_workbook import new_workbook
from dtree_core.io.write.spreadsheet import typed_label
from dtree_core.reports.cells import Cells, GivenColumn

LONG = "x" * 40_000
TEXTS = ["=1+1", ' <r>&"</r> ', "a\nb", "a\x01\uffff", "_x0041_", "", LONG, LONG, "007"]
NUMBERS = [1.0, -0.25, 1e21, np.nan, np.inf, np.nan, 1e-7, 123456789012.0, 0.0]
LABELS = ["TRUE", "1", "FALSE", "0", "-1.5", "007", "a", "1", "TRUE"]


def read_back(write):
    with new_workbook(file := io.BytesIO()) as book:
        cells, sheet = Cells(book), book.add_worksheet()
        looks = [cells.format(num_format=each) for each in ("General", "0.00", "0")]
        cells.write(sheet, 0, ["text", "number", "label"], looks)
        write(cells, sheet, looks)
    rows = openpyxl.load_workbook(file, read_only=True).active
    found = [
        [(c.value, c.data_type, c.number_format) for c in row if c.value is not None]
        for row in rows
    ]
    return found, rows.calculate_dimension(), cells.n_cut


def test_a_block_holds_what_single_cells_would():
    def one_by_one(cells, sheet, looks):
        for row, (text, number, label) in enumerate(zip(TEXTS, NUMBERS, LABELS, strict=True), 1):
            values = [text, number if np.isfinite(number) else text, typed_label(label)]
            cells.write(sheet, row, values, looks)

    def in_blocks(cells, sheet, looks):
        given = [GivenColumn(pa.array(TEXTS)), GivenColumn(pa.array(TEXTS), np.array(NUMBERS))]
        for rows in np.split(np.arange(len(TEXTS)), [2, 5]):
            labels = cells.stored_texts(pa.array(LABELS).take(rows), typed_label)
            sheet.write_block(rows[0] + 1, [*(c.stored(rows, cells) for c in given), labels], looks)

    rows, dimension, n_cut = found = read_back(in_blocks)
    assert found == read_back(one_by_one)
    assert (rows[1][0], dimension, n_cut) == (("=1+1", "s", "General"), "A1:C10", 2)
