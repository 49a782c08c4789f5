"""AlphaZero self-play training on JAX and pax."""

import time

__version__ = "0.1.0"

IMPORTED_AT = time.monotonic()  # a command's --minutes count from here, before any slow import
