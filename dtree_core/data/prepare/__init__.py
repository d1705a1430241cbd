"""Prepare a table: from its typed columns and some steps to the inputs of a model."""
