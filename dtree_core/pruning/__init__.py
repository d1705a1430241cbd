"""Ways to make a tree smaller: a tree (and rows, where needed) in, a new tree out."""
