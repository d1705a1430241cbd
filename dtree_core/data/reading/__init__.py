"""From a file as people save it to a typed table, with a note for every guess."""

from dtree_core.data.reading.dates import as_dates
from dtree_core.data.reading.number_columns import as_numbers
from dtree_core.data.reading.table import Table, read_table, read_with_overrides

__all__ = ["Table", "as_dates", "as_numbers", "read_table", "read_with_overrides"]
