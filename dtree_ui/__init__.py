"""The dashboard: state, background work, charts and the tree view."""
