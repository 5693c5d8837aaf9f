"""An auditable record of tabletop combat. `api/names.py` has the whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ledger.api.names import *  # noqa: F403
    from ledger.api.names import __all__ as __all__
else:
    # Loaded on first use, so that the command line decides what is imported, and when.
    def __getattr__(name):
        if name[:1].isupper() or name == "__all__":
            return getattr(import_module("ledger.api.names"), name)
        raise AttributeError(f"module 'ledger' has no attribute {name!r}")

    def __dir__():
        return __getattr__("__all__")
