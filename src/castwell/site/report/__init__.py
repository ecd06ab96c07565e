"""A job's reports: their pages, figures and workbook, and issuing them."""
