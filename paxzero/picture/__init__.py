"""The picture of a game that draws none itself, and any picture as text. It needs no JAX."""
