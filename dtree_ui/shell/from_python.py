"""Open the dashboard on a DataFrame, from a notebook or a script."""

import os
import socket
import subprocess
import sys
import time
import webbrowser
from contextlib import suppress
from threading import Thread
from typing import Any

import pandas as pd
import psutil

from dtree_core.data.inputs import as_frame
from dtree_core.errors import DataError
from dtree_core.models.model import Model, checked_model
from dtree_core.project.file import SUFFIX, to_file
from dtree_core.project.problems import first_problem
from dtree_core.project.project import Project
from dtree_core.project.tables import Source, load
from dtree_core.schema import level_text
from dtree_ui.session import FILES_IN_MEMORY, START_FILE

_HOST = "127.0.0.1"
_SECONDS_TO_START = 120


class Dashboard:
    """A dashboard that runs until `stop`, or until the program that opened it ends."""

    def __init__(self, url: str, process: "subprocess.Popen[bytes]") -> None:
        self.url, self._process = url, process
        _running.append(self)  # Python warns of a process that is let go of while it runs.

    def __repr__(self) -> str:
        is_running = self._process.poll() is None
        return f"Decision Tree Lab at {self.url}" if is_running else "A stopped dashboard"

    def stop(self) -> None:
        if self in _running:
            self._process.kill()
            self._process.wait()
            _running.remove(self)


_running: list[Dashboard] = []


def open_dashboard(
    table: Any,
    model: Model | None = None,
    *,
    target: str | None = None,
    port: int | None = None,
    browser: bool = True,
    wait: bool | None = None,
) -> Dashboard:
    """Open the dashboard on a table. It listens on this computer only.

    Parameters
    ----------
    table : pandas, polars or Arrow table
        With the target among its columns. Its index is left out.
    model : model or fitted estimator, default=None
        It opens as a saved model does: on Tree, Predict and Export.
    target : str, default=None
        The column to predict. By default the model's, or else a guess.
    port : int, default=None
        By default a free one. The browser keeps a copy of the work only if you name the port.
    browser : bool, default=True
        Whether to open the address in a browser.
    wait : bool, default=None
        Whether to return only at Ctrl+C. By default a script waits, and a notebook does not.

    Returns
    -------
    Dashboard
        With `url` and `stop()`.
    """
    project = _project_of(as_frame(table), None if model is None else checked_model(model), target)
    raw, free_port = to_file(project), _free_port(port)
    # A browser files its copies by port, so nobody could reach or remove one of a random port.
    process = _start_server(len(raw), free_port, {} if port else {"DTREE_BROWSER_COPY": "0"})
    dashboard = Dashboard(f"http://{_HOST}:{free_port}/{'' if model is None else 'tree'}", process)
    try:
        assert process.stdin
        with suppress(OSError), process.stdin as pipe:  # It fails if the server has ended already.
            pipe.write(raw)
        _wait_until_up(process, free_port)
    except BaseException:
        dashboard.stop()
        raise
    if browser:
        webbrowser.open(dashboard.url)
    if not hasattr(sys, "ps1") if wait is None else wait:
        with suppress(KeyboardInterrupt):
            print(f"{dashboard}. Press Ctrl+C to stop it.", flush=True)
            while process.poll() is None:  # On Windows, Ctrl+C does not interrupt `process.wait`.
                time.sleep(0.2)
        dashboard.stop()
    return dashboard


def _project_of(frame: pd.DataFrame, model: Model | None, target: str | None) -> Project:
    # The reader types a file's texts afresh, and would take a Categorical's codes for numbers.
    kinds = {
        str(name): "text"
        for name, dtype in frame.dtypes.items()
        if isinstance(dtype, pd.CategoricalDtype) and not dtype.ordered
    }
    loaded = load(Source("table.parquet", _as_parquet(frame)), {"kinds": kinds or None})
    if target is None and model and model.schema.target in loaded.columns:
        target = model.schema.target
    if target is not None and str(target) not in loaded.columns:
        raise DataError(f"The table has no column {target!r}.")
    project = Project.start(loaded, first_problem(loaded, None if target is None else str(target)))
    return project.open_model(model, "From Python") if model else project


def _as_parquet(frame: pd.DataFrame) -> bytes:
    """Return the frame as a Parquet file.

    It keeps the columns' types, but has none for a mixture, an interval or a period.
    """
    if len(set(map(str, frame.columns))) < frame.shape[1]:
        raise DataError("Two columns have the same name. Rename one of them.")
    columns = {}
    for name, values in frame.items():
        if isinstance(values.dtype, pd.PeriodDtype):
            values = values.dt.start_time
        elif isinstance(values.dtype, pd.CategoricalDtype):
            values = values.cat.rename_categories(level_text)
        elif values.dtype == object or isinstance(values.dtype, pd.IntervalDtype):
            values = values.astype(object).map(level_text, na_action="ignore")
        columns[str(name)] = values.reset_index(drop=True)
    return pd.DataFrame(columns).to_parquet(index=False)


def _free_port(wanted: int | None) -> int:
    try:
        with socket.create_server((_HOST, wanted or 0)) as probe:
            return probe.getsockname()[1]
    except OSError as error:
        raise DataError(f"Port {wanted} is in use, or not allowed. Choose another.") from error


def _start_server(n_bytes: int, port: int, settings: dict[str, str]) -> "subprocess.Popen[bytes]":
    """Return a process that waits for a project file of this length on its standard input."""
    code = f"import {__name__} as m; m._serve({os.getpid()}, {n_bytes}, {port})"
    # In a group of its own, it is not stopped when a notebook interrupts some other cell.
    return subprocess.Popen(
        [sys.executable, "-c", code],
        env=os.environ | settings,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _wait_until_up(process: "subprocess.Popen[bytes]", port: int) -> None:
    deadline = time.monotonic() + _SECONDS_TO_START
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex((_HOST, port)) == 0:
                return
        time.sleep(0.1)
    raise RuntimeError("The dashboard did not start. Run `dtree-lab` in a terminal to see why.")


def _serve(caller_id: int, n_bytes: int, port: int) -> None:
    """Run the dashboard, in the server's process, until the caller ends."""
    # This is the only read, and no other thread runs yet. On Windows, a read that is pending on
    # standard input blocks the import of NumPy and SciPy (github.com/numpy/numpy/issues/24290).
    name = os.environ[START_FILE] = f"table{SUFFIX}"
    FILES_IN_MEMORY[name] = sys.stdin.buffer.read(n_bytes)
    Thread(target=_end_with, args=[caller_id], daemon=True).start()
    from dtree_ui.shell.launcher import serve

    serve([f"--server.address={_HOST}", f"--server.port={port}", "--server.headless=true"])


def _end_with(caller_id: int) -> None:
    with suppress(psutil.NoSuchProcess):
        caller = psutil.Process(caller_id)
        while caller.is_running() and caller.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(0)
