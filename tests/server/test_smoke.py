"""The processes start and end. The workflow also runs this file on Windows and macOS."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest

from dtree_ui import open_dashboard
from dtree_ui.runtime import precompiling
from dtree_ui.shell import from_python
from tests.server.client import ask, connected, eventually, read

STAFF = pd.DataFrame({"wage": [1, 2, 8, 9], "left": ["no", "no", "yes", "yes"]})
SCRIPT = """
import pandas as pd, dtree_ui, signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background job ignores it.
dtree_ui.open_dashboard(pd.DataFrame({"a": [1, 2], "b": ["x", "y"]}), browser=False)
"""


@pytest.fixture
def temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    return tmp_path


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_open_dashboard_grows_a_tree_and_writes_no_file(temporary_folder):
    dashboard = open_dashboard(STAFF, target="left", browser=False, wait=False)
    try:
        with connected(dashboard.url) as visitor:
            ask(visitor, page_name="tree")
            drawn = read(visitor)
        assert "wage" in drawn and "browser_store" not in drawn
        assert not list(temporary_folder.iterdir())
        started = psutil.Process(dashboard._process.pid)
        processes = [started, *started.children()]  # On Windows, a venv's Python starts another.
    finally:
        dashboard.stop()
    eventually(lambda: all(map(has_ended, processes)))
    assert repr(dashboard) == "A stopped dashboard"
    dashboard.stop()


@pytest.mark.parametrize("ending", ["kill", "interrupt"])
def test_a_script_waits_and_its_dashboard_ends_with_it(temporary_folder, ending):
    if ending == "interrupt" and sys.platform == "win32":
        pytest.skip("Windows sends Ctrl+C to a whole console, and so to pytest too")
    with subprocess.Popen([sys.executable, "-c", SCRIPT], stdout=subprocess.PIPE) as script:
        try:
            assert b"http://127.0.0.1:" in script.stdout.readline()
            servers = psutil.Process(script.pid).children(recursive=True)
            assert servers and script.poll() is None
            if ending == "interrupt":
                assert os.getpgid(servers[0].pid) != os.getpgid(script.pid)
                script.send_signal(signal.SIGINT)
                assert script.wait(60) == 0
        finally:
            script.kill()
        eventually(lambda: all(map(has_ended, servers)))
    assert not list(temporary_folder.iterdir())


@pytest.mark.parametrize(("port", "switch"), [(None, "0"), (0, "0"), (8765, None)])
def test_only_a_named_port_has_a_copy_and_a_failed_start_is_told(monkeypatch, port, switch):
    def start_and_fail(n_bytes, port, settings):
        switches.append(settings.get("DTREE_BROWSER_COPY"))
        process = subprocess.Popen([sys.executable, "-c", ""], stdin=subprocess.PIPE)
        process.wait()
        return process

    switches = []
    monkeypatch.setattr(from_python, "_free_port", lambda wanted: wanted or 1)
    monkeypatch.setattr(from_python, "_start_server", start_and_fail)
    with pytest.raises(RuntimeError, match="did not start"):
        open_dashboard(STAFF, port=port)
    assert switches == [switch]


def test_the_compiling_process_runs_to_its_end(monkeypatch):
    monkeypatch.delenv(precompiling.LIMIT)
    assert precompiling._compiles(0)


def test_a_clone_that_converts_line_endings_has_the_same_bytes(tmp_path):
    root = Path(__file__).parents[2]
    if not (root / ".git").exists():
        pytest.skip("this is not a clone")

    def checked_out(autocrlf):
        folder = tmp_path / autocrlf
        command = ["git", "-c", f"core.autocrlf={autocrlf}", "checkout-index", "--all"]
        subprocess.run([*command, f"--prefix={folder.as_posix()}/"], cwd=root, check=True)
        files = filter(Path.is_file, folder.rglob("*"))
        return {file.relative_to(folder): file.read_bytes() for file in files}

    plain, converted = checked_out("false"), checked_out("true")
    assert plain and [name for name in plain if plain[name] != converted[name]] == []
