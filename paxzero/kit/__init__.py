"""What the author of a game may use."""
