"""Show the Impurity page."""
