"""Each report as a document (see `document.py`), which any renderer can then draw."""
