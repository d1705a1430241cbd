"""One person's work: a table, what to predict, the models tried, and the file that holds them."""
