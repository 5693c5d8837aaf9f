"""Answers as plain data, which the terminal, JSON, Markdown and HTML all render."""
