"""Build plotly figures. Each function takes numbers and returns a figure."""
