"""Reading a clean CSV file of 1,000,000 × 20, with four decimals, against pandas."""

import io
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks import tables
from benchmarks.timing import extra_memory, in_turns, print_table
from dtree_core import read_table


def csv_bytes(frame: pd.DataFrame) -> bytes:
    file = io.BytesIO()
    csv.write_csv(
        pa.Table.from_pandas(frame.round(4), preserve_index=False),
        file,
        csv.WriteOptions(quoting_header="none"),
    )
    return file.getvalue()


def _reading(read: Callable[[Path], Any], path: Path) -> Callable[[], Any]:
    return partial(read, path)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        size = path.write_bytes(csv_bytes(tables.classes(1_000_000).X)) / 2**20
        readers: dict[str, Callable[[Path], Any]] = {
            "read_table": read_table,
            "pandas": pd.read_csv,
        }
        seconds = in_turns(*(partial(read, path) for read in readers.values()))
        print_table(
            [
                {
                    f"{size:.0f} MB file": name,
                    "seconds": f"{taken:.2f}",
                    "extra MB": f"{extra_memory(partial(_reading, read, path)):.0f}",
                }
                for (name, read), taken in zip(readers.items(), seconds, strict=True)
            ]
        )
