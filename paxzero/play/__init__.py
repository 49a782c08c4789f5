"""A game against a model, and its three faces: the terminal, the browser and GTP."""
