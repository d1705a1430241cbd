"""Apply a model to a file of new rows."""
