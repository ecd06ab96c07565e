"""The report of a pile's echo test, and the sheet of a whole site."""
