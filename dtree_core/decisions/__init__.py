"""From a model to whom to act on, and what that earns."""
