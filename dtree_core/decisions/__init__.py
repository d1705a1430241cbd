"""Work out whom to act on with a model, and what that earns."""
