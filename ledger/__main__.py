"""The `ledger` command."""

import gc
import sys


def main() -> None:
    # Imports make many objects and no garbage, so collecting during them only costs time.
    gc.disable()
    try:
        from ledger.cli.app import main as run
    except KeyboardInterrupt:
        sys.exit(130)
    gc.freeze()
    gc.enable()
    sys.exit(run(sys.argv[1:]))


if __name__ == "__main__":
    # `python -m` puts the current folder first, where a stray file could stand in for a module.
    if not sys.flags.safe_path:
        del sys.path[0]
    main()
