"""Finding the header, the rows and the footer in a grid of text.

- A row with one more cell than the header, as from R's `write.table`, starts with a row name if
  those count from 1, or are quoted and all differ. Unquoted names need spaces or tabs as the
  separator, and give a warning.
- Tabs that are doubled for alignment are one separator, if that alone makes the rows even.
- Whole lines in quotes, as from a spreadsheet's column A, are read from inside the quotes.
- Sentences, or more lines above the table than in it, give a warning that it may be no table.
- Years, and positions from 0, count as names. A survey's second row names the columns that its
  first leaves unnamed. A column with neither name nor values is dropped.
"""
