"""Each command declared once, the line parser, who may run what, and the unit of work."""
