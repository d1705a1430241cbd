"""How far to believe a model: the checks, and the verdict that is drawn from them."""
