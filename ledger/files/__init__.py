"""Plain files: reading users' own, writing beside the database safely, and CSV for spreadsheets.

Start at `user_files.py`.
"""
