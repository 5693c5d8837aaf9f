"""Stand-ins for the classes in `signatures.pyi`, which gives type checkers each game's methods.
At run time, `Campaign` makes those methods from the commands' declarations."""

Shared, Combined, Blacksad, Bastards, FifthEdition = (
    type(name, (), {}) for name in ("Shared", "Combined", "Blacksad", "Bastards", "FifthEdition")
)
