"""`dtree-lab score` on a CSV file of 1,000,000 × 20 against pandas, and a workbook's long list."""

import multiprocessing
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.timing import megabytes, print_table

N_TRAINING, N_SCORED, N_LISTED = 5_000, 1_000_000, 100_000


def _command(*arguments: object) -> None:
    from dtree_core import cli  # Here, so that the time includes it and pandas' memory does not.

    cli.main(list(map(str, arguments)))


def _copy_with_pandas(source: Path, output: Path) -> None:
    pd.read_csv(source).to_csv(output, index=False)


def _measured(work: Callable[..., None], *arguments: object) -> tuple[float, float]:
    work(*arguments)
    return time.process_time(), megabytes("VmHWM")


def _in_new_process(name: str, work: Callable[..., None], *arguments: object) -> dict[str, str]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        seconds, peak = pool.submit(_measured, work, *arguments).result()
    return {"work": name, "processor seconds": f"{seconds:.1f}", "peak MB": f"{peak:.0f}"}


def main() -> None:
    from benchmarks import tables  # It loads scikit-learn, which the new processes do not need.

    table = tables.classes(N_SCORED)
    X, y = table.X.round(4), pd.Series(table.y[:N_TRAINING]).map({0: "no", 1: "yes"})
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        past, few, many, out = (folder / f"{stem}.csv" for stem in ("past", "few", "many", "out"))
        # The rows after the training rows have no target, so they make the workbook's list.
        frames = {past: X[: N_TRAINING + N_LISTED].assign(y=y), few: X[:100], many: X}
        for path, frame in frames.items():
            cells = pa.Table.from_pandas(frame, preserve_index=False)
            csv.write_csv(cells, path, csv.WriteOptions(quoting_header="none"))
        size, project, book = many.stat().st_size / 2**20, folder / "p.dtree", folder / "p.xlsx"
        _command("train", past, "--target", "y", "-o", project)
        _command("export", project, "-o", model := folder / "model.json")
        _command("score", model, few, "-o", out)  # It compiles what the others then load.
        works: dict[str, tuple[Any, ...]] = {
            "score, 100 rows": (_command, "score", model, few, "-o", out),
            f"score, {size:.0f} MB": (_command, "score", model, many, "-o", out),
            "the same, from the project": (_command, "score", project, many, "-o", out),
            "pandas reads and writes it": (_copy_with_pandas, many, out),
            f"workbook, {N_LISTED:,} rows": (_command, "export", project, "-o", book),
        }
        print_table([_in_new_process(name, *work) for name, work in works.items()])
