"""Blacksad and Band of Bastards: one package, since `combined` plays both."""
