"""Writing a model as rules, SQL or Python."""
