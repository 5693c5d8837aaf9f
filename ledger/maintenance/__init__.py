"""Whole logs: verifying, backing up, exporting, restoring, merging and repairing them.

Start at `verify.py`. Whatever brings in events that were hashed elsewhere uses `copy_log.py`.
"""
