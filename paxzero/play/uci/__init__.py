"""A model as a chess engine that speaks the Universal Chess Interface."""
