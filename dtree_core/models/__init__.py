"""Fitted models, and the splits, routing and conditions that they share."""
