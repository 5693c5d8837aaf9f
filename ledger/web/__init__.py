"""The table view: a read-only page that follows the game."""
