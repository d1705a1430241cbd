"""Provide the tree view, charts, tables and small controls that several pages share."""
