"""Writing a new xlsx workbook, row by row, with no file on disk.

XlsxWriter either keeps every cell as an object, or streams its rows to temporary files, which stay
behind if the process is killed. Here they stream to compressed bytes in memory.
"""

import gzip
import io
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_col_to_name
from xlsxwriter.worksheet import Worksheet

from dtree_core.io.write.sheet_xml import escaped
from dtree_core.work import checkpoint

_NO_ROWS, _BYTES_AT_ONCE = b"<sheetData/>", 2**20


@contextmanager
def new_workbook(file: io.BytesIO) -> Iterator[Workbook]:
    """Yield a workbook whose sheets take rows from the top down, then write it to `file`."""
    book = Workbook(without_rows := io.BytesIO(), {"in_memory": True})
    book.worksheet_class = _StreamedSheet
    yield book
    book.close()
    sheets = {f"xl/worksheets/sheet{n}.xml": sheet for n, sheet in enumerate(book.worksheets(), 1)}
    with (
        zipfile.ZipFile(without_rows) as parts,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
    ):
        for name in parts.namelist():
            if name in sheets:
                sheets[name].pack(archive, name, parts.read(name))
            else:
                archive.writestr(name, parts.read(name))


def stored_value(value: str | bool | float) -> str:
    """Return a cell's XML, from after its place and its style. A text is never a formula."""
    if isinstance(value, str):
        return f' t="inlineStr"><is><t xml:space="preserve">{escaped(value)}</t></is></c>'
    return f' t="b"><v>{value:d}</v></c>' if isinstance(value, bool) else f"><v>{value}</v></c>"


def stored_numbers(numbers: np.ndarray) -> pa.Array:
    """Return `stored_value` of each finite number, and null for the others."""
    texts = pa.array(numbers, mask=~np.isfinite(numbers)).cast(pa.string())
    return pc.binary_join_element_wise("><v>", texts, "</v></c>", "")


class _StreamedSheet(Worksheet):
    def _initialize(self, init_data: dict[str, Any]) -> None:
        super()._initialize(init_data)
        self.constant_memory, self._packed_rows = True, io.BytesIO()
        packer = gzip.GzipFile(fileobj=self._packed_rows, mode="wb", compresslevel=1)
        self.fh = self._rows = io.TextIOWrapper(packer, "utf-8", "replace", newline="")

    def write_block(self, row: int, columns: Sequence[pa.Array], looks: Sequence[Any]) -> None:
        """Write rows from `row` down, given each column's stored values. A null is a blank."""
        end = row + len(columns[0])
        self._check_dimensions(end - 1, len(columns) - 1)
        self._write_single_row(end)  # The row above is still waiting.
        numbers = pa.array(np.arange(row, end) + 1).cast(pa.string())
        cells = [
            pc.binary_join_element_wise(
                f'<c r="{xl_col_to_name(i)}', numbers, f'" s="{look._get_xf_index()}"', values, ""
            )
            for i, (values, look) in enumerate(zip(columns, looks, strict=True))
        ]
        rows = pc.binary_join_element_wise(
            '<row r="', numbers, '">', *cells, "</row>", "", null_handling="skip"
        )
        self._rows.write("".join(rows.to_pylist()))

    def _write_optimized_sheet_data(self) -> None:
        self.fh.write(_NO_ROWS.decode())

    def _xml_rich_inline_string(self, string: str, attributes: Any = ()) -> None:
        """XlsxWriter would take any text between `<r>` and `</r>` for its own markup."""
        self._xml_inline_string(string, False, attributes)

    def pack(self, archive: zipfile.ZipFile, name: str, without_rows: bytes) -> None:
        """Add the sheet's XML to the archive, with the rows in their place."""
        before, after = without_rows.split(_NO_ROWS)
        size = len(without_rows) + self._rows.tell()
        self._rows.close()
        self._packed_rows.seek(0)
        with (
            gzip.GzipFile(fileobj=self._packed_rows, mode="rb") as rows,
            archive.open(name, "w", force_zip64=size > zipfile.ZIP64_LIMIT / 2) as part,
        ):
            part.write(before + b"<sheetData>")
            while chunk := rows.read(_BYTES_AT_ONCE):
                checkpoint()
                part.write(chunk)
            part.write(b"</sheetData>" + after)
