"""Test how far a model can be trusted, and draw one verdict from the tests."""
