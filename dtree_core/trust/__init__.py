"""How far to believe a model: the evidence, and the verdict that is drawn from it."""
