"""What several pages show or ask: the tree view, charts, tables and small controls."""
