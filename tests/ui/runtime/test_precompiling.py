"""The child process that fills the cache of kernels."""

import subprocess
import sys
from threading import Event
from types import SimpleNamespace

import pytest

from dtree_core import compiled
from dtree_core.compiled import kernel
from dtree_core.models import routing
from dtree_core.recipes.catalogue import ALGORITHMS, COMPARED_MODELS
from dtree_ui.runtime import engine, precompiling

UNUSED_KERNELS = """
import pkgutil, sys
from importlib import import_module
from numba.core.registry import CPUDispatcher
from dtree_ui.runtime.kernel_warm_up import warm_up
from dtree_ui.runtime.precompiling import N_PARTS
import dtree_core

for part in range(N_PARTS):
    warm_up(part)
for module in pkgutil.walk_packages(dtree_core.__path__, "dtree_core."):
    for name, value in vars(import_module(module.name)).items():
        if type(value) is CPUDispatcher and not value.signatures:
            print(module.name, name)
"""


@pytest.fixture
def children(monkeypatch, tmp_path):
    """Those that were started. Each runs `children.code` in place of the compiler."""

    class Children(list):
        code = "pass"

    def start(part):
        started.is_awaited.append(compiled.compiling_elsewhere.is_set())
        started.append(
            subprocess.Popen([sys.executable, "-c", started.code], stdout=subprocess.PIPE)
        )
        return started[-1]

    started = Children()
    started.is_awaited = []
    monkeypatch.delenv(precompiling.LIMIT)
    monkeypatch.setattr(precompiling, "_start_child", start)
    monkeypatch.setattr(precompiling, "_mark_of_full_cache", lambda: tmp_path / "full")
    return started


@pytest.mark.slow
def test_the_warm_up_uses_every_kernel():
    assert subprocess.check_output([sys.executable, "-c", UNUSED_KERNELS], text=True) == ""


def test_every_algorithm_is_a_contestant():
    assert {algorithm.name for algorithm, _ in COMPARED_MODELS} == set(ALGORITHMS)


@pytest.mark.parametrize(
    ("code", "is_awaited"), [("pass", [True, *[False] * 4]), ("raise SystemExit(1)", [True, True])]
)
def test_only_the_first_part_is_awaited_and_a_full_cache_starts_none(children, code, is_awaited):
    children.code = code
    precompiling.fill_cache()
    precompiling.fill_cache()
    assert children.is_awaited == is_awaited
    assert not compiled.compiling_elsewhere.is_set()


def test_a_kernel_is_awaited_only_while_another_process_may_bring_it(monkeypatch):
    monkeypatch.setattr(compiled, "compiling_elsewhere", elsewhere := Event())
    assert compiled.once_cached(iter([None, "kernel"]).__next__) is None
    elsewhere.set()
    assert compiled.once_cached(iter([None, "kernel"]).__next__) == "kernel"
    assert compiled.once_cached(elsewhere.clear) is None


def test_a_limit_of_0_turns_it_off(children, monkeypatch):
    monkeypatch.setenv(precompiling.LIMIT, "0")
    precompiling.fill_cache()
    assert not children


def test_it_is_stopped_once_the_server_needs_the_memory(children, monkeypatch, tmp_path):
    held = iter([300, 399])
    monkeypatch.setenv(precompiling.LIMIT, "400")
    monkeypatch.setattr(precompiling, "_megabytes_held", lambda: next(held, 400))
    children.code = "import time; print('..', flush=True); time.sleep(60)"
    precompiling.fill_cache()
    assert children[0].returncode != 0
    assert not (tmp_path / "full").exists()


@pytest.mark.parametrize(
    ("limit", "megabytes", "waits"),
    [("440", 3, True), ("440", 1, False), ("", 3, False), ("0", 3, False)],
)
def test_only_a_large_table_in_limited_memory_waits_for_it(monkeypatch, limit, megabytes, waits):
    is_alive = [False, True, True, True]
    compiling = SimpleNamespace(is_alive=lambda: is_alive[-1], join=lambda _: is_alive.pop())
    monkeypatch.setenv(precompiling.LIMIT, limit)
    monkeypatch.setattr(engine, "warm_up", lambda: compiling)
    engine.make_room_for(megabytes * 2**20)
    assert compiling.is_alive() is not waits


def test_there_is_no_cache_to_fill_without_a_writable_folder(monkeypatch):
    def refuse(dispatcher):
        raise RuntimeError("no locator available")

    assert precompiling._mark_of_full_cache()
    monkeypatch.setattr("dtree_core.compiled.cache.keep_on_disk", refuse)
    monkeypatch.setattr(routing, "route", kernel(routing.route.py_func))
    assert precompiling._mark_of_full_cache() is None


def test_the_child_ends_with_the_server(monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    with precompiling._start_child(0) as child:
        assert child.stdout.read(1)
        child.stdout.close()
    assert child.returncode == 1
    assert not list(tmp_path.rglob("*grow*"))
