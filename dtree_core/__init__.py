"""Decision trees that train on raw tables."""
