"""The Trust page: a verdict on the model, and its evidence."""
