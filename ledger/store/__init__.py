"""The log and its projections, on SQLite or PostgreSQL. Start at `log.py` and `db/schema.py`.

`writing/` appends, `projection/` keeps the story's rows up with the log, `story/` reads them, and
`db/` has the connection and the tables.
"""
