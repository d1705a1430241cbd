"""Show the Export page."""
