"""Rules in plain Python, behind the interface of compiled ones. Only `hosted_game` loads JAX."""
