"""From a file as people save it to a typed table, with a note for every guess."""

from dtree_core.io.read.table import Table, read_table, read_with_overrides
from dtree_core.io.read.values.dates import as_dates
from dtree_core.io.read.values.number_columns import as_numbers

__all__ = ["Table", "as_dates", "as_numbers", "read_table", "read_with_overrides"]
