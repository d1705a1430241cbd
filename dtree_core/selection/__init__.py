"""Choosing a size: folds, scores, scoring a whole pruning path, the one-standard-error rule."""
