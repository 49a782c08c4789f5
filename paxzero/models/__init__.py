"""Builds a game and its network: from classes and arguments, or from what storage has read."""
