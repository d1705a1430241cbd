"""Find what is wrong with a table or a fit."""
