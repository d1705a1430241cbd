"""Name the parts of a stored project, and limit their sizes."""

from collections.abc import Mapping

from dtree_core.errors import DataError
from dtree_core.io.read import limits

CONTENTS = "project.json"
#: In a file of format 1. Later formats hold one table.
MOST_TABLES = 3
#: Those added to the table included.
_MOST_FILES = 1000
_TABLES = "tables/"


def table_part(digest: str) -> str:
    return _TABLES + digest


def model_part(digest: str) -> str:
    return f"models/{digest}.json"


def check_sizes(sizes: Mapping[str, int]) -> None:
    """Raise `DataError` if a table is over the upload limit, or the rest over the unpacked one."""
    tables = [size for name, size in sizes.items() if name.startswith(_TABLES)]
    limits.SIZE.check(max(tables, default=0) / limits.MEGABYTE, "A table in the project")
    require(len(tables) <= _MOST_FILES, "It holds too many tables.")
    limits.SIZE.check(sum(tables) / MOST_TABLES / limits.MEGABYTE, "The project's table")
    if sum(sizes.values()) - sum(tables) > limits.UNPACKED.value * limits.MEGABYTE:
        raise DataError(
            f"The project's models are over the limit of {limits.UNPACKED.value:,} MB. "
            "Prune or unpin the largest, and save the project again."
        )


def require(holds: object, fault: str) -> None:
    """Raise `DataError`, saying that the project is damaged, unless the condition holds."""
    if not holds:
        raise DataError(f"The project is damaged. {fault} Open another copy.")
