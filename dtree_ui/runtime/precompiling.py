"""Fill the cache of compiled kernels from a child process.

In the server, compiling would hold the interpreter and numba's one lock, and keep its memory. A
visitor who comes too soon waits for the default model's kernels, and the server compiles any other
itself, since the child by then has the lowest priority.
"""

import hashlib
import mmap
import os
import platform
import subprocess
import sys
import time
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from threading import Thread

import dtree_core

#: The environment variable for the megabytes that the server may hold with the child beside it.
#: At 0, no child starts.
LIMIT = "DTREE_PRECOMPILE_MB"
#: Those of `warm_up`.
N_PARTS = 5


def fill_cache() -> None:
    """Compile until the cache is full, or is found to be unwritable, or memory is short."""
    from dtree_core.compiled import compiling_elsewhere

    with suppress(OSError):
        if not (mark := _mark_of_full_cache()) or mark.exists():
            return
        compiling_elsewhere.set()
        try:
            has_default = _compiles(0)
        finally:
            compiling_elsewhere.clear()
        if has_default and all(map(_compiles, range(1, N_PARTS))):
            mark.touch()


def most_megabytes() -> float:
    return float(os.environ.get(LIMIT) or "inf")


def _compiles(part: int) -> bool:
    most_mb = most_megabytes()
    if _megabytes_held() >= most_mb:
        return False
    with _start_child(part) as child:
        while child.stdout and child.stdout.read(1):
            if _megabytes_held() >= most_mb:
                child.kill()
    return child.returncode == 0


def _mark_of_full_cache() -> Path | None:
    """Return the path of the file that marks a full cache, named after all that makes it stale."""
    from dtree_core.models.routing import route

    if not (folder := getattr(getattr(route, "stats", None), "cache_path", None)):
        return None
    sources = sorted(Path(dtree_core.__file__).parent.rglob("*.py"))
    edits = [source.stat().st_mtime for source in sources]
    made_with = (edits, sys.version, version("numba"), version("numpy"), platform.node())
    return Path(folder, f"full-{hashlib.sha256(repr(made_with).encode()).hexdigest()[:16]}")


def _megabytes_held() -> float:
    """Return this process's resident memory in MB, or 0 on any system but Linux."""
    with suppress(OSError):
        return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE / 2**20
    return 0.0


def _start_child(part: int) -> "subprocess.Popen[bytes]":
    # A checkout that is not installed is on this process's path only.
    settings = {"PYTHONPATH": os.pathsep.join(sys.path), "DTREE_THREADS": "1"}
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, str(part)],
        env=os.environ | settings | {"OPENBLAS_NUM_THREADS": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "IDLE_PRIORITY_CLASS", 0) if part else 0,
    )


def _end_with_server() -> None:
    """Exit once the server has ended: its end of the pipe closes, and a write then fails."""
    with suppress(OSError):
        while True:
            os.write(sys.stdout.fileno(), b".")
            time.sleep(0.1)
    os._exit(1)


if __name__ == "__main__":
    part = int(sys.argv[1])
    if part and hasattr(os, "nice"):
        os.nice(19)
    Thread(target=_end_with_server, daemon=True).start()
    from dtree_ui.runtime.kernel_warm_up import warm_up

    warm_up(part)
