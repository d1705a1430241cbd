"""The parts of the Pruning page."""
