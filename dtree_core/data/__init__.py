"""Profiling a typed table, and encoding it for the algorithms."""
