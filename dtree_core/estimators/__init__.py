"""Thin scikit-learn estimators: check, encode, grow, prune.

Bins, knots and CART's `min_samples_*` limits count rows, which is why a weight of 2 need not equal
a repeated row. At their defaults, CART, C4.5, C5.0 and the conditional and optimal trees pass that
check of scikit-learn's too. A model knows how a column was read by its name, so `fit` warns when a
column with decimal commas may have been renamed.
"""
