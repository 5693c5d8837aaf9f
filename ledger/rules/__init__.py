"""The rules of the games, as pure functions of a state and an event."""
