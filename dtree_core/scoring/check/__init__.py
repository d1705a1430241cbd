"""Check whether a model still holds on a later file."""
