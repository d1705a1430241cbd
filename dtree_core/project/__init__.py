"""Hold one person's work (a table, what to predict, the models tried), and save it as a file."""
