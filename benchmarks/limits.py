"""Inputs at and past each limit, each in a process with a cap on its memory and its time."""

import gzip
import io
import json
import multiprocessing
import os
import re
import resource
import struct
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat

import dtree_core as dt
from benchmarks import tables
from benchmarks.timing import megabytes, print_table
from dtree_core import DataError, read_table
from dtree_core.model_selection.experiment import Problem, make_experiment
from dtree_core.project.file import from_file
from dtree_core.recipes.recipe import recipes_to_compare
from dtree_core.schema import Task
from dtree_core.training.comparison_memory import fits_in_memory, without_large_outputs
from dtree_core.training.fitting import train
from dtree_core.training.leaderboard import leaderboard
from dtree_ui.runtime.memory import release_memory
from tests.core.io.read.reader import ods_with_far_cell, with_part, zipped

T = TypeVar("T")

ROOT = Path(__file__).parents[1]
#: Bytes, and seconds of processor time, which allow for compiling.
CAP, MOST_SECONDS = 2 * 2**30, 600
#: The megabytes that the dashboard's server holds before any upload.
SERVER = 380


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
    yield "xpt in gzip, 40M cells", gzip.compress(xport[:-80] + xport[-80:-16] * 5_000_000, 1)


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


def _twenty_million_cells() -> bytes:
    """Return 100,000 × 200 cells in under 20 MB, so that no other limit refuses them."""
    names = ",".join(f"c{i}" for i in range(200)).encode()
    return names + b"\n" + (b"1,2,3,4,5,6" + b"," * 194 + b"\n") * 100_000


def _long_history() -> bytes:
    raw = (ROOT / "tests/core/project/files/titanic.dtree").read_bytes()
    project = json.loads(zipfile.ZipFile(io.BytesIO(raw)).read("project.json"))
    project["history"] = [min(project["history"], key=lambda step: len(str(step)))] * 100_000
    return with_part(raw, "project.json", lambda _: json.dumps(project).encode())


def _read_on_community_cloud(path: Path) -> None:
    settings = re.findall(
        r'^(DTREE_MAX_\w+) = "(\d+)"', (ROOT / "docs/deploy.md").read_text(), re.M
    )
    os.environ.update(settings)
    read_table(path)


def _open_project(path: Path) -> None:
    from_file(path.read_bytes())


def _refusal(read: Callable[[Path], object], path: Path) -> dict[str, str]:
    start, cpu_start = time.perf_counter(), time.process_time()
    try:
        read(path)
    except DataError as error:
        return {
            "seconds": f"{time.perf_counter() - start:.2f}",
            "CPU seconds": f"{time.process_time() - cpu_start:.2f}",
            "peak MB": f"{megabytes('VmHWM'):.0f}",
            "limit": str(error).partition("limit of ")[2].partition(". ")[0] or str(error),
        }
    return {"limit": "NOT REFUSED"}


def _start_weighing() -> float:
    release_memory()
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    return megabytes("VmRSS")


def _comparison(n_rows: int) -> dict[str, str]:
    """Run the Compare page's work on 200 classes, after a small run that loads compiled code."""

    def compare(n_rows: int, n_classes: int) -> list[str]:
        table = tables.classes(n_rows, 12, n_classes)
        frame = table.X.assign(y=table.y)
        experiment = make_experiment(frame, Problem("y", Task.CLASSIFICATION, tuple(frame)))
        fits, skipped = [], []
        for recipe in recipes_to_compare(experiment):
            if fits_in_memory(recipe, experiment):
                fits.append(without_large_outputs(train(recipe, experiment)))
                release_memory()
                leaderboard(fits, recipe.scores[0])
            else:
                skipped.append(recipe.title)
        return skipped

    compare(200, 3)
    before, start = _start_weighing(), time.process_time()
    skipped = compare(n_rows, 200)
    return {
        "CPU seconds": f"{time.process_time() - start:.0f}",
        f"peak MB, with the server's {SERVER}": f"{SERVER + megabytes('VmHWM') - before:.0f}",
        "skipped": "; ".join(skipped),
    }


def _memory_for_levels(name: str, n_rows: int) -> float:
    """Return a fit's extra megabytes, where each row draws one of 100,000 very unequal levels."""
    rng = np.random.default_rng(0)
    codes = (100_000 ** rng.random(n_rows)).astype(int)
    X = pd.DataFrame(rng.normal(size=(n_rows, 3))).add_prefix("x")
    y = np.digitize(X.x0 + X.x1 * X.x2 + rng.normal(size=100_000)[codes], [-1, -0.3, 0.3, 1])
    X["level"] = pd.Series(codes).astype(str)
    getattr(dt, name)().fit(X[:300], y[:300])
    before = _start_weighing()
    getattr(dt, name)().fit(X, y)
    return megabytes("VmHWM") - before


def _cap() -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))


def _capped(work: Callable[[], T]) -> T:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _cap) as pool:
        return pool.submit(work).result()


def _refused(name: str, raw: bytes, read: Callable[[Path], object] = read_table) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "table")).write_bytes(raw)
        return {"file": name, **_capped(partial(_refusal, read, path))}


def _growth_with_rows(name: str) -> dict[str, str]:
    few, many = (_capped(partial(_memory_for_levels, name, n)) for n in (30_000, 300_000))
    figures = {"30k rows, MB": few, "300k rows, MB": many, "ratio": many / few}
    return {"100,000 levels": name} | {key: f"{value:.1f}" for key, value in figures.items()}


def main() -> None:
    print_table(
        [
            *(_refused(name, raw) for name, raw in _files()),
            _refused(
                "CSV, 20M cells, on the Cloud", _twenty_million_cells(), _read_on_community_cloud
            ),
            _refused("Project, 100,000 steps", _long_history(), _open_project),
        ]
    )
    print_table(
        [
            {"Compare, 200 classes": f"{n_rows:,} rows", **_capped(partial(_comparison, n_rows))}
            for n_rows in (10_000, 20_000, 50_000)
        ]
    )
    print_table([_growth_with_rows(f"{name}Classifier") for name in ("C50", "C45", "ID3", "CHAID")])
