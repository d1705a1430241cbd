"""Write a plan as a summary, a list of rows, a workbook or a slide."""
