"""The parts of the Tree page: one module for each kind of model, and the inspector."""
