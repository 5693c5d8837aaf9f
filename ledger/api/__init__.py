"""The Python API: the one door for bots and front ends."""
