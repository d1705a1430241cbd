"""Show the Pruning page."""
