"""Parsing cells as numbers, dates, blanks and categories."""
