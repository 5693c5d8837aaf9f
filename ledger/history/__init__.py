"""Story order, corrections, names and points in time, with no clock and no database."""
