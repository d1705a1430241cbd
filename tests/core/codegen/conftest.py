import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import duckdb
import psycopg
import pytest


@pytest.fixture(scope="session")
def postgresql():
    """A server of its own, in a scratch folder, reached only through a socket there."""
    programs = [shutil.which("pg_ctl"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"))]
    if not (control := next(filter(None, programs), None)):
        stop = pytest.fail if os.environ.get("DTREE_REQUIRE_POSTGRESQL") else pytest.skip
        stop("PostgreSQL's server is not installed, so its SQL was not run")
    owner = "postgres" if os.geteuid() == 0 else None  # It refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:

        def run(*arguments):
            command = [control, "-s", "-D", f"{folder}/data", *arguments]
            subprocess.run(command, check=True, user=owner, cwd=folder, stdout=subprocess.DEVNULL)

        if owner:
            shutil.chown(folder, owner)
        run("init", "-o", "-U tester -A trust -E UTF8 --no-sync --no-locale")
        run(
            "start",
            "-l",
            f"{folder}/log",
            "-o",
            f"-k {folder} -c listen_addresses='' -c jit=off -F",
        )
        try:
            with psycopg.connect(
                host=folder, user="tester", dbname="postgres", autocommit=True
            ) as db:
                yield db
        finally:
            run("stop", "-m", "immediate")


@pytest.fixture(scope="session", params=["sqlite", "duckdb", "postgresql"])
def database(request):
    """A dialect's name, and a connection."""
    if request.param == "postgresql":
        yield request.param, request.getfixturevalue("postgresql")
        return
    with closing((sqlite3 if request.param == "sqlite" else duckdb).connect(":memory:")) as db:
        yield request.param, db
