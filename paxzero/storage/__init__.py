"""Reads and writes run folders, pickles and exports. It builds no game and no network."""
