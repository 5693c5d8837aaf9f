import os

# Tests, benchmarks and the manual's examples leave nothing in the user's data folder.
os.environ["LEDGER_BACKUPS"] = "off"
