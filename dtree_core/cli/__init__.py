"""Run the subcommands of `dtree-lab`, which do what the pages do and start no server."""

import argparse
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from dtree_core.errors import DataError

COMMANDS = {
    "train": "train the default tree on a table, and write the project",
    "score": "hand a file back with a model's predictions",
    "check": "say whether a model still holds on a later file, and exit with 1 if it is worse",
    "export": "write a model as SQL, Python, rules, a picture, a workbook or a report",
}
BAD_INPUT = 2


def main(arguments: Sequence[str], writers: Mapping[str, Callable[..., Any]] | None = None) -> int:
    """Run a subcommand, and return its exit status.

    `writers` are the exports that the engine cannot make alone. Each makes the file with its
    extension from a `Summary`.
    """
    name, *rest = arguments
    command = import_module(f"{__name__}.{name}")
    parser = argparse.ArgumentParser(f"dtree-lab {name}", description=COMMANDS[name].capitalize())
    command.add_arguments(parser)
    given = parser.parse_args(rest, argparse.Namespace(writers=writers or {}))
    try:
        _check_output(given)
        return command.run(given) or 0
    except DataError as error:
        parser.exit(BAD_INPUT, f"{parser.prog}: {error}\n")


def _check_output(given: argparse.Namespace) -> None:
    output = getattr(given, "output", None)
    inputs = [v for k, v in vars(given).items() if isinstance(v, Path) and k != "output"]
    if output and output.exists() and any(p.exists() and p.samefile(output) for p in inputs):
        raise DataError(f"{str(output)!r} is one of the files to read. Write to another.")
