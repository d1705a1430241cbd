"""The user's own file, handed back with columns added."""

from dtree_core.io.write.files import Download, with_columns

__all__ = ["Download", "with_columns"]
