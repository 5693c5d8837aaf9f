"""Appending events. A command gets an `Operation`, which stores through the `Writer`."""
