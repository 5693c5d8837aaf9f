"""The table's web app: the GM's screen, the players' phones and the spectators' page."""
