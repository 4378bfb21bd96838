"""One description of a report, and the page, HTML file, workbook and JSON that are made from it."""
