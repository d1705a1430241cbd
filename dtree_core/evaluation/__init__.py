"""Scores, curves and comparisons of fitted models."""
