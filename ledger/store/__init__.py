"""The log, its guards and its projections, on SQLite or PostgreSQL."""
