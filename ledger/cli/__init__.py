"""The command line: it reads a line, hands it to `commands/`, and prints the result.

Start at `app.py`. The commands that reach outside a campaign, such as `backup` and `table`, are
declared here, so that no bot or page can run them.
"""
