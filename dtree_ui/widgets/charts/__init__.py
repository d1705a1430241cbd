"""Plotly figures. Each function takes numbers and returns a figure."""
