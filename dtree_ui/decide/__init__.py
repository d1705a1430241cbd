"""Show the Decide page."""
