"""Looking inside a model: candidate splits, leaves, and one row's explanation."""
