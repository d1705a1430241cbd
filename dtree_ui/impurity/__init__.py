"""The parts of the Impurity page."""
