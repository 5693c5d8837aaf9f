"""Answers as plain data, and their wording. Start at `reader.py`, which every report reads through.

`queries/` and `audit/` make the data, `describe/` has the sentences, and `render/` lays them out.
`redactor.py` alone decides what players see. `answer.py` is what a recording command says back.
"""
