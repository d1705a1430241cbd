"""Show the Trust page: a verdict on the model, and its evidence."""
