"""Batched Monte Carlo tree search, compiled whole."""
