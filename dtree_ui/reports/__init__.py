"""The report and the workbook, for the pages that offer them."""
