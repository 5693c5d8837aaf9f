"""Reading the projections: who was there, in what state, and as known when. Start at `story.py`."""
