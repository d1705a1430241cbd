"""Show the Tree page, with one module for each kind of model."""
