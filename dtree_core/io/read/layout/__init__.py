"""Finding the header, the rows and the footer in a grid of text."""
