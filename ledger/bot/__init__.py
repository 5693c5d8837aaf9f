"""The Discord bot. Start at `client.py`.

Whatever answers a member is ephemeral. A channel gets only what `news.py` reads from the log in the
players' view, so no slip in a command's handling can post a secret.
"""
