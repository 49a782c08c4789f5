"""Players, matches, ratings and outside engines."""
