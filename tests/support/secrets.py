"""A campaign with a secret planted wherever one could be."""

import re

SCRIPT = """
init Noir
session start
add John --endurance 400 --drive 3
add Zorblax --hidden --endurance 731 --note XQ-backstory
add Boss --npc --endurance 613 --protection 37 --drive 859 --note XQ-sheet
add Ghost --hidden --endurance 2 --note XQ-ghost
combat start Ambush
hit john 9 --by zorblax --note XQ-from-the-roof
hit zorblax 900 --by john --location XQ-tentacle
hit boss 700 --by john --bleed 4217
note XQ-plot --secret
note XQ-about-the-plot --about 11
note XQ-about-zorblax --about 9
note XQ-made-secret-later
amend 14 --secret --reason XQ-oops
hit zorblax 3
amend 16 --target john --reason XQ-retargeted
hit john 2
amend 18 --target zorblax --reason XQ-really-him
hit john 1 --by zorblax
amend 20 --by boss --reason XQ-cover
rename zorblax Zorblaxian
drive boss
roll boss --dice 1,2,3 --tn 2
set boss --protection 41 --note XQ-armour
overrule boss --resistance 977 --reason XQ-ruling
amend 5 --endurance 617 --reason XQ-mistyped
hit ghost 40
undo 6 --reason XQ-no-ghost
hit zorblax 1 john 1
undo --reason XQ-both
hit zorblax 4 --before 8
round
bleed
drive zorblax --for XQ-scheme
combat end
add Zebulon --hidden --endurance 3
retire zebulon
hit john 2 --note XQ-who-was-that
amend 40 --by zorblax
initiative zorblax 7331 boss 6442 john 5
condition zorblax --is XQ-invisible --rounds 1
set boss --combat-pool 5519
next
next
note All is well
"""
WORDS = ("zorblax", "zebulon", "ghost", "xq-")
# The sheets' own numbers, and those that follow from them.
NUMBERS = (731, 2193, 613, 617, 1839, 1851, 859, 858, 4217, 977, 663, 7331, 6442, 5519)


def leaks(text):
    # A hash or a time may hold any digits by chance.
    text = re.sub(
        r"(?:[0-9a-f]{8}-\d+-)?[0-9a-f]{32}|\d\d:\d\d:[\d.]+|<style>.*?</style>",
        "",
        text,
        flags=re.S,
    )
    found = [word for word in WORDS if word in text.lower()]
    return found + [n for n in NUMBERS if re.search(rf"(?<![\d.]){n}(?!\d)", text)]
