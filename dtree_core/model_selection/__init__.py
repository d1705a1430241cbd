"""The training and test rows, folds, scores, and the choice of a size."""
