"""Make the HTML report, and offer it and the workbook for download."""
