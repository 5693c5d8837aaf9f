"""Importing spreadsheets. Start at `importer.py`.

A file goes through `reading/` (bytes to columns), `rows/` (what each row says) and `reimport/`
(whether it came in before). Then `plans.py` turns each row into events.
"""
