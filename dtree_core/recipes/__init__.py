"""How a model was made, as a plain value. Only `building` needs scikit-learn."""
