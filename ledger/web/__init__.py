"""The table's web app: the GM's screen, the players' phones and the spectators' page.

Start at `app.py` for the routes. Each request passes `access.py`, `api.py` records, `pages.py` and
`forms.py` fill the templates, and `feed.py` pushes each change to the open pages.
"""
