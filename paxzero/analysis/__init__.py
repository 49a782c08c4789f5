"""Searching a position and choosing a move."""
