"""A game's insights in plain words and tables, for the terminal and the page alike."""
