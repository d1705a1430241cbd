"""The interactive tree. Python draws each node; the browser places, folds and zooms them."""
