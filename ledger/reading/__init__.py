"""The only way from the store to a report, and the only code that knows what is secret.

An *audience* is the GM, one player, or all the players. A `Reader` is made for one audience, at one
point in time, and gives out only what that audience may know:

    reader = Reader.on(log, PLAYERS)
    reader.characters()             # no hidden character, and no foe's numbers
    reader.events(START, reader.at) # no secret note; a hit by a hidden foe is by "someone"

The other public modules are functions of a reader: `calendar` for sessions, combats and turns,
`entries` for the log, `corrections`, `versions` and `aftermath`. Their results are filtered too, so
a report never asks who is reading. `covers`, `redactor` and `screen` decide what is secret, and no
report may import them.
"""
