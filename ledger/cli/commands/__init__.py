"""The commands, a module to a task. `ledger.cli.catalogue` lists them."""
