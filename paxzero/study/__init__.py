"""Finds a game's structure in random play: its board, its moves, its wins and its symmetries."""
