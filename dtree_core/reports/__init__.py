"""What is handed to someone who has no dashboard: a summary, a list of rows and a workbook."""
