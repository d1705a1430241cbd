"""Thin scikit-learn estimators: check, encode, grow, prune."""
