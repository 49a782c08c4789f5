"""Training, matches and timing, for any benchmark."""
