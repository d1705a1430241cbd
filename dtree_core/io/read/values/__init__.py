"""Parsing cells as numbers, dates, blanks and categories.

A column of numbers with some text stays categories, with a warning. It gets only a note, as `2`,
`4`, `more` does, where several cells are text and make up over a tenth of both the cells and the
distinct values. Postcodes with no leading zero are numbers, with a warning if the column is named
so.
"""
