"""A kernel is loaded from the disk only while the source of all that it calls is unchanged."""

import sys
from importlib import import_module, invalidate_caches

import pytest

HEAD = "from dtree_core.compiled import inner, kernel\n"
SOURCES = {
    "caller": "from callee import middle\n@kernel\ndef top(x): return middle(x) + 100",
    "callee": "from distant import bottom\n@inner\ndef middle(x): return bottom(x) + 10",
    "distant": "@inner\ndef bottom(x): return x + 1",
}


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Import and call the kernel afresh, as a new process would: its result and its origin."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # Python's cache tells time by seconds.
    for name, source in SOURCES.items():
        (tmp_path / f"{name}.py").write_text(HEAD + source)

    def start():
        invalidate_caches()
        try:
            top = import_module("caller").top
            return top(0), "loaded" if top.stats.cache_hits else "compiled"
        finally:
            for name in SOURCES:
                sys.modules.pop(name, None)

    return start


@pytest.mark.parametrize(("edited", "result"), [("caller", 211), ("callee", 121), ("distant", 112)])
def test_an_edit_to_any_file_that_it_calls_recompiles_a_kernel(start, tmp_path, edited, result):
    assert [start(), start()] == [(111, "compiled"), (111, "loaded")]
    (tmp_path / f"{edited}.py").write_text(HEAD + SOURCES[edited].replace("+ 1", "+ 2"))
    assert [start(), start()] == [(result, "compiled"), (result, "loaded")]
