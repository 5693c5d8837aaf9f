"""The connection, tables, guards and views, and all that differs between the two databases.

Start at `schema.py`.
"""
