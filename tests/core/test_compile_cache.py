"""A kernel is loaded from the disk only while all that it was built from is unchanged."""

import errno
import sys
from importlib import import_module, invalidate_caches

import numba
import pytest
from numba.core.caching import Cache, IndexDataCacheFile
from numba.extending import overload

from dtree_core import compiled

HEAD = "from dtree_core.compiled import inner, kernel\n"
SOURCES = {
    "caller": """
import far_module
from callee import middle
from constants import Pair
GIVEN = Pair(0, 5)
@kernel
def top(pair): return middle(pair.first) + far_module.far(0) + 100
""",
    "callee": """
import constants
from constants import BY_NAME, TABLE, Code
from distant import bottom
@inner
def middle(x):
    return bottom(x) + 10 + BY_NAME + constants.BY_MODULE + TABLE[2000] + Code.ONE.value
""",
    "distant": "@inner\ndef bottom(x, more=0): return x + 1 + more",
    "far_module": "@inner\ndef far(x): return x",
    "constants": """
import collections, enum, numpy
from origin import BY_NAME
BY_MODULE = 0
UNUSED = 0
TABLE = numpy.zeros(4000, int)
TABLE[2000] = 0
Pair = collections.namedtuple("Pair", "first second")
class Code(enum.Enum):
    ONE = 0
""",
    "origin": "BY_NAME = 0",
}


@pytest.fixture
def edit(tmp_path):
    def edit(name, old="", new=""):
        assert old in SOURCES[name]
        (tmp_path / f"{name}.py").write_text(HEAD + SOURCES[name].replace(old, new))

    return edit


@pytest.fixture
def start(tmp_path, monkeypatch, edit):
    """Import and call the kernel afresh, as a new process would: its result and its origin."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # Python's cache tells time by seconds.
    for name in SOURCES:
        edit(name)

    def start(after_import=lambda: None):
        invalidate_caches()
        try:
            caller = import_module("caller")
            after_import()
            return caller.top(caller.GIVEN), "loaded" if caller.top.stats.cache_hits else "compiled"
        finally:
            for name in SOURCES:
                sys.modules.pop(name, None)

    return start


@pytest.mark.parametrize(
    ("name", "old", "new", "result"),
    [
        ("caller", "+ 100", "+ 200", 211),
        ("callee", "+ 10", "+ 20", 121),
        ("distant", "+ 1", "- 1", 109),
        ("distant", "more=0", "more=2", 113),
        ("far_module", "return x", "return x + 3", 114),
        ("origin", "= 0", "= 4", 115),
        ("constants", "BY_MODULE = 0", "BY_MODULE = 6", 117),
        ("constants", "[2000] = 0", "[2000] = 7", 118),
        ("constants", "ONE = 0", "ONE = 8", 119),
        ("constants", "first second", "second first", 116),
    ],
)
def test_an_edit_to_anything_that_it_uses_recompiles_a_kernel(start, edit, name, old, new, result):
    assert [start(), start()] == [(111, "compiled"), (111, "loaded")]
    edit(name, old, new)
    assert [start(), start()] == [(result, "compiled"), (result, "loaded")]


def test_an_edit_to_something_else_does_not(start, edit):
    start()
    edit("constants", "UNUSED = 0", "UNUSED = 1")
    assert start() == (111, "loaded")


def test_an_edit_while_a_process_runs_counts_for_the_next(start, edit):
    assert start(lambda: edit("distant", "+ 1", "+ 2")) == (111, "compiled")
    assert start() == (112, "compiled")


@pytest.mark.parametrize("files", ["*.nbi", "*.nbc"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_damaged_cache_is_replaced(start, tmp_path, files, kept):
    start()
    (file,) = tmp_path.rglob(files)
    file.write_bytes(file.read_bytes()[: int(kept * file.stat().st_size)])
    assert [start(), start()] == [(111, "compiled"), (111, "loaded")]


def test_a_cache_that_cannot_be_written_is_done_without(start, tmp_path):
    start()
    (index,) = tmp_path.rglob("*.nbi")
    index.unlink()
    index.mkdir()
    assert [start(), start()] == [(111, "compiled"), (111, "compiled")]


def test_a_write_that_fails_half_way_leaves_no_old_code_in_use(start, edit, monkeypatch):
    def fail(*arguments):
        raise OSError(errno.ENOSPC, "No space left on device")

    start()
    edit("caller", "+ 100", "+ 200")
    with monkeypatch.context() as full_disk:
        full_disk.setattr(IndexDataCacheFile, "_save_data", fail)
        assert start() == (211, "compiled")
    assert [start(), start()] == [(211, "compiled"), (211, "loaded")]


@pytest.mark.parametrize(
    ("owner", "name"),
    [
        (Cache, "load_overload"),
        (Cache, "save_overload"),
        (Cache, "_index_key"),
        (IndexDataCacheFile, "load"),
        (IndexDataCacheFile, "flush"),
    ],
)
def test_a_numba_that_lacks_a_part_of_its_cache_compiles_each_time(start, monkeypatch, owner, name):
    monkeypatch.delattr(owner, name)
    assert [start(), start()] == [(111, "compiled"), (111, "compiled")]


def test_a_numba_that_reads_its_files_by_another_call_loads_no_old_code(start, edit, monkeypatch):
    def load(cache, signature, context):
        data = cache._cache_file.read(cache._index_key(signature, context.codegen()))
        return data and cache._impl.rebuild(context, data)

    monkeypatch.setattr(IndexDataCacheFile, "read", IndexDataCacheFile.load, raising=False)
    monkeypatch.setattr(Cache, "_load_overload", load)
    start()
    edit("distant", "+ 1", "- 1")
    assert start() == (109, "compiled")


def test_it_is_known_while_a_kernel_compiles():
    seen = []

    def probe():
        pass

    @overload(probe)
    def _typed():
        seen.append(compiled.is_compiling())
        return lambda: None

    numba.njit(lambda: probe())()
    assert (set(seen), compiled.is_compiling()) == ({True}, False)
