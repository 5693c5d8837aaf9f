"""The Python API. Start at `campaign.py`.

`methods.py` turns each recording command into a method, `reports.py` has the reports, and
`signatures.pyi` tells type checkers which methods each game has.
"""
