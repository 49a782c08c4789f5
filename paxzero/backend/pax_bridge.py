"""pax, for a module that may be the first to be imported: this has `pax_finder` in place first."""

import pax

__all__ = ["pax"]
