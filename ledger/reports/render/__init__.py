"""Reports laid out: for the terminal, and as HTML, Markdown and CSV. Nothing here queries.

Start at the module for the format. The web's pages share `templates/`.
"""
