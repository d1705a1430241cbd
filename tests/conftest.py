import gc
import os
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

# No deadline: the first example of a test may compile a kernel.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Each core has a worker already, and OpenBLAS's threads spin while they wait. This must precede
# NumPy's import.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# Or each worker and each server would start a compiler of its own.
os.environ["DTREE_PRECOMPILE_MB"] = "0"
# Or every visit to Train would leave five boosted models being fitted behind it.
os.environ["DTREE_YARDSTICK"] = "0"

TESTS = Path(__file__).parent


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="run the sample of `make test-quick`")


def pytest_ignore_collect(collection_path, config):
    if config.getoption("quick") and collection_path in (TESTS / "browser", TESTS / "server"):
        return True
    return None


def pytest_collection_modifyitems(config, items):
    """Of what is not slow, `--quick` keeps each test's first case, and in `ui` each file's."""
    if not config.getoption("quick"):
        return
    first = {}
    for item in items:
        if not item.get_closest_marker("slow"):
            is_ui = item.path.is_relative_to(TESTS / "ui")
            first.setdefault(item.path if is_ui else item.nodeid.partition("[")[0], item)
    kept = set(first.values())
    config.hook.pytest_deselected(items=[item for item in items if item not in kept])
    items[:] = first.values()


@pytest.fixture(autouse=True)
def _one_thread_under_app_test(request, monkeypatch):
    """On tables this small, threads only take turns. The engine's and browser's tests use them."""
    if request.path.is_relative_to(TESTS / "ui"):
        monkeypatch.setenv("DTREE_THREADS", "1")


@pytest.fixture(scope="session", autouse=True)
def _quick_app_tests():
    """Left alone, each `AppTest` reads every installed package's metadata to find components, and
    takes the interpreter from its script a thousand times a second to ask if it has ended."""
    from streamlit.components.v2 import manifest_scanner
    from streamlit.testing.v1 import local_script_runner

    poll = local_script_runner.require_widgets_deltas

    def wait(runner, timeout):
        runner._script_thread.join(timeout)
        poll(runner, 1)

    with pytest.MonkeyPatch.context() as patch:
        scan = cache(manifest_scanner.scan_component_manifests)
        patch.setattr(manifest_scanner, "scan_component_manifests", scan)
        patch.setattr(local_script_runner, "require_widgets_deltas", wait)
        gc.freeze()  # No collection need go through the imported modules again.
        yield


@pytest.fixture(scope="session")
def shared():
    """The folder of reference runs and real files, which is kept outside the repository."""
    folder = os.environ.get("DTREE_SHARED")
    if not folder:
        pytest.skip("set DTREE_SHARED to the folder that holds reference/ and real-files/")
    return Path(folder)
