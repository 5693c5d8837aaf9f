"""The Python API: record, correct and read one campaign."""
