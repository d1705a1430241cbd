"""The user's own file, handed back with columns added.

An added name that the file has, in any case, gets a number: `prediction (2)`. Empty rows and totals
keep their places, with nothing added. Some rows of a workbook become a new xlsx of one sheet, with
values for formulas, and without its hidden columns.
"""

from dtree_core.io.write.files import Download, with_columns

__all__ = ["Download", "with_columns"]
