"""Single positions with their history: notation, position files and SGF."""
