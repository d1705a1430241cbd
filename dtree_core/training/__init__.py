"""Fitting and cross-validating a recipe, with its curves and comparisons."""
