"""The review sheet: which rows a person should label, and the workbook that they do it in."""
