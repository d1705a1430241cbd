"""How soon a file past each limit is refused, in a process that may not take over 2 GB."""

import gzip
import io
import multiprocessing
import resource
import struct
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat

from benchmarks.timing import megabytes, print_table
from dtree_core import DataError, read_table
from tests.reading.reader import ods_with_far_cell, with_part, zipped

CAP = 2 * 2**30


def _sheet(n_rows: int, n_columns: int) -> bytes:
    openpyxl.Workbook().save(file := io.BytesIO())
    row = "".join(f'<c r="{chr(65 + i)}#"><v>1</v></c>' for i in range(n_columns))
    rows = "".join(f'<row r="#">{row}</row>'.replace("#", str(i + 1)) for i in range(n_rows))
    xml = f"<worksheet><sheetData>{rows}</sheetData></worksheet>".encode()
    return with_part(file.getvalue(), "xl/worksheets/sheet1.xml", lambda _: xml)


def _packed() -> Iterator[tuple[str, bytes]]:
    yield "gzip, 10 GB of one row", gzip.compress(b"1,2\n" * 2_500_000) * 1000
    numbers = pd.DataFrame(np.random.default_rng(0).normal(size=(50_000, 20)).round(3))
    yield "gzip, 400 MB of numbers", gzip.compress(numbers.to_csv().encode(), 6) * 60
    yield "gzip, 49M rows", gzip.compress(b"1,2\n" * 1_000_000) * 49
    raw = zipped({"table.csv": b"1,2\n" * 100_000_000})
    yield "zip, 400 MB", raw
    size_at = raw.rfind(b"PK\1\2") + 24
    for stated in (1000, 299 * 2**20):
        lying = raw[:size_at] + struct.pack("<I", stated) + raw[size_at + 4 :]
        yield f"The same, stating {stated:,} bytes", lying


def _statistical() -> Iterator[tuple[str, bytes]]:
    row = pd.DataFrame(np.ones((1, 8))).add_prefix("c")
    with tempfile.TemporaryDirectory() as folder:
        pyreadstat.write_sav(row, path := Path(folder, "table"), row_compress=True)
        sav = path.read_bytes()
        pyreadstat.write_xport(row, path)
        xport = path.read_bytes()
        pyreadstat.write_sav(pd.DataFrame({"t": ["x" * 250] * 1_300_000}), path, compress=True)
        zsav = path.read_bytes()

    def stating(raw: bytes, n_rows: int) -> bytes:
        return raw[:80] + struct.pack("<i", n_rows) + raw[84:]

    # Compressed, a small whole number is one byte: 100 more than itself.
    sav = sav[: sav.rfind(b"\xe7\x03" + bytes(6)) + 8] + bytes([101]) * 48_000_000
    yield "Compressed sav, 6M rows", stating(sav, 6_000_000)
    yield "The same, not stating its rows", stating(sav, -1)
    yield "zsav, 317 MB", zsav
    yield "The same, stating one row", stating(zsav, 1)
    yield "xpt in gzip, 32M cells", gzip.compress(xport[:-80] + xport[-80:-16] * 4_000_000, 1)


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
    yield from _packed()
    yield from _statistical()


def _refusal(path: Path) -> dict[str, str]:
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))
    start, cpu_start = time.perf_counter(), time.process_time()
    try:
        read_table(path)
    except DataError as error:
        return {
            "seconds": f"{time.perf_counter() - start:.2f}",
            "CPU seconds": f"{time.process_time() - cpu_start:.2f}",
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
