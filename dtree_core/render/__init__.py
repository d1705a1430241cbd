"""Drawing a model as SVG, as DOT, or in the interactive view."""
