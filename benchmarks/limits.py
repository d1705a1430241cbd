"""How soon a file past each limit is refused, in a process that may not take over 2 GB."""

import io
import multiprocessing
import resource
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import openpyxl  # type: ignore[import-untyped]
import pandas as pd

from benchmarks.timing import megabytes, print_table
from dtree_core import DataError, read_table
from tests.reading.reader import ods_with_far_cell, with_part

CAP = 2 * 2**30


def _sheet(n_rows: int, n_columns: int) -> bytes:
    openpyxl.Workbook().save(file := io.BytesIO())
    row = "".join(f'<c r="{chr(65 + i)}#"><v>1</v></c>' for i in range(n_columns))
    rows = "".join(f'<row r="#">{row}</row>'.replace("#", str(i + 1)) for i in range(n_rows))
    xml = f"<worksheet><sheetData>{rows}</sheetData></worksheet>".encode()
    return with_part(file.getvalue(), "xl/worksheets/sheet1.xml", lambda _: xml)


def _files() -> Iterator[tuple[str, bytes]]:
    yield "CSV, 202 MB", b"a,b\n" + b"1,2\n" * 53_000_000
    yield "CSV, 49M rows", b"a,b\n" + b"1,2\n" * 49_000_000
    yield "CSV, 30M quoted rows", b"a,b\n" + b'"x",2\n' * 30_000_000
    yield "Spaced text, 49M rows", b"a b\n" + b"1 2\n" * 49_000_000
    wide = pd.DataFrame(np.ones((1000, 2100))).add_prefix("c")
    yield "CSV, 2,100 columns", wide.to_csv(index=False).encode()
    yield "Parquet, 6M rows", pd.DataFrame({"a": np.zeros(6_000_000)}).to_parquet()
    book = openpyxl.Workbook()
    book.active["Z1048576"] = 1
    book.save(file := io.BytesIO())
    yield "xlsx, one far cell", file.getvalue()
    yield "xlsx, 6M cells", _sheet(300_000, 20)
    yield "xlsx, 12M cells", _sheet(600_000, 20)
    yield "ods, one far cell", ods_with_far_cell()


def _refusal(path: Path) -> dict[str, str]:
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))
    start = time.perf_counter()
    try:
        read_table(path)
    except DataError as error:
        return {
            "seconds": f"{time.perf_counter() - start:.2f}",
            "peak MB": f"{megabytes('VmHWM'):.0f}",
            "limit": str(error).partition("limit of ")[2].partition(". ")[0] or str(error),
        }
    return {"limit": "NOT REFUSED"}


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, raw in _files():
            (path := Path(folder, "table")).write_bytes(raw)
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                rows.append({"file": name, **pool.submit(_refusal, path).result()})
    print_table(rows)
