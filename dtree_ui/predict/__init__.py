"""Show the Predict page."""
